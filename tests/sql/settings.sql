SET seed = 42;
SET threads = 2;
SET result_cache = off;
SET OPTIMIZER = on;
SELECT name, value FROM sys.settings WHERE name IN ('seed', 'threads', 'result_cache', 'optimizer', 'timeout_ms');
--> seed | 42
--> threads | 2
--> result_cache | off
--> optimizer | on
--> timeout_ms | 0

SET treads = 2;
-- error: unknown_name
-- hint: threads
SET threads = -1;
-- error: invalid_argument
SET optimizer = sometimes;
-- error: invalid_argument
SET timeout_ms = -5;
-- error: invalid_argument

-- A statement that runs out of time changes nothing, and the world goes on.
CREATE COMPONENT N (n BIGINT);
INSERT INTO N VALUES (1);
SET timeout_ms = 150;
INSERT INTO N SELECT i FROM range(1000000000000000) WHERE i % 7 = i;
-- error: timeout
SET timeout_ms = 0;
SELECT n FROM N;
--> 1

-- So does one that would pass the memory limit, which counts long texts too.
SET memory_limit = '16 mb';
SELECT value FROM sys.settings WHERE name = 'memory_limit';
--> 16MB
SELECT i FROM range(1000000000000);
-- error: out_of_memory
-- message: memory_limit = 16MB
CREATE COMPONENT Essay AS SELECT repeat('ab', 500) || i AS words FROM range(100000);
-- error: out_of_memory
SELECT count(*) FROM range(1000000);
--> 1000000
SET memory_limit = 'lots';
-- error: invalid_argument
SET memory_limit = '1KB';
-- error: invalid_argument
SET memory_limit = DEFAULT;
