-- skip file: no_optimizer
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Tile (col INT, line INT);
CREATE COMPONENT Body (r FLOAT, team INT);
CREATE SINGLETON Rules (sight FLOAT DEFAULT 1);

SELECT 1 FROM Position a, Position b WHERE distance(a.Position, b.Position) <= :r * Rules.sight;
-- with: r = 1
-- plan has: Spatial join of (a.x, a.y) to (b.x, b.y)
SELECT 1 FROM {Position, Body} a, {Position, Body} b
WHERE a.team = b.team AND distance(a.Position, b.Position) BETWEEN 1 AND 5;
-- plan has: Spatial join of (a.x, a.y) to (b.x, b.y) for each b.team
SELECT 1 FROM Position a LEFT JOIN Position b ON distance(a.Position, b.Position) < 2;
-- plan has: Spatial left join
SELECT 1 FROM Position a
WHERE EXISTS (SELECT 1 FROM Position b WHERE distance(a.Position, b.Position) < 2);
-- plan has: Spatial semi join
SELECT 1 FROM Position a
WHERE NOT EXISTS (SELECT 1 FROM Position b WHERE distance(a.Position, b.Position) < 2);
-- plan has: Spatial anti join
SELECT (SELECT count(*) FROM Position b WHERE distance(a.Position, b.Position) < 5) FROM Position a;
-- plan has: Spatial join
UPDATE {Position, Body} a SET x = a.x + sum(a.x - b.x) FROM {Position, Body} b
WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < a.r + b.r;
-- plan has: Spatial join
DELETE FROM {Position} a USING Tile b WHERE distance(a.Position, b.Tile) < 2;
-- plan has: Spatial join

-- The squares could overflow, so they stay in a filter above the join.
SELECT 1 FROM Tile a, Tile b
WHERE (a.col - b.col) * (a.col - b.col) + (a.line - b.line) * (a.line - b.line) < 9;
-- plan has: Spatial join

SELECT (SELECT entity FROM Position b ORDER BY distance(a.Position, b.Position) LIMIT 1) FROM Position a;
-- plan has: Nearest neighbour join
SELECT (SELECT entity FROM {Position, Body} b
        WHERE b.team = a.team AND distance(a.Position, b.Position) < a.r
        ORDER BY distance(a.Position, b.Position), b.r LIMIT 1)
FROM {Position, Body} a;
-- plan has: Nearest neighbour join

-- None of these keeps a pair close.
SELECT 1 FROM Position a, Position b WHERE distance(a.Position, b.Position) > 5;
-- plan lacks: Spatial
SELECT 1 FROM Position a, Position b WHERE distance(a.Position, b.Position) < 1 OR a.x = 0;
-- plan lacks: Spatial
SELECT 1 FROM Position a, Position b WHERE distance(a.Position, b.Position) < random();
-- plan lacks: Spatial
SELECT 1 FROM Position a, Position b WHERE a.x - b.x < 1 AND a.y - b.y < 1;
-- plan lacks: Spatial
SELECT (SELECT entity FROM Position b ORDER BY distance(a.Position, b.Position) DESC LIMIT 1)
FROM Position a;
-- plan lacks: Nearest

-- A coordinate may be a constant, on either side or on both.
CREATE COMPONENT Dot (x FLOAT, y FLOAT);
CREATE COMPONENT Ball (x FLOAT, y FLOAT, z FLOAT);
CREATE COMPONENT Moved;
INSERT INTO Dot SELECT i - 10, 0 FROM range(21);
INSERT INTO Ball SELECT i, 0, i FROM range(20);
SELECT count(*) FROM Dot a JOIN Dot b ON distance((a.x, 0), (b.x, 0)) < 1.5;
--> 61
-- plan has: Spatial
SELECT count(*) FROM Dot a JOIN Ball b ON distance((a.x, a.y, 0), b.Ball) < 1.5;
--> 6
-- plan has: Spatial
SELECT count(*) FROM Ball b JOIN Dot a ON distance((1, a.x), (0, b.x)) < 1.2;
--> 11
-- plan has: Spatial
SELECT count(*) FROM Dot a JOIN Dot b ON distance(a.Dot, b.Dot) < (SELECT max(x) FROM Dot) / 4;
--> 99
-- plan has: Spatial
SELECT count(*) FROM Dot a FULL JOIN Ball b ON distance((a.x, a.y, 0), b.Ball) < 1.5;
--> 41
-- plan has: Spatial

-- Ties go to the lowest entity, which here is the later row.
UPDATE Dot ADD Moved WHERE x = -1;
SELECT (SELECT b.x FROM Dot b WHERE b.entity <> a.entity ORDER BY distance((0, a.x), (0, b.x)) LIMIT 1)
FROM Dot a WHERE x = 0;
--> -1
-- plan has: Nearest
WITH w AS (SELECT entity, x, y FROM Dot)
SELECT (SELECT b.x FROM w b WHERE b.entity <> a.entity ORDER BY distance((a.x, a.y), (b.x, b.y)) LIMIT 1)
FROM w a WHERE x = 0;
--> -1
