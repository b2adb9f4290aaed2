CREATE COMPONENT A (n INT CHECK (n < 100));
CREATE COMPONENT Tag;
INSERT INTO A VALUES (1), (2);

BEGIN;
UPDATE A SET n = n * 10 ADD Tag;
DELETE FROM {A} WHERE n = 10;
INSERT INTO A VALUES (3), (4);
SELECT sum(n) FROM A;
--> 27
ROLLBACK;
SELECT entity, n FROM {A, NOT Tag};
--> #1 | 1
--> #2 | 2

-- A failed statement undoes only itself.
BEGIN;
INSERT INTO A VALUES (3) RETURNING entity;
--> #3
UPDATE A SET n = n * 40;
-- error: constraint
INSERT INTO A VALUES (4);
COMMIT;
SELECT sum(n) FROM A;
--> 10

BEGIN;
UPDATE A SET n = 5;
SAVEPOINT outer_one;
UPDATE A SET n = 6;
SAVEPOINT inner_one;
UPDATE A SET n = 7;
ROLLBACK TO outer_one;
SELECT max(n) FROM A;
--> 5
ROLLBACK TO inner_one;
-- error: transaction

-- A savepoint survives being rolled back to, and a later one of its name hides it until released.
UPDATE A SET n = 8;
SAVEPOINT outer_one;
UPDATE A SET n = 9;
ROLLBACK TO SAVEPOINT outer_one;
RELEASE outer_one;
SELECT max(n) FROM A;
--> 8
ROLLBACK TO outer_one;
BEGIN;
-- warning: open already
COMMIT;
SELECT max(n) FROM A;
--> 5

-- The schema rolls back too.
BEGIN;
CREATE COMPONENT B (m INT);
UPDATE A ADD B(m = n);
CREATE INDEX by_n ON A (n);
CREATE VIEW V AS SELECT 1 AS one;
ALTER COMPONENT A ADD COLUMN extra TEXT;
ALTER COMPONENT A SET STORAGE SPARSE;
SELECT count(*) FROM B;
--> 4
DROP COMPONENT Tag;
DROP COMPONENT A;
ROLLBACK;
SELECT * FROM {A, NOT Tag};
-- columns: n
-- rows: 4
SELECT count(*) FROM B;
-- error: unknown_name
SELECT * FROM V;
-- error: unknown_name
DROP INDEX by_n;
-- error: unknown_name
CREATE COMPONENT B (label TEXT);
SELECT count(*) FROM B;
--> 0

COMMIT;
-- warning: no transaction
ROLLBACK;
-- warning: nothing was undone
SAVEPOINT s;
-- error: transaction

-- A failure on the last of many pages leaves the first as they were.
CREATE COMPONENT Many (v INT);
INSERT INTO Many SELECT i FROM range(9000);
UPDATE Many SET v = v + 2147474649;
-- error: out_of_range
