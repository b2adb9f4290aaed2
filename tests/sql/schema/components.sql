CREATE COMPONENT Position (x FLOAT DEFAULT 0, y FLOAT DEFAULT 1.5);
CREATE COMPONENT Frozen;
CREATE TABLE Ship (name TEXT, crew INT DEFAULT 2 * 3);

CREATE COMPONENT position (z INT);
-- error: duplicate_name
-- at: position
CREATE COMPONENT IF NOT EXISTS Position (z INT);
SELECT * FROM Position;
-- columns: x, y
-- rows: 0

CREATE COMPONENT Twice (a INT, A INT);
-- error: duplicate_name
CREATE COMPONENT Shadow (entity INT);
-- error: duplicate_name
CREATE COMPONENT Wrong (n INT DEFAULT 'many');
-- error: type_mismatch
CREATE COMPONENT Wrong (n INT, m INT DEFAULT n);
-- error: unknown_name

INSERT INTO {Position, Ship, Frozen} DEFAULT VALUES;
SELECT entity, * FROM {Position, Ship, Frozen};
--> #1 | 0 | 1.5 | NULL | 6

-- Every type, by every name.
CREATE COMPONENT Every (a BOOL, b INT, c BIGINT, d FLOAT, e DOUBLE, f TEXT, g ENTITY);
INSERT INTO Every VALUES (true, -2147483648, 9223372036854775807, 0.1, 0.1, 'héllo', #1);
INSERT INTO Every DEFAULT VALUES;
SELECT * FROM Every;
-- types: BOOL, INT, BIGINT, FLOAT, DOUBLE, TEXT, ENTITY
--> true | -2147483648 | 9223372036854775807 | 0.1 | 0.1 | héllo | #1
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL
CREATE COMPONENT Synonyms (a BOOLEAN, b INTEGER, c REAL, d DOUBLE PRECISION, e VARCHAR(30));
SELECT * FROM Synonyms;
-- types: BOOL, INT, FLOAT, DOUBLE, TEXT

-- From a query, with a new entity a row.
CREATE COMPONENT Square AS SELECT i AS side, i * i * 0.5 AS half, 'n' || i::TEXT AS label FROM range(1, 4);
-- changed: 3
SELECT entity, * FROM Square;
-- columns: entity, side, half, label
-- types: ENTITY, BIGINT, DOUBLE, TEXT
--> #4 | 1 | 0.5 | n1
--> #5 | 2 | 2 | n2
--> #6 | 3 | 4.5 | n3
CREATE COMPONENT Hollow AS SELECT side FROM Square WHERE side > 9;
SELECT * FROM Hollow;
-- types: BIGINT
-- rows: 0
CREATE COMPONENT Twice AS SELECT 1 AS a, 2 AS a;
-- error: duplicate_name
CREATE COMPONENT Broken AS SELECT side * 9223372036854775807 AS big FROM Square;
-- error: out_of_range

-- A default is evaluated for each row.
CREATE COMPONENT Lucky (n INT, draw FLOAT DEFAULT random());
INSERT INTO Lucky (n) SELECT i FROM range(50);
SELECT count(DISTINCT draw) > 40 FROM Lucky;
--> true
