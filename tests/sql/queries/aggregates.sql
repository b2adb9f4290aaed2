CREATE COMPONENT Unit (name TEXT, team TEXT, hp INT, ready BOOL);
INSERT INTO Unit VALUES ('a', 'red', 2, true), ('b', 'red', 4, false), ('c', 'red', 6, NULL),
  ('d', 'blue', 6, true), ('e', 'blue', NULL, true), ('f', NULL, 1, NULL);

SELECT count(*), count(hp), sum(hp), avg(hp), min(hp), max(name) FROM Unit;
-- types: BIGINT, BIGINT, BIGINT, DOUBLE, INT, TEXT
--> 6 | 5 | 19 | 3.8 | 1 | f
SELECT team, count(*), sum(hp), stddev(hp), median(hp), bool_and(ready), bool_or(ready) FROM Unit GROUP BY team;
--> red | 3 | 12 | 2 | 4 | false | true
--> blue | 2 | 6 | NULL | 6 | true | true
--> NULL | 1 | 1 | NULL | 1 | NULL | NULL
SELECT median(i) FROM range(4);
--> 1.5

-- Over no rows.
SELECT count(*), sum(hp), avg(hp), min(name), stddev(hp), median(hp), bool_and(ready),
       string_agg(name, ','), arg_min(name, hp) FROM Unit WHERE hp > 99;
--> 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT count(*) FROM Unit WHERE hp > 99 GROUP BY team;
-- rows: 0
SELECT count(*), sum(3);
--> 1 | 3

SELECT count(DISTINCT hp), sum(DISTINCT hp), count(DISTINCT team) FROM Unit;
--> 4 | 13 | 2
SELECT count(*) FILTER (WHERE ready), sum(hp) FILTER (WHERE team = 'red'),
       count(DISTINCT hp) FILTER (WHERE hp > 3), max(hp) FILTER (WHERE false) FROM Unit;
--> 3 | 12 | 2 | NULL
SELECT string_agg(name, '-'), string_agg(DISTINCT team, '-') FILTER (WHERE hp < 6) FROM Unit;
--> a-b-c-d-e-f | red

-- A tie goes to the first row, unless a tuple breaks it. A NULL key is skipped.
SELECT arg_min(name, hp), arg_max(name, hp), arg_max(name, (hp, name)), arg_min(entity, (-hp, team))
FROM Unit WHERE hp > 0;
--> f | c | d | #4
SELECT arg_max(name, hp), arg_min(name, hp) FROM Unit WHERE team = 'blue';
--> d | d

SELECT hp % 2 AS odd, count(*) FROM Unit GROUP BY hp % 2;
--> 0 | 4
--> 1 | 1
--> NULL | 1
SELECT hp > 3 AS strong, team, count(*) FROM Unit WHERE team = 'red' GROUP BY strong, 2;
--> false | red | 1
--> true | red | 2
SELECT upper(team), max(hp) - min(hp) FROM Unit GROUP BY team HAVING count(*) > 1 ORDER BY sum(hp);
--> BLUE | 0
--> RED | 4
SELECT count(*) FROM Unit HAVING min(hp) > 1;
-- rows: 0
SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM range(20000) GROUP BY i % 5000) q;
--> 5000 | 4 | 4

-- The deviation of large, close values is not lost to rounding.
SELECT round(stddev(1e9 + i), 6) FROM range(3);
--> 1

SELECT name, count(*) FROM Unit;
-- error: invalid_statement
-- at: name
SELECT hp FROM Unit GROUP BY team;
-- error: invalid_statement
SELECT name FROM Unit WHERE sum(hp) > 1;
-- error: invalid_statement
SELECT sum(max(hp)) FROM Unit;
-- error: invalid_statement
SELECT count(*) FROM Unit GROUP BY 1;
-- error: invalid_statement
SELECT sum(name) FROM Unit;
-- error: type_mismatch
