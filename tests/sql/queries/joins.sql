CREATE TABLE L (k INT, l TEXT);
CREATE TABLE R (k BIGINT, r TEXT);
CREATE TABLE Nothing (k INT);
INSERT INTO L VALUES (1, 'a'), (2, 'b'), (2, 'c'), (NULL, 'd');
INSERT INTO R VALUES (2, 'x'), (2, 'y'), (3, 'z'), (NULL, 'w');

SELECT l, r FROM L INNER JOIN R ON L.k = R.k;
--> b | x
--> b | y
--> c | x
--> c | y
SELECT * FROM L JOIN R USING (k) WHERE l = 'b' AND r = 'x';
-- columns: k, l, r
--> 2 | b | x
SELECT l, r FROM L LEFT OUTER JOIN R ON L.k = R.k AND r = 'x';
--> a | NULL
--> b | x
--> c | x
--> d | NULL
SELECT l, r FROM L LEFT JOIN R ON L.k = R.k WHERE r = 'x';
--> b | x
--> c | x

-- A condition on the kept side removes matches, not rows.
SELECT l, r FROM L LEFT JOIN R ON L.k < R.k AND l = 'b';
--> a | NULL
--> b | z
--> c | NULL
--> d | NULL
SELECT l, r FROM L RIGHT JOIN R ON L.k = R.k AND l = 'c';
--> c | x
--> c | y
--> NULL | z
--> NULL | w
SELECT k, l, r FROM L FULL JOIN R USING (k) WHERE k IS NULL OR k <> 2;
--> 1 | a | NULL
--> 3 | NULL | z
--> NULL | d | NULL
--> NULL | NULL | w
SELECT count(*), count(l), count(r) FROM L FULL JOIN R ON L.k + 2 <= R.k;
--> 7 | 4 | 4
SELECT count(*) FROM L FULL JOIN R ON false;
--> 8
SELECT count(*) FROM L CROSS JOIN R;
--> 16
SELECT l, r FROM L JOIN R ON L.k IS NOT DISTINCT FROM R.k WHERE l = 'd';
--> d | w
SELECT l, v FROM L JOIN (VALUES (1.0), (2.5)) q(v) ON k = v;
--> a | 1

SELECT (SELECT count(*) FROM L JOIN Nothing USING (k)), (SELECT count(*) FROM L LEFT JOIN Nothing USING (k)),
       (SELECT count(*) FROM Nothing RIGHT JOIN L USING (k)), (SELECT count(*) FROM Nothing FULL JOIN L USING (k));
--> 0 | 4 | 4 | 4

-- A constant from the missing side is NULL too.
SELECT l, one FROM L LEFT JOIN (SELECT k, 1 AS one FROM R WHERE r = 'x') q USING (k) WHERE l < 'c';
--> a | NULL
--> b | 1

-- Parentheses group joins.
SELECT L.l, R.r FROM L LEFT JOIN (R JOIN L m ON m.k = R.k AND m.l = 'b' AND R.r = 'y') ON L.k = R.k;
--> a | NULL
--> b | y
--> c | y
--> d | NULL

-- More matches than fit in one batch.
SELECT count(*), sum(a.i * b.i) FROM range(200) a JOIN range(200) b ON a.i % 2 = b.i % 2;
--> 20000 | 198010000

-- Batch after batch in which most keys are not found, and then most are.
SELECT count(*), sum(b.i) FROM range(40000) a JOIN range(9000) b
    ON CASE WHEN a.i < 30000 THEN a.i * 100 + 1 ELSE (a.i - 30000) * 7 END = b.i * 7;
--> 9090 | 40899870

SELECT k FROM L JOIN R ON L.k = R.k;
-- error: ambiguous_name
SELECT 1 FROM L JOIN R USING (l);
-- error: unknown_name
SELECT 1 FROM L JOIN R ON L.k = R.r;
-- error: type_mismatch
