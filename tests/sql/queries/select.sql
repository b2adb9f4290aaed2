CREATE COMPONENT T (k INT, v INT, s TEXT);
INSERT INTO T VALUES (1, 30, 'b'), (2, NULL, 'a'), (3, 10, 'B'), (4, 30, NULL), (5, 20, 'a');

SELECT 1 AS one, 'two' two, NULL AS one;
-- columns: one, two, one
--> 1 | two | NULL
SELECT 1 WHERE false;
-- rows: 0
SELECT ALL v FROM T WHERE v = 30;
--> 30
--> 30
SELECT DISTINCT v FROM T;
--> 10
--> 20
--> 30
--> NULL
SELECT k FROM T WHERE NOT v = 30;
--> 3
--> 5
SELECT k FROM T WHERE v;
-- error: type_mismatch

-- NULL sorts above every value unless told otherwise.
SELECT k FROM T ORDER BY v, k DESC;
--> 3
--> 5
--> 4
--> 1
--> 2
SELECT v FROM T ORDER BY v DESC LIMIT 2;
--> NULL
--> 30
SELECT v FROM T ORDER BY v DESC NULLS LAST LIMIT 1;
--> 30
SELECT s FROM T ORDER BY 1 NULLS FIRST;
--> NULL
--> B
--> a
--> a
--> b

-- In ORDER BY a bare name is an output column first; in an expression it is an input.
SELECT -k AS k FROM T ORDER BY k LIMIT 1;
--> -5
SELECT -k AS k FROM T ORDER BY k + 0 LIMIT 1;
--> -1
SELECT -k AS k FROM T WHERE k = 2;
--> -2
SELECT k FROM T ORDER BY 2;
-- error: invalid_statement
SELECT DISTINCT v FROM T ORDER BY k;
-- error: invalid_statement

SELECT k FROM T ORDER BY k LIMIT 2 OFFSET 2;
--> 3
--> 4
SELECT k FROM T ORDER BY k OFFSET 4;
--> 5
SELECT k FROM T LIMIT 0;
-- rows: 0
SELECT k FROM T LIMIT 3;
-- rows: 3
SELECT k FROM T LIMIT NULL;
-- rows: 5
SELECT k FROM T LIMIT 9 OFFSET 5;
-- rows: 0
SELECT k FROM T ORDER BY k LIMIT 9223372036854775807 OFFSET 4;
--> 5
SELECT k FROM T ORDER BY k DESC LIMIT :n;
-- with: n = 1
--> 5
SELECT k FROM T LIMIT -1;
-- error: invalid_argument

-- A filter above a LIMIT stays above it.
SELECT k FROM (SELECT k FROM T ORDER BY k LIMIT 2) q WHERE k > 1;
--> 2

VALUES (1, 'a'), (2.5, NULL);
-- types: DOUBLE, TEXT
--> 1 | a
--> 2.5 | NULL
SELECT b FROM (VALUES (1, 2), (3, 4)) AS v(a, b) WHERE a = 3;
--> 4
VALUES (1), ('a');
-- error: type_mismatch

SELECT k FROM T WHERE;
-- error: syntax
-- at: ;
