CREATE COMPONENT Person (name TEXT) STORAGE ARCHETYPE;
CREATE RELATION Likes (strength INT DEFAULT 1 CHECK (strength > 0));
INSERT INTO Person VALUES ('ann'), ('bob'), ('cat'), ('dan');

INSERT INTO Likes (source, target) VALUES (#1, #2), (#1, #3), (#2, #3);
-- changed: 3
INSERT INTO Likes VALUES (#3, #3, 5);
SELECT * FROM Likes WHERE target = #3;
-- columns: source, target, strength
--> #1 | #3 | 1
--> #2 | #3 | 1
--> #3 | #3 | 5
SELECT target->Person.name FROM Likes WHERE source = #1;
--> bob
--> cat

-- Links are not entities and make no archetypes.
SELECT components, entities FROM sys.archetypes WHERE entities > 0;
--> {Person} | 4
-- skip: sparse
SELECT count(*) FROM ONLY {Person};
--> 4

SELECT name FROM {Person, Likes(*)};
--> ann
--> bob
--> cat
SELECT name FROM {Person, NOT Likes(*)};
--> dan
SELECT name FROM {Person, Likes(:e)};
-- with: e = #2
--> ann
SELECT name FROM {Person, Likes(#3), NOT Likes(#2)};
--> bob
--> cat
SELECT count(*) FROM {Likes(:e)};
-- with: e = NULL
--> 0

INSERT INTO Likes (source, target) VALUES (#1, #2);
-- error: constraint
INSERT INTO Likes (source, target) VALUES (#1, #99);
-- error: dead_entity
INSERT INTO Likes (source, target) VALUES (#99, #1);
-- error: dead_entity
INSERT INTO Likes (source) VALUES (#1);
-- error: constraint
UPDATE Likes SET strength = 0;
-- error: constraint
UPDATE Likes SET target = #3 WHERE source = #1;
-- error: constraint

INSERT INTO Likes (source, target) VALUES (#1, #2), (#2, #1) ON CONFLICT DO NOTHING;
-- changed: 1
INSERT INTO Likes VALUES (#1, #2, 3)
ON CONFLICT (source, target) DO UPDATE SET strength = Likes.strength + excluded.strength RETURNING strength;
--> 4
UPDATE Likes SET target = #4 WHERE source = #3;
SELECT name FROM {Person, Likes(#4)};
--> cat
DELETE FROM Likes WHERE source = #2 AND target = #1 RETURNING strength;
--> 1
SELECT count(*) FROM Person;
--> 4

-- A link goes when either end does, and the next entity in the slot has none.
DELETE FROM {Person} WHERE name = 'cat';
INSERT INTO Person VALUES ('eve');
SELECT * FROM Likes;
--> #1 | #2 | 4
SELECT name FROM {Person, Likes(*)};
--> ann

DROP RELATION Likes;
SELECT count(*) FROM Person;
--> 4
