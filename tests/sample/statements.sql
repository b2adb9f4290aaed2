-- Representative statements for world.sql. Each paragraph starts from that world anew.

SELECT entity, x + dx * 2, upper(nick) || '!', CASE WHEN ok THEN hp END FROM {Pos, Vel, Crew, NOT Idle} WHERE x < 4;

SELECT *, boss->Crew.nick, pal HAS Heat FROM {Kin, OPTIONAL Heat, Pos OR Vel} ORDER BY x DESC LIMIT 2;

SELECT hp FROM Crew WHERE nick = 'Zoë';

SELECT hp FROM Crew WHERE gold BETWEEN 5 AND 25 AND nick LIKE '%sailor%' AND hp IN (1, 3, 4, 5);

SELECT ok, count(DISTINCT gold), median(hp), string_agg(nick, ','), max(nick), arg_min(nick, hp) FROM Crew GROUP BY ok;

SELECT a.nick, b.nick FROM Crew a FULL JOIN Rich b ON a.gold = b.gold AND a.nick < b.nick;

SELECT since, x FROM Knows JOIN Pos p ON p.entity = target JOIN {Crew, Aboard(#1)} c ON c.entity = source;

SELECT (SELECT max(hp) FROM Crew b WHERE b.gold = a.gold) FROM Crew a WHERE entity IN (SELECT source FROM Knows);

SELECT nick FROM Crew EXCEPT SELECT nick FROM Rich UNION VALUES ('a name too long for a cell') ORDER BY 1;

WITH RECURSIVE up (e) AS (SELECT #11 UNION SELECT boss FROM up JOIN Kin k ON k.entity = e) SELECT * FROM up;

SELECT count(*) FROM Pos a, Pos b WHERE distance(a.Pos, b.Pos) < 2;

SELECT n.entity FROM {Pos, Kin} a, LATERAL (SELECT entity FROM Pos b ORDER BY distance(a.Pos, b.Pos) LIMIT 2) n;

SELECT * FROM sys.archetypes;

EXPLAIN SELECT nick FROM Crew WHERE hp > (SELECT avg(x) FROM Pos);

EXPLAIN SYSTEMS UPDATE Vel ADD Idle;
EXPLAIN RUN Tally;
SELECT a.x, (SELECT max(b.x) FROM Pos b WHERE b.x < a.x) FROM Pos a, range(12) ORDER BY 1;
SELECT count(*) FROM Kin a, range(12), Kin b WHERE b.boss = a.entity OR b.pal = a.entity;

INSERT INTO Pos VALUES (1, 2);

INSERT INTO {Recruit, Heat} (nick, x) SELECT 'a recruit numbered ' || i, random() FROM range(5) RETURNING entity, nick;

INSERT INTO Vel (entity, dy) SELECT entity, 1 FROM Kin;

INSERT INTO Crew (nick) VALUES ('Zoë'), ('new') ON CONFLICT (nick) DO UPDATE SET hp = 1;

WITH made AS (INSERT INTO Pos VALUES (1, 1) RETURNING entity) INSERT INTO Aboard SELECT entity, #9 FROM made;

INSERT INTO Knows VALUES (#4, #5, 1), (#1, #2, 2) ON CONFLICT DO NOTHING;

UPDATE {Pos, Vel} SET x = x + dx, y = dy;

SNAPSHOT s;
UPDATE {Pos, Vel} SET x = x + dx, y = y * 2;

UPDATE Crew SET nick = nick || ', promoted', gold = gold + 1;

UPDATE Crew SET hp = 2, gold = NULL WHERE entity = #3;

UPDATE {Pos, Kin} SET x = coalesce(boss->Pos.x, 0) + 1 TOP DOWN BY boss;
UPDATE Pos ADD Heat(heat = x), Idle REMOVE Vel WHERE x > 1;

UPDATE Pos a SET x = a.x + sum(b.x) FROM Pos b WHERE distance(a.Pos, b.Pos) < 2;

UPDATE Aboard SET target = #5 WHERE source = #2;

DELETE FROM {Crew} WHERE entity = #1;

DELETE FROM Knows WHERE since > 1 RETURNING source;

DELETE FROM {};

CREATE COMPONENT Extra (id INT PRIMARY KEY, owner ENTITY ON DELETE RESTRICT, n INT DEFAULT 2 CHECK (n > 0)) TRACKED;

CREATE COMPONENT Extra AS SELECT nick, hp FROM Crew;

CREATE RELATION Owes (sum INT);
CREATE SINGLETON Score (n INT DEFAULT 1);
CREATE BUNDLE Hot AS {Pos, Heat(heat = 3)};
CREATE VIEW Poor AS SELECT nick FROM Crew;

CREATE UNIQUE INDEX by_place ON Vel (dx, dy);
DROP INDEX by_gold;

ALTER COMPONENT Pos ADD COLUMN label TEXT DEFAULT 'somewhere on the sea';
ALTER COMPONENT Crew DROP COLUMN ok;
ALTER COMPONENT Heat RENAME COLUMN why TO cause;
ALTER COMPONENT Heat ADD CHECK (heat > 0);

ALTER COMPONENT Crew SET STORAGE SPARSE;
ALTER COMPONENT Heat SET STORAGE ARCHETYPE;
ALTER COMPONENT Pos SET TRACKED;

DROP COMPONENT Kin;
DROP RELATION Aboard;
DROP VIEW Rich;

BEGIN;
UPDATE Env SET dt = 1;
SAVEPOINT p;
UPDATE Heat REMOVE Heat;
ROLLBACK TO p;
RELEASE p;
COMMIT;

BEGIN;
DROP SYSTEM Tally;
ROLLBACK;

CREATE SYSTEM Mend BEFORE Tally EVERY 2 TICKS AS UPDATE Crew SET hp = hp + 1;
ALTER SYSTEM Drift DISABLE;
RUN Mend;

SET history = 2;
TICK;
SELECT x FROM Pos AS OF TICK 1;
RESTORE TICK 1;

SNAPSHOT s;
UPDATE Crew REMOVE Crew WHERE hp = 2;
SELECT entity FROM removed(Crew);
RESTORE s;
DROP SNAPSHOT s;

EXPLAIN NORMAL FORM Crew;

NORMALIZE Vel (dy) INTO Climb;

COPY {Pos, Crew} TO 'crew.csv';
SELECT * FROM 'crew.csv';

COPY {Pos, Heat} TO 'heat.json';
COPY {Pos, OPTIONAL Heat} FROM 'heat.json';

COPY Heat TO 'heat.csv.gz';
COPY (SELECT '[1]' AS a) TO 'list.json.zst';
SELECT count(*) FROM 'heat.csv.gz';
SELECT json_extract(value, '$[0]') FROM read_json('list.json.zst', path = '*', types = 'key TEXT');

SAVE 'sample.entable';
LOAD 'sample.entable';

IMPORT FLECS 'scene.json';

CLONE {Kin} WHERE entity = #10;
SELECT name FROM Kin k, components(k.entity);

SAVE 'merged.entable';
UPDATE Crew SET nick = NULL;
DROP COMPONENT Heat;
ALTER COMPONENT Kin ADD luck INT DEFAULT 3;
IMPORT WORLD 'merged.entable';

CREATE TYPE Temper AS ENUM ('calm', 'a label that is long');
CREATE TYPE Stance AS (facing VEC2, temper Temper);
CREATE COMPONENT Beast (pos VEC2 DEFAULT (1, 2), stance Stance, bag BLOB, CHECK (pos.x > -99));
INSERT INTO Beast VALUES (normalize((random(), 1)), (0, 1, 'calm'), x'00112233445566778899aabbccddeeff');
UPDATE Beast SET pos = pos * random() + stance.facing, stance.temper = 'a label that is long' RETURNING *;
SELECT stance.temper, avg(pos), hash(min(bag)) & 0xff FROM Beast GROUP BY stance;
ALTER TYPE Temper ADD VALUE 'wild';
ALTER COMPONENT Beast ALTER COLUMN pos TYPE VEC3 USING (pos, 0);
CREATE VIEW Calm AS SELECT Beast.pos FROM Beast WHERE stance.temper = 'calm';
ALTER COMPONENT Beast RENAME TO Creature;
UPDATE Crew SET nick = NULL;
SAVE 'typed.entable';
IMPORT WORLD 'typed.entable';

SELECT rank() OVER w, lag(nick, 1, 'nobody at all, as it happens') OVER w, median(hp) OVER w, min(nick) OVER w FROM Crew WINDOW w AS (PARTITION BY ok ORDER BY gold RANGE 10 PRECEDING);
SELECT DISTINCT ON (ok) ok, mode(nick), count(*), corr(hp, gold) FROM Crew SEMI JOIN Vel USING (entity) GROUP BY ROLLUP (ok, gold);
SELECT TRY_CAST(nick AS INT), string_agg(nick, '+') OVER (ORDER BY hp ROWS 1 PRECEDING) FROM Crew;
DESCRIBE Crew;

UPDATE Crew SET gold = sum(hp) OVER (ORDER BY hp) ORDER BY random_normal() LIMIT 3;

CREATE FUNCTION near(a, b INT) AS distance(a, (b, 0), 10) < 3;
FOR EACH {Pos, Crew} c WHERE hp > 1 ORDER BY random() BEGIN ATOMIC LET pal = (SELECT entity, nick FROM {Pos, Crew} o WHERE distance(o.Pos, c.Pos) < 3 ORDER BY random() LIMIT 1); IF pal.nick > c.nick THEN UPDATE c SET x = x + 1; ELSEIF near(c.Pos, 1) THEN INSERT INTO Pos VALUES (c.x, 1); ELSE DELETE FROM c; END IF; END;
UPDATE Pos p LET gap = o.x - p.x, pull = sum(gap) + random() SET y = pull FROM Pos o WHERE distance(p.Pos, o.Pos, 7) < 2;
SAVE 'functions.entable';
DROP FUNCTION near;
LOAD 'functions.entable';
