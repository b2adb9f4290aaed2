CREATE COMPONENT P (x FLOAT);
CREATE SYSTEM spawn AS INSERT INTO P VALUES (random());
TICK 2;
SNAPSHOT start;
TICK 2;
DELETE FROM P WHERE entity = #1;
DROP SYSTEM spawn;
CREATE COMPONENT Later;
SNAPSHOT later;
RESTORE START;
SELECT count(*), count(DISTINCT x), current_tick(), (SELECT count(*) FROM sys.systems) FROM P;
--> 2 | 2 | 2 | 1
SELECT * FROM Later;
-- error: unknown_name

-- Each RUN draws other numbers.
RUN spawn;
RUN spawn;
SELECT count(DISTINCT x) FROM P;
--> 4
RESTORE later;
SELECT name, tick, entities FROM sys.snapshots ORDER BY tick;
--> start | 2 | 2
--> later | 4 | 3
RESTORE strat;
-- error: unknown_name
-- hint: start
DROP SNAPSHOT later, missing;
-- error: unknown_name
DROP SNAPSHOT later;
DROP SNAPSHOT IF EXISTS later;

RESTORE start;
RESTORE TICK 1;
-- error: out_of_range
-- hint: SET history
SET history = 3;
TICK 2;
SNAPSHOT four;
TICK 2;
SELECT tick FROM sys.snapshots WHERE name IS NULL ORDER BY 1;
--> 4
--> 5
--> 6
RESTORE TICK 3;
-- error: out_of_range
-- hint: 4 to 6

-- A rollback covers snapshots and history.
BEGIN;
TICK 5;
DROP SNAPSHOT four;
ROLLBACK;

-- A kept tick is the moment at which the count was reached, and later ones go when it is restored.
INSERT INTO P VALUES (7);
RESTORE TICK 6;
SELECT count(*) FROM P;
--> 6
RESTORE TICK current_tick() - 1;
SELECT min(tick), max(tick) FROM sys.snapshots WHERE name IS NULL;
--> 4 | 5
RESTORE four;
SELECT min(tick), max(tick) FROM sys.snapshots WHERE name IS NULL;
--> 4 | 4
RESTORE start;
SELECT count(*) FROM sys.snapshots WHERE name IS NULL;
--> 0
RESTORE TICK NULL;
-- error: invalid_argument
SET history = -1;
-- error: invalid_argument
