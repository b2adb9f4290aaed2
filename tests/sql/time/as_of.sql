CREATE COMPONENT Health (hp INT, old TEXT);
CREATE COMPONENT Shield (s INT);
CREATE RELATION Likes;
CREATE SINGLETON Score (n INT DEFAULT 0);
CREATE INDEX by_hp ON Health (hp);
INSERT INTO Health VALUES (10, 'a'), (20, 'b'), (30, 'c');
UPDATE Health ADD Shield(s = 1) WHERE hp = 10;
INSERT INTO Likes VALUES (#1, #2);
SNAPSHOT before;
UPDATE Health SET hp = hp + 1;
UPDATE Health ADD Shield(s = 2) WHERE hp = 21;
UPDATE Health REMOVE Shield WHERE hp = 11;
DELETE FROM {Health} WHERE hp = 31;
DELETE FROM Likes;
UPDATE Score SET n = 5;

SELECT entity FROM Health AS OF SNAPSHOT before WHERE hp = 20;
--> #2
-- plan has: Scan {Health} AS OF SNAPSHOT before
-- plan lacks: by_hp
SELECT hp FROM Health AS OF SNAPSHOT before WHERE entity = #3;
--> 30
SELECT b.hp, h.hp FROM Health AS OF SNAPSHOT before b LEFT JOIN Health h USING (entity);
--> 10 | 11
--> 20 | 21
--> 30 | NULL
SELECT h.hp - b.hp FROM Health h JOIN Health AS OF SNAPSHOT before b USING (entity);
--> 1
--> 1
SELECT entity FROM Health h WHERE NOT EXISTS (SELECT 1 FROM Shield AS OF SNAPSHOT before b WHERE b.entity = h.entity);
--> #2
SELECT (SELECT n FROM Score AS OF SNAPSHOT before), Score.n, (SELECT target FROM Likes AS OF SNAPSHOT before);
--> 0 | 5 | #2
SELECT hp FROM {Health, Likes(#2)} AS OF SNAPSHOT before;
--> 10

-- OPTIONAL is about the past; HAS and -> are about the present.
SELECT entity, Shield.entity, s, entity HAS Shield, entity->Health.hp FROM {Health, OPTIONAL Shield} AS OF SNAPSHOT before;
--> #1 | #1 | 1 | false | 11
--> #2 | NULL | NULL | true | 21
--> #3 | NULL | NULL | false | NULL
SELECT hp FROM Health AS OF SNAPSHOT before WHERE entity HAS Shield;
--> 20

UPDATE Health h SET hp = b.hp FROM Health AS OF SNAPSHOT before b WHERE b.entity = h.entity;
-- changed: 2

-- The past keeps its schema, and a plan notices a snapshot that was replaced.
ALTER COMPONENT Health DROP COLUMN old;
DROP COMPONENT Shield;
SELECT * FROM {Health, Shield} AS OF SNAPSHOT before;
--> 10 | a | 1
SELECT * FROM Health AS OF SNAPSHOT before WHERE hp = 10;
--> 10 | a
SNAPSHOT before;
SELECT * FROM Health AS OF SNAPSHOT before WHERE hp = 10;
--> 10
CREATE SYSTEM compare AS SELECT * FROM Health AS OF SNAPSHOT before;
DROP SNAPSHOT before;
-- error: dependency
-- message: system compare
DROP SYSTEM compare;
DROP SNAPSHOT before;
SELECT * FROM Health AS OF SNAPSHOT before WHERE hp = 10;
-- error: unknown_name
-- at: before

SET history = 4;
CREATE SYSTEM hurt AS UPDATE Health SET hp = hp - 3;
TICK 5;
SELECT hp FROM Health AS OF TICK 2;
--> 4
--> 14
SELECT sum(hp) FROM Health AS OF TICK :t;
-- with: t = 3
--> 12
SELECT sum(hp) FROM Health AS OF TICK :t;
-- with: t = 4
--> 6
SELECT sum(hp) FROM Health AS OF TICK current_tick() - 1;
--> 6
SELECT i, hp FROM range(2, 6) t, Health AS OF TICK t.i h WHERE h.entity = #1 ORDER BY i;
--> 2 | 4
--> 3 | 1
--> 4 | -2
--> 5 | -5
SELECT i, (SELECT min(hp) FROM Health AS OF TICK i) FROM range(4, 6);
--> 4 | -2
--> 5 | -5
SELECT * FROM Health AS OF TICK NULL;
-- rows: 0
SELECT * FROM Health AS OF TICK 1;
-- error: out_of_range
SELECT * FROM Health AS OF TICK 3 + 3;
-- error: out_of_range
-- hint: 2 to 5
SELECT * FROM Health AS OF TICK 'x';
-- error: type_mismatch

-- A computed tick is read by the names of the present.
ALTER COMPONENT Health ADD COLUMN armour INT DEFAULT 7;
TICK;
SELECT i, hp FROM range(5, 7) t, Health AS OF TICK t.i h WHERE h.entity = #2;
--> 5 | 5
--> 6 | 2
SELECT armour FROM Health AS OF TICK 2 + 3;
-- error: unknown_name
-- message: there was no Health.armour INT at tick 5
SELECT * FROM sys.systems AS OF TICK 5;
-- error: unsupported
SELECT * FROM {CHANGED Health} AS OF TICK 5;
-- error: unsupported
