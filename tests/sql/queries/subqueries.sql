CREATE TABLE Team (id INT, name TEXT);
CREATE TABLE Unit (team INT, hp INT);
INSERT INTO Team VALUES (1, 'red'), (2, 'blue'), (3, 'grey'), (NULL, 'none');
INSERT INTO Unit VALUES (1, 10), (1, 30), (2, 20), (NULL, 40);

SELECT (SELECT max(hp) FROM Unit), (SELECT hp FROM Unit WHERE team = 9);
--> 40 | NULL
SELECT (SELECT hp FROM Unit);
-- error: cardinality
SELECT (SELECT hp FROM Unit WHERE team = id) FROM Team;
-- error: cardinality
SELECT (SELECT hp FROM Unit WHERE team = id) FROM Team WHERE id > 1;
--> 20
--> NULL
SELECT (SELECT team, hp FROM Unit);
-- error: invalid_statement

-- With no match, count is 0 and the other aggregates are NULL.
SELECT name, (SELECT count(*) + 1 FROM Unit WHERE team = id), (SELECT sum(hp) FROM Unit WHERE team = id) FROM Team;
--> red | 3 | 40
--> blue | 2 | 20
--> grey | 1 | NULL
--> none | 1 | NULL
SELECT name FROM Team WHERE EXISTS (SELECT count(*) FROM Unit WHERE team = id);
-- rows: 4
SELECT hp, (SELECT count(*) FROM Unit o WHERE o.hp < u.hp) FROM Unit u WHERE team = 1;
--> 10 | 0
--> 30 | 2
SELECT name, (SELECT hp FROM Unit WHERE team = id ORDER BY hp DESC LIMIT 1) FROM Team WHERE id < 3;
--> red | 30
--> blue | 20

SELECT name FROM Team WHERE NOT EXISTS (SELECT 1 FROM Unit WHERE team = id);
--> grey
--> none
SELECT name FROM Team WHERE id = 3 OR EXISTS (SELECT 1 FROM Unit WHERE team = id AND hp > 20);
--> red
--> grey

-- IN is NULL where a NULL might have matched, and false over no rows.
SELECT name, id IN (SELECT team FROM Unit), id IN (SELECT team FROM Unit WHERE hp < 40),
       id IN (SELECT team FROM Unit WHERE false) FROM Team;
--> red | true | true | false
--> blue | true | true | false
--> grey | NULL | false | false
--> none | NULL | NULL | false
SELECT name FROM Team WHERE id NOT IN (SELECT team FROM Unit);
-- rows: 0
SELECT name FROM Team WHERE id NOT IN (SELECT team FROM Unit WHERE hp < 40);
--> grey
SELECT name FROM Team WHERE 10 NOT IN (SELECT hp FROM Unit WHERE team = id);
--> blue
--> grey
--> none

-- Two levels out, and from a group.
SELECT name FROM Team t WHERE EXISTS (
  SELECT 1 FROM Unit a WHERE a.team = t.id AND EXISTS (SELECT 1 FROM Unit b WHERE b.team = t.id AND b.hp > a.hp));
--> red
SELECT (SELECT name FROM Team WHERE id = team), sum(hp) FROM Unit GROUP BY team
HAVING sum(hp) > (SELECT avg(hp) FROM Unit);
--> red | 40
--> NULL | 40

SELECT name, hp FROM Team, LATERAL (SELECT hp FROM Unit WHERE team = id ORDER BY hp LIMIT 1) weakest;
--> red | 10
--> blue | 20
SELECT name, hp FROM Team LEFT JOIN LATERAL (SELECT hp FROM Unit WHERE team = id) u ON hp > 10;
--> red | 30
--> blue | 20
--> grey | NULL
--> none | NULL
SELECT name FROM Team, (SELECT hp FROM Unit WHERE team = id) u;
-- error: unknown_name
