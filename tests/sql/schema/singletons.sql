CREATE SINGLETON Clock (dt FLOAT DEFAULT 0.5 CHECK (dt > 0), frame INT NOT NULL DEFAULT 0, note TEXT);
CREATE COMPONENT Position (x FLOAT);
SELECT * FROM Clock;
--> 0.5 | 0 | NULL
SELECT count(*) FROM {};
--> 0
SELECT Clock.dt * 4;
--> 2

INSERT INTO Position VALUES (Clock.dt), (2);
UPDATE Position SET x = x + Clock.dt WHERE x > Clock.dt;
SELECT entity, x FROM Position;
--> #1 | 0.5
--> #2 | 2.5

UPDATE Clock SET dt = (SELECT max(x) FROM Position), frame = frame + 1 RETURNING dt, frame;
--> 2.5 | 1
SELECT Clock.dt * 4;
--> 10
UPDATE Clock SET frame = 9 WHERE dt < 0;
-- changed: 0

BEGIN;
UPDATE Clock SET note = 'paused';
ROLLBACK;
SELECT Clock.note, Clock.frame;
--> NULL | 1

-- An alias hides a singleton.
SELECT Clock.dt FROM (SELECT 7 AS dt) Clock;
--> 7

UPDATE Clock SET dt = 0;
-- error: constraint
UPDATE Clock SET frame = NULL;
-- error: constraint
INSERT INTO Clock DEFAULT VALUES;
-- error: invalid_statement
DELETE FROM Clock;
-- error: invalid_statement
UPDATE Position ADD Clock;
-- error: invalid_statement
SELECT entity FROM Clock;
-- error: unknown_name
SELECT Clock.missing;
-- error: unknown_name

DROP SINGLETON Clock;
SELECT Clock.dt;
-- error: unknown_name
