-- The grid decides most pairs itself. Those near the edge of their bound are tested as written.
-- skip file: no_optimizer
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Body (r FLOAT, n INT);
-- Tenths are not exact, so rounding puts the neighbours of this lattice on both sides of 0.1.
INSERT INTO {Position, Body} SELECT 100 + i % 20 * 0.1, i / 20 * 0.1, 0.05, i FROM range(400);
-- A CASE hides the bound from the planner.
CREATE VIEW Written AS
SELECT count(*), sum(a.n * 1000 + b.n) FROM {Position, Body} a, {Position, Body} b
WHERE CASE WHEN a.entity < b.entity THEN distance(a.Position, b.Position) < a.r + b.r END;
CREATE VIEW Found AS
SELECT count(*), sum(a.n * 1000 + b.n) FROM {Position, Body} a, {Position, Body} b
WHERE a.entity < b.entity AND distance(a.Position, b.Position) < a.r + b.r;
CREATE VIEW Compared AS SELECT * FROM Found INTERSECT SELECT * FROM Written;
SELECT * FROM Compared;
--> 420 | 80883500

-- A negative radius shortens the bound, although it does not shorten the search.
UPDATE Body SET r = CASE WHEN n % 3 = 0 THEN -0.1 ELSE 0.25 END;
SELECT * FROM Compared;
--> 5788 | 1048154211

-- A crowd gives more pairs than a batch holds, and one wide body goes in a tree.
UPDATE Body SET r = CASE WHEN n = 7 THEN 1.2 ELSE 0.3 END;
SELECT * FROM Compared;
--> 16977 | 2939379653

-- As FLOATs these two are on one spot.
CREATE COMPONENT Far (x DOUBLE, y DOUBLE);
INSERT INTO Far VALUES (1e12, 0), (1e12 + 3, 0), (1e30, 0), (2e30, 0);
SET spatial_join = per_cell;
SELECT count(*) FROM Far a, Far b WHERE a.entity <> b.entity AND distance(a.Far, b.Far) < 2;
--> 0
SELECT count(*) FROM Far a, Far b WHERE a.entity <> b.entity AND distance(a.Far, b.Far) < 1e15;
--> 2

-- Entities compare by slot, whichever is written first. One that is stored may be long dead.
CREATE COMPONENT Spot (x INT, y INT, was ENTITY);
DELETE FROM {};
INSERT INTO Spot (x, y) VALUES (0, 0), (1, 0);
CREATE COMPONENT Old AS SELECT entity AS id FROM Spot WHERE x = 0;
DELETE FROM Spot WHERE x = 0;
INSERT INTO Spot (x, y) VALUES (0, 0);
UPDATE Spot SET was = (SELECT id FROM Old);
SELECT count(*) FROM Spot a, Spot b
WHERE a.was <> b.entity AND distance((a.x, a.y), (b.x, b.y)) < 5;
--> 4
SELECT count(*), bool_and(b.entity >= a.entity) FROM Spot a, Spot b
WHERE b.entity > a.entity AND distance((a.x, a.y), (b.x, b.y)) < 5;
--> 1 | true
