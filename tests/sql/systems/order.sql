CREATE SINGLETON Trace (s TEXT DEFAULT '');
CREATE SYSTEM a AS UPDATE Trace SET s = s || 'a';
CREATE SYSTEM c AS UPDATE Trace SET s = s || 'c';
CREATE SYSTEM b BEFORE c AS UPDATE Trace SET s = s || 'b';
CREATE SYSTEM d AFTER a EVERY 2 TICKS AS UPDATE Trace SET s = s || 'd';
CREATE SYSTEM e WHEN Trace.s LIKE '%abc' AS BEGIN ATOMIC UPDATE Trace SET s = s || '!'; UPDATE Trace SET s = s || length(s); END;
TICK 3;
-- changed: 13
SELECT s, current_tick() FROM Trace;
--> adbcabc!8adbc | 3
SELECT name, position, enabled, every, condition, reads, writes, runs, "rows", time > 0 FROM sys.systems ORDER BY position;
--> a | 1 | true | 1 | NULL | {Trace} | {Trace} | 3 | 3 | true
--> d | 2 | true | 2 | NULL | {Trace} | {Trace} | 2 | 2 | true
--> b | 3 | true | 1 | NULL | {Trace} | {Trace} | 3 | 3 | true
--> c | 4 | true | 1 | NULL | {Trace} | {Trace} | 3 | 3 | true
--> e | 5 | true | 1 | Trace.s LIKE '%abc' | {Trace} | {Trace} | 1 | 2 | true

-- RUN heeds WHEN only, and counts no tick.
UPDATE Trace SET s = '';
ALTER SYSTEM d DISABLE;
RUN D;
RUN e;
TICK 0;
SELECT s, current_tick() FROM Trace;
--> d | 3

-- A system that is replaced keeps its place, unless it is given another.
CREATE OR REPLACE SYSTEM a AS UPDATE Trace SET s = s || 'A';
CREATE OR REPLACE SYSTEM b AFTER c AS UPDATE Trace SET s = s || 'B';
CREATE SYSTEM IF NOT EXISTS c AS SELECT 1;
DROP SYSTEM e;
TICK :n;
-- with: n = 2
SELECT s FROM Trace;
--> dAcBAcB
SELECT replace(sql, '||', 'and') FROM sys.schema WHERE name = 'd';
--> CREATE SYSTEM d EVERY 2 TICKS AS UPDATE Trace SET s = s and 'd'; ALTER SYSTEM d DISABLE

BEGIN;
DROP SYSTEM a, b;
ALTER SYSTEM d ENABLE;
TICK;
ROLLBACK;
SELECT name, enabled, current_tick() FROM sys.systems ORDER BY position;
--> a | true | 5
--> d | false | 5
--> c | true | 5
--> b | true | 5

CREATE SYSTEM a AS SELECT 1;
-- error: duplicate_name
CREATE SYSTEM z BEFORE nobody AS SELECT 1;
-- error: unknown_name
-- at: nobody
CREATE OR REPLACE SYSTEM a AFTER a AS SELECT 1;
-- error: invalid_statement
CREATE SYSTEM z AS TICK;
-- error: invalid_statement
CREATE SYSTEM z AS UPDATE Trace SET t = 1;
-- error: unknown_name
-- at: t = 1
CREATE SYSTEM z WHEN 1 + 1 AS SELECT 1;
-- error: type_mismatch
RUN Trace;
-- error: unknown_name
DROP SYSTEM z;
-- error: unknown_name
DROP SYSTEM IF EXISTS z;
TICK -1;
-- error: invalid_argument
TICK 1.5;
-- error: invalid_argument
