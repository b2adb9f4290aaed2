CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Collider (r FLOAT);
CREATE COMPONENT Mine;
INSERT INTO {Position, Collider} VALUES (0, 0, 3), (3, 4, 2), (4, 4, 1), (100, 100, 1), (NULL, 0, 1);
INSERT INTO {Position, Mine} VALUES (101, 100), (-50, 0);
SET spatial_join = per_cell;

-- The first two are exactly 5 apart.
SELECT a.entity, b.entity FROM {Position, Collider} a, {Position, Collider} b
WHERE a.entity < b.entity AND distance(a.Position, b.Position) < a.r + b.r;
--> #2 | #3
SELECT a.entity, b.entity FROM {Position, Collider} a, {Position, Collider} b
WHERE a.entity < b.entity AND distance(a.Position, b.Position) <= a.r + b.r;
--> #1 | #2
--> #2 | #3
SELECT count(*) FROM Position a, Position b WHERE distance(a.Position, b.Position) <= :r;
-- with: r = 1
--> 10
CREATE SINGLETON Rules (sight FLOAT DEFAULT 1);
SELECT count(*) FROM Position a, Position b WHERE distance(a.Position, b.Position) <= Rules.sight;
--> 10
SELECT count(*) FROM (SELECT i AS x, 0 AS y FROM range(10)) a, (SELECT i AS x, 1 AS y FROM range(10)) b
WHERE (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) <= 2;
--> 28

SELECT m.entity, c.entity FROM {Position, Mine} m
LEFT JOIN {Position, Collider} c ON distance(m.Position, c.Position) < 2;
--> #6 | #4
--> #7 | NULL
SELECT count(*) FROM {Position, Mine} m
FULL JOIN {Position, Collider} c ON distance(m.Position, c.Position) < 2;
--> 6
SELECT count(*), count(a.i), count(b.i), sum(b.i) FROM range(0, 9000, 2) a
FULL JOIN range(0, 15000, 3) b ON distance((a.i, 0), (b.i, 0)) < 0.5;
--> 8000 | 4500 | 5000 | 37492500
-- skip: no_optimizer
SELECT a.i, b.i FROM range(0) a FULL JOIN range(2) b ON distance((a.i, 0), (b.i, 0)) < 5;
--> NULL | 0
--> NULL | 1
SELECT a.i, b.i FROM range(2) a FULL JOIN range(0) b ON distance((a.i, 0), (b.i, 0)) < 5;
--> 0 | NULL
--> 1 | NULL
SELECT n.i, (SELECT count(*) FROM range(n.i) a FULL JOIN range(5, 25) b ON distance((a.i, 0), (b.i, 0)) < 0.5)
FROM range(0, 40, 10) n;
--> 0 | 20
--> 10 | 25
--> 20 | 25
--> 30 | 30
SELECT entity FROM {Position, Mine} m
WHERE NOT EXISTS (SELECT 1 FROM {Position, Collider} c WHERE distance(m.Position, c.Position) < 2);
--> #7
SELECT entity, (SELECT count(*) FROM Position b WHERE distance(a.Position, b.Position) <= 5)
FROM {Position, Collider} a;
--> #1 | 2
--> #2 | 3
--> #3 | 2
--> #4 | 2
--> #5 | 0

-- These bound nothing.
SELECT count(*) FROM Position a, Position b WHERE distance(a.Position, b.Position) > 5;
--> 24
SELECT count(*) FROM Position a, Position b WHERE distance(a.Position, b.Position) < 1 OR a.x = 0;
--> 12

-- Ties go to the lowest entity, although it is stored after the other.
CREATE COMPONENT Tagged;
INSERT INTO Position VALUES (-50, 1), (-50, -1);
UPDATE Position ADD Tagged WHERE entity = #8;
SELECT (SELECT y FROM {Position, NOT Mine} b ORDER BY distance(m.Position, b.Position) LIMIT 1)
FROM {Position, Mine} m WHERE x < 0;
--> 1
SELECT (SELECT y FROM {Position, NOT Mine} b ORDER BY distance(m.Position, b.Position), y LIMIT 1)
FROM {Position, Mine} m WHERE x < 0;
--> -1
SNAPSHOT tied;
SELECT (SELECT y FROM {Position, NOT Mine} AS OF SNAPSHOT tied b
        ORDER BY distance(m.Position, b.Position) LIMIT 1)
FROM {Position, Mine} m WHERE x < 0;
--> 1

UPDATE {Position, Collider} a
SET x = a.x + sum((a.x - b.x) * 0.5), y = a.y + sum((a.y - b.y) * 0.5)
FROM {Position, Collider} b
WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < a.r + b.r
RETURNING a.entity, a.x, a.y;
--> #2 | 2.5 | 4
--> #3 | 4.5 | 4
DELETE FROM {Position, Collider} c USING {Position, Mine} m
WHERE distance(m.Position, c.Position) < 2 RETURNING c.entity;
--> #4
