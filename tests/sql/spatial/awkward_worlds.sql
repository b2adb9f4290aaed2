-- Worlds large enough for the grid to wrap and for the trees to be built.
-- skip file: no_optimizer
CREATE COMPONENT Position (x DOUBLE, y DOUBLE);
CREATE COMPONENT Body (r DOUBLE, n INT);
-- A lattice of 40 by 40, which has 3,120 pairs of neighbours.
INSERT INTO {Position, Body} SELECT i % 40, i / 40, 0.5, i FROM range(1600);
CREATE VIEW Touching AS
SELECT count(*) FROM {Position, Body} a, {Position, Body} b
WHERE a.entity < b.entity AND distance(a.Position, b.Position) <= a.r + b.r;
SELECT * FROM Touching;
--> 3120

INSERT INTO {Position, Body} (x, y, r) VALUES
  (1e300, -1e300, 0.5), (-1e15, 3, 0.5), (-1e15, 4, 0.5), ('NaN'::DOUBLE, 0, 1), (0, 'Infinity'::DOUBLE, 1), (NULL, 0, 1), (0, 0, NULL);
SELECT * FROM Touching;
--> 3121

-- It reaches the lattice, but not the outliers.
INSERT INTO {Position, Body} (x, y, r) VALUES (-5000, 0, 1e6);
SELECT * FROM Touching;
--> 4721

-- NaN is above every distance, and equals a distance that is NaN.
UPDATE Body SET r = 'NaN'::DOUBLE WHERE r = 1e6;
SELECT * FROM Touching;
--> 4726
DELETE FROM {Body} WHERE n IS NULL;

-- A quarter of the lattice moves far away, which parts 40 pairs.
UPDATE {Position, Body} SET x = x + 1e12, y = y - 1e13 WHERE n < 400;
SELECT * FROM Touching;
--> 3080
UPDATE {Position, Body} SET x = n % 40, y = n / 40;

-- The first row to ask sees only itself, and so do all but the 400 that see 5 by 5 or so.
UPDATE Body SET r = CASE WHEN n % 4 = 3 THEN 2 ELSE 0 END;
SELECT sum((SELECT count(*) FROM Position b WHERE abs(a.x - b.x) <= a.r AND abs(a.y - b.y) <= a.r))
FROM {Position, Body} a;
--> 10512

-- Each group of keys has a grid of its own.
SELECT count(*) FROM {Position, Body} a JOIN {Position, Body} b
ON a.n % 2 = b.n % 2 AND a.n < b.n AND distance(a.Position, b.Position) <= 1;
--> 1560
-- plan has: for each

-- One match settles a row, however many there are.
SELECT count(*) FROM Position a
WHERE EXISTS (SELECT 1 FROM Position b WHERE a.x < b.x AND distance(a.Position, b.Position) < 9);
--> 1560

SELECT count(*), sum(d) FROM Position a, LATERAL (
  SELECT distance(a.Position, b.Position) AS d FROM Position b WHERE b.entity <> a.entity
  ORDER BY d LIMIT 2) nearest;
--> 3200 | 3200
-- plan has: Nearest neighbour join
