CREATE COMPONENT Thing (name TEXT);
CREATE COMPONENT Aim (prey ENTITY ON DELETE SET NULL);
CREATE COMPONENT Child (parent ENTITY ON DELETE CASCADE);
CREATE COMPONENT Docked (port ENTITY ON DELETE RESTRICT);
INSERT INTO Thing VALUES ('root'), ('port');
INSERT INTO {Thing, Child} VALUES ('child', #1);
INSERT INTO {Thing, Child} VALUES ('grandchild', #3);
INSERT INTO {Thing, Aim} VALUES ('hunter', #4), ('watcher', #2);
INSERT INTO {Thing, Docked} VALUES ('boat', #4);

-- A refusal at the far end of a cascade undoes it all.
DELETE FROM {Thing} WHERE name = 'root';
-- error: constraint
-- message: Docked
-- message: #4
UPDATE Docked SET port = #2;
DELETE FROM {Thing} WHERE name = 'root';
SELECT name, prey FROM {Thing, OPTIONAL Aim};
--> port | NULL
--> hunter | NULL
--> watcher | #2
--> boat | NULL

-- RESTRICT does not protect an entity from a statement that destroys the referrer too.
DELETE FROM {Thing} WHERE name = 'port';
-- error: constraint
DELETE FROM {Thing} WHERE name IN ('port', 'boat');
SELECT name, prey FROM {Thing, Aim};
--> hunter | NULL
--> watcher | NULL

-- A rule ends with the component that held it.
UPDATE Thing ADD Child(parent = #5) WHERE name = 'watcher';
UPDATE Child REMOVE Child;
DELETE FROM {Thing} WHERE name = 'hunter';
SELECT name FROM Thing;
--> watcher

-- A self-reference, and a cycle with a tail.
UPDATE Thing ADD Child(parent = entity);
DELETE FROM {Thing} RETURNING name;
--> watcher
INSERT INTO Thing VALUES ('a'), ('b'), ('c'), ('tail'), ('apart');
UPDATE Thing t ADD Child(parent = p.entity)
FROM Thing p, (VALUES ('a', 'b'), ('b', 'c'), ('c', 'a'), ('tail', 'c')) v(low, high)
WHERE t.name = v.low AND p.name = v.high;
DELETE FROM {Thing} WHERE name IN ('a', 'b');
SELECT name FROM {OPTIONAL Thing};
--> apart

-- Each destroyed slot is given out once.
INSERT INTO Thing SELECT 'new' FROM range(20);
SELECT count(DISTINCT entity) FROM Thing;
--> 21

-- SET NULL is a write like any other, and checks see its end result.
CREATE COMPONENT Pier (n INT);
CREATE COMPONENT Moored (bow ENTITY ON DELETE SET NULL, stern ENTITY ON DELETE SET NULL,
                         CHECK ((bow IS NULL) = (stern IS NULL)));
INSERT INTO Pier VALUES (1), (2);
INSERT INTO Moored SELECT min(entity), max(entity) FROM Pier;
DELETE FROM Pier WHERE n = 1;
-- error: constraint
-- message: CHECK
ALTER COMPONENT Moored ADD CHECK (bow IS NULL OR bow <> stern);
DELETE FROM Pier;
SELECT * FROM Moored;
--> NULL | NULL
CREATE COMPONENT Tied (post ENTITY ON DELETE SET NULL CHECK (post IS NOT NULL));
INSERT INTO Pier VALUES (3);
INSERT INTO Tied SELECT entity FROM Pier;
DROP COMPONENT Pier;
-- error: constraint
