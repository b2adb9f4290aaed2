CREATE COMPONENT Health (hp INT, name TEXT);
CREATE COMPONENT Dead;
CREATE UNIQUE INDEX by_name ON Health (name);
CREATE VIEW Dying AS SELECT entity AS who FROM Health WHERE hp <= 0;
CREATE SYSTEM Dead AS UPDATE {Health} ADD Dead WHERE entity IN (SELECT who FROM Dying);
CREATE SYSTEM respawn AS INSERT INTO Health VALUES (0, 'hero') ON CONFLICT (name) DO NOTHING;
SELECT name, reads, writes FROM sys.systems;
--> Dead | {Health} | {Dead}
--> respawn | {} | {Health}

DROP COMPONENT Dead;
-- error: dependency
-- message: system Dead
DROP VIEW Dying;
-- error: dependency
-- message: system Dead
CREATE OR REPLACE VIEW Dying AS SELECT 1 AS other;
-- error: dependency
-- message: system Dead
ALTER COMPONENT Health RENAME COLUMN name TO title;
-- error: dependency
-- message: system respawn
DROP INDEX by_name;
-- error: dependency
-- message: system respawn

-- Systems are planned again after a change of schema.
TICK;
ALTER COMPONENT Health SET STORAGE SPARSE;
TICK;
SELECT name FROM {Health, Dead};
--> hero
DROP VIEW Dying CASCADE;
SELECT name FROM sys.systems;
--> respawn

-- A field that a system fills by position is needed too: without it the value would go to the next.
CREATE COMPONENT Triple (first INT, second INT, third INT);
CREATE SYSTEM fill_triple AS INSERT INTO Triple VALUES (1);
ALTER COMPONENT Triple DROP COLUMN first;
-- error: dependency
-- message: fill_triple
ALTER COMPONENT Triple DROP COLUMN third;
RUN fill_triple;
SELECT * FROM Triple;
--> 1 | NULL

-- A new or renamed field never changes what a system does.
CREATE COMPONENT Left1 (a INT);
CREATE COMPONENT Right1 (b INT);
CREATE SYSTEM by_name AS DELETE FROM {Left1} WHERE NOT EXISTS (SELECT * FROM Right1 WHERE b = a);
ALTER COMPONENT Right1 ADD COLUMN a INT;
-- error: dependency
-- message: system by_name
ALTER COMPONENT Right1 ADD COLUMN c INT DEFAULT 1;
CREATE SYSTEM by_place AS INSERT INTO {Left1, Right1} VALUES (1, 2);
ALTER COMPONENT Left1 ADD COLUMN d INT;
-- error: dependency
-- message: system by_place
ALTER COMPONENT Right1 ADD COLUMN e INT DEFAULT 1;
CREATE COMPONENT Point (x FLOAT, y FLOAT);
CREATE SYSTEM by_distance AS SELECT count(*) FROM Point p, Point q WHERE distance(p.Point, q.Point) < 2;
ALTER COMPONENT Point ADD COLUMN layer INT;
-- error: dependency

-- Nor does it break the component's own check.
CREATE COMPONENT Near (x FLOAT, y FLOAT, CHECK (distance(Near, (0, 0)) < 5));
ALTER COMPONENT Near ADD COLUMN z FLOAT;
-- error: dependency
ALTER COMPONENT Near DROP COLUMN y;
-- error: dependency
NORMALIZE Near (y) INTO Apart;
-- error: dependency

-- A snapshot cannot be replaced by one that lacks what is read from it.
CREATE COMPONENT Then1 (u INT, v INT);
SNAPSHOT earlier;
CREATE VIEW Recalled AS SELECT v FROM Then1 AS OF SNAPSHOT earlier;
ALTER COMPONENT Then1 DROP COLUMN v;
SNAPSHOT earlier;
-- error: dependency
SELECT * FROM Recalled;
-- rows: 0
