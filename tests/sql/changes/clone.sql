CREATE COMPONENT Name (name TEXT);
CREATE COMPONENT Prefab;
CREATE COMPONENT Part (whole ENTITY ON DELETE CASCADE, twin ENTITY, maker ENTITY ON DELETE SET NULL);
CREATE COMPONENT Heat (heat FLOAT) STORAGE SPARSE;
CREATE RELATION Likes (since INT);
CREATE RELATION Aboard STORAGE ARCHETYPE;

INSERT INTO Name VALUES ('a maker with a long name');
INSERT INTO {Name, Prefab} VALUES ('a cart with a long name');
INSERT INTO {Name, Part} VALUES ('left wheel', #2, #4, #1), ('right wheel', #2, #3, NULL), ('spoke', #3, #99, #2);
UPDATE Name ADD Heat(heat = 7) WHERE name IN ('spoke', 'a maker with a long name');
INSERT INTO Likes VALUES (#2, #1, 1), (#3, #4, 2), (#1, #2, 3);
INSERT INTO Aboard VALUES (#5, #2);

-- The whole tree comes along. References inside it lead to the copies, and others stay.
CLONE {Prefab};
-- columns: original, copy
-- types: ENTITY, ENTITY
--> #2 | #6
-- changed: 1
-- plan has: Clone entities
SELECT entity, name, whole, twin, maker, heat FROM {Name, OPTIONAL Part, OPTIONAL Heat} WHERE entity > #5;
--> #6 | a cart with a long name | NULL | NULL | NULL | NULL
--> #7 | left wheel | #6 | #8 | #1 | NULL
--> #8 | right wheel | #6 | #7 | NULL | NULL
--> #9 | spoke | #7 | #99 | #6 | 7

-- A link belongs to its source.
SELECT source, target, since FROM Likes WHERE source > #5 OR target > #5;
--> #6 | #1 | 1
--> #7 | #8 | 2
SELECT entity FROM {Name, Aboard(#6)};
--> #9

-- The copy stands alone.
DELETE FROM {Prefab} WHERE entity = #6;
SELECT count(*) FROM Name;
--> 5

-- An entity that is matched and also comes along is copied once, into slots that are free.
BEGIN;
CLONE {Name} n WHERE n.name IN ('left wheel', 'spoke');
-- changed: 2
SELECT name, whole = #2, whole = #3, twin FROM {Name, Part} WHERE entity NOT IN (#3, #4, #5);
--> left wheel | true | false | #4
--> spoke | false | false | #99
ROLLBACK;
SELECT count(*) FROM Name;
--> 5

CLONE Name WHERE name = :name;
-- with: name = 'nobody'
-- rows: 0
-- changed: 0

-- Constraints hold for the copies, after their references have moved.
CREATE COMPONENT Badge (number INT PRIMARY KEY);
UPDATE Name ADD Badge(number = 1) WHERE name = 'spoke';
CLONE {Prefab};
-- error: constraint
-- message: Badge
DROP COMPONENT Badge;
CREATE COMPONENT Seat (holder ENTITY UNIQUE CHECK (holder <> #0));
UPDATE Name ADD Seat(holder = #2) WHERE name = 'spoke';
CLONE {Prefab};
-- changed: 1
CREATE COMPONENT Pinned (spot ENTITY CHECK (spot = #2));
UPDATE Name ADD Pinned(spot = #2) WHERE entity = #2;
CLONE {Pinned};
-- error: constraint
DROP COMPONENT Pinned;

CLONE Likes;
-- error: invalid_statement
-- message: Likes is a relation
CREATE VIEW Names AS SELECT name FROM Name;
CLONE Names;
-- error: invalid_statement
CLONE;
-- error: syntax

-- In a system, a copy counts as added.
CREATE COMPONENT Cell (age INT) TRACKED;
CREATE SINGLETON Census (born BIGINT DEFAULT 0);
INSERT INTO Cell VALUES (1);
CREATE SYSTEM divide AS CLONE Cell;
CREATE SYSTEM count_births AS UPDATE Census SET born = born + (SELECT count(*) FROM {ADDED Cell});
TICK 13;
SELECT count(*), sum(age), Census.born FROM Cell;
--> 8192 | 8192 | 8191
SAVE 'cells.entable';
LOAD 'cells.entable';
-- warnings: 0

-- A cycle of owners ends.
CREATE COMPONENT Ring (next ENTITY ON DELETE CASCADE, first BOOL);
INSERT INTO Ring VALUES (NULL, true), (NULL, false);
UPDATE Ring r SET next = (SELECT entity FROM Ring o WHERE o.first <> r.first);
CLONE Ring WHERE first;
SELECT count(*), count(DISTINCT next), bool_and(next->Ring.next = entity) FROM Ring;
--> 4 | 4 | true

-- Neither word is reserved.
CREATE COMPONENT clone (world INT);
INSERT INTO clone VALUES (1);
CLONE clone clone WHERE clone.world = 1;
SELECT sum(world) world FROM clone;
--> 2
