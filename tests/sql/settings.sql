SELECT name FROM sys.settings
WHERE name IN ('seed', 'history', 'threads', 'result_cache', 'optimizer', 'memory_limit', 'timeout_ms', 'spatial_join');
-- rows: 8

SET seed = 42;
SET threads = 2;
SET result_cache = off;
SET OPTIMIZER = on;
SET spatial_join = nested_loop;
SELECT name, value FROM sys.settings WHERE name IN ('seed', 'threads', 'result_cache', 'optimizer', 'spatial_join');
--> seed | 42
--> threads | 2
--> result_cache | off
--> optimizer | on
--> spatial_join | nested_loop

SET treads = 2;
-- error: unknown_name
-- hint: threads
SET threads = -1;
-- error: invalid_argument
SET optimizer = sometimes;
-- error: invalid_argument
SET spatial_join = quadtree;
-- error: invalid_argument
SET memory_limit = 'plenty';
-- error: invalid_argument
SET timeout_ms = -5;
-- error: invalid_argument

-- A statement that meets a limit changes nothing, and the world goes on.
CREATE COMPONENT N (n BIGINT);
INSERT INTO N VALUES (1);
SET memory_limit = '8MB';
INSERT INTO N SELECT i FROM range(100000000);
-- error: out_of_memory
-- skip: tiny_pages, threads
SET memory_limit = '512MB';
SET timeout_ms = 150;
INSERT INTO N SELECT i FROM range(1000000000000000) WHERE i % 7 = i;
-- error: timeout
SET timeout_ms = 0;
SELECT n FROM N;
--> 1
