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
