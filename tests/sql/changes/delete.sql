CREATE COMPONENT Health (hp INT);
CREATE COMPONENT Loot (gold INT);
CREATE COMPONENT Marked STORAGE SPARSE;
INSERT INTO Health VALUES (0), (10);
INSERT INTO {Health, Loot} VALUES (0, 5), (20, 6);
INSERT INTO {Health, Marked} VALUES (30);

-- Without braces, a delete refuses to take other components with it.
DELETE FROM Health WHERE hp = 0;
-- error: invalid_statement
-- hint: DELETE FROM {Health}
-- hint: UPDATE Health REMOVE Health
DELETE FROM Health WHERE hp = 30;
-- error: invalid_statement
DELETE FROM Health WHERE hp = 10;
-- changed: 1

-- The slot comes back under a new id, and the old id stays dead.
INSERT INTO Health VALUES (11) RETURNING entity;
--> #2v1
SELECT alive(#2), alive(#2v1), #2 HAS Health, (SELECT count(*) FROM Health WHERE entity = #2);
--> false | true | false | 0
UPDATE Health SET hp = 0 WHERE entity = #2;
-- changed: 0
DELETE FROM Health WHERE entity = #2;
-- changed: 0
DELETE FROM Health WHERE entity = #2v1;
INSERT INTO Health VALUES (12) RETURNING entity;
--> #2v2

DELETE FROM {Health} WHERE hp = 0;
-- changed: 2
SELECT entity, gold FROM Loot;
--> #4 | 6

-- Several matches destroy an entity once.
DELETE FROM {Health} h USING range(3) r WHERE h.hp > 25 + r.i RETURNING h.entity;
--> #5
SELECT count(*) FROM Marked;
--> 0

-- The condition reads the world as it was.
INSERT INTO Health SELECT i FROM range(100, 110);
DELETE FROM {Health} h WHERE EXISTS (SELECT 1 FROM Health o WHERE o.hp = h.hp - 1);
-- changed: 9
DELETE FROM {};
-- changed: 3
SELECT count(*) FROM {};
--> 0
