CREATE COMPONENT Cell (b BOOL, i INT, l BIGINT, f FLOAT, d DOUBLE, t TEXT, e ENTITY);
INSERT INTO Cell VALUES
  (true, -2147483648, 9223372036854775807, 'NaN'::FLOAT, -0.0, '', #9v3),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (false, 7, 9007199254740993, 0.1, '-Infinity'::DOUBLE, 'longer than twelve bytes: é', #1),
  (true, 0, 0, 0, 0, 'gone', #1);
DELETE FROM Cell WHERE t = 'gone';
SAVE 'w.entable';
-- warnings: 0

-- Loading replaces schema and data.
DROP COMPONENT Cell;
CREATE COMPONENT Other AS SELECT 1 AS n;
LOAD 'w.entable';
-- warnings: 0
SELECT entity, * FROM Cell;
--> #1 | true | -2147483648 | 9223372036854775807 | NaN | -0 | '' | #9v3
--> #2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> #3 | false | 7 | 9007199254740993 | 0.1 | -Infinity | longer than twelve bytes: é | #1
SELECT * FROM Other;
-- error: unknown_name
INSERT INTO Cell (i) VALUES (1), (2) RETURNING entity;
--> #4v1
--> #5

-- A load that fails changes nothing.
-- file: not.entable
--| x,y
LOAD 'not.entable';
-- error: bad_file
-- message: cannot load 'not.entable': it is not a saved Entable world
-- at: 'not.entable'
LOAD 'absent.entable';
-- error: io
LOAD '.';
-- error: io
-- message: directory
SAVE 'absent/w.entable';
-- error: io
LOAD :path;
-- with: path = NULL
-- error: invalid_argument

-- In a transaction, SAVE writes what the transaction sees, and ROLLBACK undoes LOAD.
BEGIN;
DELETE FROM Cell WHERE i = 1;
SAVE :path;
-- with: path = 'inside.entable'
LOAD 'w.entable';
SELECT count(*) FROM Cell;
--> 3
ROLLBACK;
SELECT count(*) FROM Cell;
--> 5
LOAD 'inside.entable';
SELECT count(*) FROM Cell;
--> 4

-- The past is not saved, but how much of it to keep is.
SET history = 2;
TICK 3;
SNAPSHOT early;
CREATE VIEW Before AS SELECT i FROM Cell AS OF SNAPSHOT early;
SAVE 'past.entable';
-- warnings: 2
-- warning: snapshots are not saved: early
-- warning: the history is not saved: ticks 2 to 3

-- Loading keeps the snapshots of the open world, and forgets its ticks unless it is rolled back.
BEGIN;
LOAD 'w.entable';
ROLLBACK;
SELECT count(*) FROM Cell AS OF TICK 2;
--> 4
LOAD 'w.entable';
SELECT current_tick(), value FROM sys.settings WHERE name = 'history';
--> 0 | 0
SELECT count(*) FROM Cell AS OF TICK 2;
-- error: out_of_range
SELECT entity FROM Cell AS OF SNAPSHOT early EXCEPT SELECT entity FROM Cell;
--> #5
RESTORE early;
SELECT count(*), current_tick() FROM Cell;
--> 4 | 3
DROP SNAPSHOT early;
LOAD 'past.entable';
-- warning: view Before cannot be used as it is: in view Before: there is no snapshot named early
TICK;
SELECT tick FROM sys.snapshots;
--> 4
SNAPSHOT early;
SELECT count(*) FROM Before;
--> 4

-- A view of a file stays a view.
COPY (SELECT 1 AS n) TO 'numbers.csv';
CREATE VIEW Numbers AS SELECT n FROM 'numbers.csv';
SAVE 'w.entable';
COPY (SELECT 2 AS n) TO 'numbers.csv';
LOAD 'w.entable';
-- warnings: 0
SELECT n FROM Numbers;
--> 2

-- A small file cannot take more memory than the world may have.
CREATE COMPONENT Zero AS SELECT 0 AS n FROM range(60000);
SAVE 'zeros.entable';
LOAD 'w.entable';
SET memory_limit = '1MB';
LOAD 'zeros.entable';
-- error: out_of_memory
SET memory_limit = DEFAULT;
SELECT count(*) FROM Cell;
--> 4
