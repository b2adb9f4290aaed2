CREATE COMPONENT Position (x FLOAT DEFAULT 0);
CREATE COMPONENT Velocity (dx FLOAT DEFAULT 1);
CREATE COMPONENT Frozen;
CREATE SYSTEM move AS UPDATE {Position, Velocity, NOT Frozen} SET x = x + dx;
CREATE SYSTEM thaw AS UPDATE Frozen REMOVE Frozen;
CREATE SYSTEM cull AS DELETE FROM {Position} WHERE x > 100;
INSERT INTO Position VALUES (1), (2), (3);
INSERT INTO {Position, Velocity} VALUES (4, 1);

EXPLAIN SYSTEMS UPDATE Position ADD Velocity WHERE x > :least;
-- with: least = 1
-- columns: system, change, entities
--> move | starts | 2
EXPLAIN SYSTEMS UPDATE Position ADD Frozen;
--> move | stops | 1
--> thaw | starts | 4
EXPLAIN SYSTEMS UPDATE Position REMOVE Position;
--> move | stops | 1
--> cull | stops | 4
EXPLAIN SYSTEMS UPDATE Position SET x = 0;
-- rows: 0
SELECT sum(x), (SELECT count(*) FROM Frozen) FROM Position;
--> 10 | 0

SELECT * FROM sys.system_overlaps;
--> move | cull | 1 | {Position}
UPDATE Position ADD Frozen;
SELECT * FROM sys.system_overlaps;
--> thaw | cull | 4 | {}
ALTER SYSTEM thaw DISABLE;
SELECT * FROM sys.system_overlaps;
-- rows: 0
