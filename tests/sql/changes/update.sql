CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Velocity (dx FLOAT);
CREATE COMPONENT Frozen;
INSERT INTO Position VALUES (1, 2);
INSERT INTO {Position, Velocity} VALUES (3, 4, 2), (5, 6, NULL);
INSERT INTO {Position, Velocity, Frozen} VALUES (7, 8, 2);

UPDATE {Position, Velocity, NOT Frozen} SET x = x + dx * :dt;
-- with: dt = 0.5
-- changed: 2
SELECT entity, x FROM Position;
--> #1 | 1
--> #2 | 4
--> #3 | NULL
--> #4 | 7

-- Every value is computed from the world as it was.
UPDATE Position SET x = y, y = x;
SELECT x, y FROM Position;
--> 2 | 1
--> 4 | 4
--> 6 | NULL
--> 8 | 7
UPDATE Position p SET x = p.x + 1, y = p.x * 2 WHERE x < 5;
UPDATE Position p SET x = (SELECT sum(x) FROM Position o WHERE o.entity <= p.entity);
SELECT x, y FROM Position;
--> 3 | 4
--> 8 | 8
--> 14 | NULL
--> 22 | 7

-- A row is met once, though its new value falls in the range that the index is reading.
CREATE INDEX by_x ON Position (x);
UPDATE Position SET x = x + 10 WHERE x BETWEEN 1 AND 100;
-- changed: 4
SELECT sum(x) FROM Position;
--> 87

-- SET of an absent OPTIONAL component does nothing.
UPDATE {Position, OPTIONAL Velocity} SET dx = 9, y = 0;
SELECT entity, y, dx FROM {Position, OPTIONAL Velocity} WHERE entity < #3;
--> #1 | 0 | NULL
--> #2 | 0 | 9

UPDATE Position SET x = 0 WHERE x < 0;
-- changed: 0
UPDATE Position SET x = 1, Position.x = 2;
-- error: invalid_statement
UPDATE Position SET dx = 1;
-- error: unknown_name
UPDATE Position SET entity = #1;
-- error: invalid_statement
UPDATE Position SET x = sum(y);
-- error: invalid_statement
UPDATE Position SET x = 1 SET y = 2;
-- error: syntax
UPDATE Position WHERE x > 0;
-- error: syntax
