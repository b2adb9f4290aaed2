SELECT * FROM range(3);
-- columns: i
-- types: BIGINT
--> 0
--> 1
--> 2
SELECT i FROM range(-1, 1);
--> -1
--> 0
SELECT i FROM range(10, 0, -4);
--> 10
--> 6
--> 2
SELECT (SELECT count(*) FROM range(0)), (SELECT count(*) FROM range(-3)),
       (SELECT count(*) FROM range(1, 5, -1)), (SELECT count(*) FROM range(NULL));
--> 0 | 0 | 0 | 0
SELECT count(*), sum(i), max(i) FROM range(10000);
--> 10000 | 49995000 | 9999
SELECT i FROM range(9223372036854775805, 9223372036854775807, 5);
--> 9223372036854775805
SELECT count(*) FROM range(-9223372036854775808, 9223372036854775807, 9223372036854775807);
--> 3
SELECT i FROM range(9223372036854775807) LIMIT 2;
--> 0
--> 1

-- Bounds may read earlier items.
SELECT a.i, b.i FROM range(3) a, range(a.i) b;
--> 1 | 0
--> 2 | 0
--> 2 | 1

SELECT i FROM range(0, 5, 0);
-- error: invalid_argument
SELECT i FROM range('5');
-- error: type_mismatch
