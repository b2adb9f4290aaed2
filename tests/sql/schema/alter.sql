CREATE COMPONENT Unit (hp INT, name TEXT);
CREATE COMPONENT Elite;
INSERT INTO Unit VALUES (10, 'a'), (20, 'b');
INSERT INTO {Unit, Elite} VALUES (30, 'c');

ALTER COMPONENT Unit ADD COLUMN mana INT NOT NULL DEFAULT 5;
ALTER TABLE Unit ADD COLUMN note TEXT;
SELECT * FROM Unit;
-- columns: hp, name, mana, note
--> 10 | a | 5 | NULL
--> 20 | b | 5 | NULL
--> 30 | c | 5 | NULL
ALTER COMPONENT Unit ADD COLUMN HP INT;
-- error: duplicate_name
ALTER COMPONENT Unit ADD COLUMN must INT NOT NULL;
-- error: constraint
ALTER COMPONENT Unit ADD COLUMN code INT UNIQUE DEFAULT 1;
-- error: constraint
ALTER COMPONENT Unit ADD COLUMN low INT DEFAULT 0 CHECK (low > 0);
-- error: constraint

ALTER COMPONENT Unit ADD CHECK (hp > 15);
-- error: constraint
-- message: #1
ALTER COMPONENT Unit ADD CHECK (hp > mana);
UPDATE Unit SET mana = 10;
-- error: constraint

-- Checks and indexes follow a field through renames and the loss of its neighbours.
CREATE UNIQUE INDEX by_mana ON Unit (mana, hp);
ALTER COMPONENT Unit RENAME COLUMN hp TO life;
ALTER COMPONENT Unit DROP COLUMN name;
SELECT * FROM Unit WHERE mana = 5 AND life = 20;
-- columns: life, mana, note
--> 20 | 5 | NULL
SELECT hp FROM Unit;
-- error: unknown_name
UPDATE Unit SET life = 1 WHERE life = 10;
-- error: constraint
UPDATE Unit SET life = 20 WHERE life = 10;
-- error: constraint
UPDATE Unit SET life = 11 WHERE life = 10;
-- changed: 1

ALTER COMPONENT Unit RENAME COLUMN life TO mana;
-- error: duplicate_name
ALTER COMPONENT Unit RENAME COLUMN gone TO here;
-- error: unknown_name
ALTER COMPONENT Unit DROP COLUMN gone;
-- error: unknown_name
ALTER COMPONENT Nothing ADD COLUMN n INT;
-- error: unknown_name

-- A field that comes back does not find its old values.
ALTER COMPONENT Unit ADD COLUMN name TEXT;
SELECT count(name) FROM Unit;
--> 0

-- A tag gains a field and loses it.
ALTER COMPONENT Elite ADD COLUMN rank INT DEFAULT 1;
SELECT life, rank FROM {Unit, Elite};
--> 30 | 1
ALTER COMPONENT Elite DROP COLUMN rank;
SELECT entity FROM Elite;
--> #3

ALTER COMPONENT Unit SET TRACKED;
SELECT name FROM sys.components WHERE tracked;
--> Unit
