CREATE COMPONENT Health (hp INT);
CREATE COMPONENT Enemy;
CREATE VIEW Foes AS SELECT entity AS who, hp FROM {Health, Enemy};
CREATE VIEW WeakFoes AS SELECT * FROM Foes WHERE hp < 15;
SELECT * FROM WeakFoes;
-- columns: who, hp
-- rows: 0

INSERT INTO {Health, Enemy} VALUES (10), (20);
INSERT INTO Health VALUES (5);
SELECT * FROM WeakFoes;
--> #1 | 10
SELECT a.hp, b.hp FROM Foes a JOIN Foes b ON a.hp < b.hp;
--> 10 | 20
UPDATE Health SET hp = 0 WHERE entity IN (SELECT who FROM WeakFoes);
-- changed: 1

-- A view does not see the WITH items of the query that uses it.
WITH Foes AS (SELECT #9 AS who, 1 AS hp) SELECT * FROM WeakFoes;
--> #1 | 0

CREATE VIEW Health AS SELECT 1;
-- error: duplicate_name
CREATE COMPONENT Foes;
-- error: duplicate_name
CREATE VIEW Wrong AS SELECT mana FROM Health;
-- error: unknown_name
CREATE VIEW Loop AS SELECT * FROM Loop;
-- error: unknown_name
UPDATE Foes SET hp = 1;
-- error: invalid_statement

DROP VIEW WeakFoes;
DROP VIEW Foes;
SELECT * FROM Foes;
-- error: unknown_name
DROP VIEW Foes;
-- error: unknown_name
DROP VIEW IF EXISTS Foes;

-- A * keeps the columns that it had when the view was made.
CREATE COMPONENT Left1 (k INT, "a b" INT);
CREATE COMPONENT Right1 (k INT, r INT);
CREATE COMPONENT Mark;
CREATE SINGLETON Tuning (gain INT DEFAULT 3);
INSERT INTO {Left1, Mark} VALUES (1, 10), (1, 10);
INSERT INTO Right1 VALUES (1, 20);
CREATE VIEW Plain AS SELECT*FROM Left1;
CREATE VIEW Unique1 AS SELECT DISTINCT *, 0 AS z FROM Left1;
CREATE VIEW Joined AS SELECT * FROM Left1 l JOIN Right1 USING (k), (SELECT 7 AS seven);
CREATE VIEW Parts AS SELECT e.Left1.*, Tuning.*, Mark.* FROM {Left1, Mark} e;
CREATE VIEW Marked AS SELECT *, entity FROM Mark WHERE EXISTS (SELECT * FROM Mark);
CREATE VIEW Both1 AS SELECT * FROM Plain UNION ALL SELECT * FROM Right1;
ALTER COMPONENT Left1 ADD COLUMN late FLOAT DEFAULT random();
ALTER COMPONENT Right1 ADD COLUMN later INT;
ALTER COMPONENT Mark ADD COLUMN latest INT;
ALTER SINGLETON Tuning ADD COLUMN extra INT;
SELECT * FROM Plain;
-- columns: k, a b
-- rows: 2
SELECT * FROM Unique1;
--> 1 | 10 | 0
SELECT DISTINCT * FROM Joined;
-- columns: k, a b, r, seven
--> 1 | 10 | 20 | 7
SELECT DISTINCT * FROM Parts;
--> 1 | 10 | 3
SELECT * FROM Marked;
-- columns: entity
-- rows: 2
SELECT DISTINCT * FROM Both1;
--> 1 | 10
--> 1 | 20
SELECT sql FROM sys.schema WHERE name = 'Plain';
--> CREATE VIEW Plain AS SELECT Left1.k, Left1."a b" FROM Left1
ALTER COMPONENT Left1 DROP COLUMN late;

-- Nor does one of its names come to mean the new field.
CREATE VIEW Outward AS SELECT (SELECT count(*) FROM Left1 WHERE r > 0) AS z FROM Right1;
ALTER COMPONENT Left1 ADD COLUMN r INT;
-- error: dependency
-- message: view Outward

-- A view whose * gives the new field in vain stays as it was written.
CREATE COMPONENT Inner1 (x INT);
CREATE COMPONENT Outer1 (x INT);
INSERT INTO Outer1 VALUES (1), (2);
INSERT INTO Inner1 VALUES (1);
CREATE VIEW Vain AS SELECT k, EXISTS (SELECT * FROM Inner1 a JOIN Inner1 b ON a.x = b.x) FROM Inner1 i(k);
ALTER COMPONENT Inner1 ADD COLUMN y INT;
SELECT sql LIKE '%SELECT * FROM%' FROM sys.schema WHERE name = 'Vain';
--> true
DROP VIEW Vain;

-- A name that loses its field does not come to mean one further out, and a column keeps its name.
CREATE VIEW Common AS SELECT x FROM Outer1 WHERE x IN (SELECT x FROM Inner1);
ALTER COMPONENT Inner1 RENAME COLUMN x TO z;
-- error: dependency
DROP VIEW Common;
CREATE VIEW Whole AS SELECT * FROM Inner1;
ALTER COMPONENT Inner1 RENAME COLUMN x TO z;
-- error: dependency
-- message: view Whole

-- A name does not come to mean another field that the view reads too.
CREATE COMPONENT Near1 (a INT);
CREATE COMPONENT Far1 (b INT);
CREATE VIEW Twice AS SELECT b, (SELECT max(a) FROM Near1 WHERE b > 0) AS m FROM Far1;
ALTER COMPONENT Near1 ADD COLUMN b INT;
-- error: dependency
DROP VIEW Twice;

-- Nor does a position, but a * that no one reads may grow.
CREATE SYSTEM by_place AS
WITH w (p, q) AS (SELECT * FROM {Near1, Far1}) UPDATE Far1 SET b = (SELECT max(q) FROM w);
ALTER COMPONENT Near1 ADD COLUMN c INT;
-- error: dependency
DROP SYSTEM by_place;
CREATE SYSTEM by_name AS
WITH w AS (SELECT * FROM {Near1, Far1}) UPDATE Far1 SET b = (SELECT max(a) FROM w) + (SELECT min(a) FROM w);
ALTER COMPONENT Near1 ADD COLUMN c INT;
SELECT count(*) FROM sys.fields WHERE component = 'Near1';
--> 2
