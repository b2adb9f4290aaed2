-- A tuple IN a subquery, where NULL and false differ.
CREATE COMPONENT P (a INT, b INT);
INSERT INTO P VALUES (1, 1), (1, 2), (2, 5), (3, 3), (NULL, 1), (NULL, 9), (4, NULL), (NULL, NULL);
CREATE COMPONENT Q (c BIGINT, d INT);
SELECT count(*) FROM P WHERE (a, b) NOT IN (SELECT c, d FROM Q);
--> 8
INSERT INTO Q VALUES (1, 1), (1, 1), (2, NULL);
SELECT a, b, (a, b) IN (SELECT c, d FROM Q), (a, b) NOT IN (SELECT c, d FROM Q) FROM P;
--> 1 | 1 | true | false
--> 1 | 2 | false | true
--> 2 | 5 | NULL | NULL
--> 3 | 3 | false | true
--> NULL | 1 | NULL | NULL
--> NULL | 9 | NULL | NULL
--> 4 | NULL | false | true
--> NULL | NULL | NULL | NULL
SELECT a, b, (a, b) IN (SELECT c, d FROM Q WHERE c = a) FROM P;
--> 1 | 1 | true
--> 1 | 2 | false
--> 2 | 5 | NULL
--> 3 | 3 | false
--> NULL | 1 | false
--> NULL | 9 | false
--> 4 | NULL | false
--> NULL | NULL | false
SELECT (1, NULL) IN (SELECT 1, NULL), (1, 2) IN (SELECT 1.0, 2), (2, NULL) IN (SELECT 1, NULL);
--> NULL | true | false
SELECT a FROM P GROUP BY a HAVING (a, count(*)) NOT IN (SELECT 1, 2);
--> 2
--> 3
--> 4
--> NULL

-- A nested loop would compare 1,600,000,000 pairs.
SELECT count(*) FROM range(40000) r WHERE (r.i, r.i % 4) NOT IN (SELECT i, 0 FROM range(40000) UNION ALL SELECT NULL, 1);
-- skip: no_optimizer
--> 20000
