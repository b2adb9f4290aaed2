CREATE COMPONENT Position (x FLOAT);
CREATE COMPONENT Velocity (dx FLOAT);
CREATE COMPONENT Frozen;
INSERT INTO {Position, Velocity} VALUES (1, 1);
INSERT INTO {Position, Frozen} VALUES (2);

EXPLAIN SELECT x FROM Position;
-- types: TEXT
SELECT x FROM {Position, NOT Frozen};
-- plan has: {Position, Velocity}
-- plan lacks: {Position, Frozen}
-- skip: sparse

-- EXPLAIN does not run a write, and EXPLAIN ANALYZE does.
EXPLAIN UPDATE Position SET x = x + 10;
EXPLAIN DELETE FROM {Position};
EXPLAIN INSERT INTO Position VALUES (3);
SELECT sum(x) FROM Position;
--> 3
EXPLAIN ANALYZE UPDATE Position SET x = x + 10;
-- types: TEXT
SELECT sum(x) FROM Position;
--> 23

EXPLAIN SELECT y FROM Position;
-- error: unknown_name

SELECT x FROM Position WHERE x > :low;
-- with: low = 1
-- plan has: x > :low
