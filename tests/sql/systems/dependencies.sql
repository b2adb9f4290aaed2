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
