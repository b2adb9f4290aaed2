CREATE TABLE Edge (a INT, b INT);
INSERT INTO Edge VALUES (1, 2), (2, 3), (3, 1), (3, 4), (7, 8);

WITH low AS (SELECT * FROM Edge WHERE a < 3), ends(n) AS (SELECT b FROM low) SELECT sum(n) FROM ends;
--> 5
WITH e AS (SELECT * FROM Edge) SELECT x.a, y.b FROM e x JOIN e y ON x.b = y.a WHERE x.a = 2;
--> 2 | 1
--> 2 | 4

-- An item hides a component, but not from its own definition.
WITH Edge AS (SELECT a * 10 AS a FROM Edge) SELECT max(a) FROM Edge;
--> 70
WITH q AS (SELECT 1 AS n) SELECT n, (WITH q AS (SELECT 2 AS n) SELECT n FROM q) FROM q;
--> 1 | 2
SELECT a, (WITH out AS (SELECT b FROM Edge i WHERE i.a = o.a) SELECT count(*) FROM out) FROM Edge o WHERE b IN (2, 4);
--> 1 | 1
--> 3 | 2

-- An item is evaluated once, however often it is read.
WITH r AS (SELECT i, random() AS draw FROM range(20)) SELECT count(*) FROM r x JOIN r y USING (i, draw);
--> 20

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT count(*), sum(i) FROM n;
--> 5000 | 12502500
WITH RECURSIVE fib(i, a, b) AS (SELECT 0, 0, 1 UNION ALL SELECT i + 1, b, a + b FROM fib WHERE i < 50)
SELECT max(a) FROM fib;
--> 12586269025

-- UNION ends on a cycle, and LIMIT ends what would never end.
WITH RECURSIVE reach(n) AS (SELECT 1 UNION SELECT b FROM Edge JOIN reach ON a = n) SELECT n FROM reach;
--> 1
--> 2
--> 3
--> 4
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT 2;
--> 1
--> 2

-- Under RECURSIVE an item may read a later one, which also hides a table of its name.
WITH RECURSIVE a AS (SELECT n * 2 AS m FROM b), b(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM b WHERE n < 3)
SELECT m, (SELECT count(*) FROM b) FROM a;
--> 2 | 3
--> 4 | 3
--> 6 | 3
WITH RECURSIVE walk(n) AS (SELECT 0 UNION ALL SELECT n + hop FROM walk, Edge WHERE n < 10), Edge AS (SELECT 5 AS hop)
SELECT max(n) FROM walk;
--> 10
WITH RECURSIVE x AS (WITH y AS (SELECT 1 AS n) SELECT z.n + y.n AS n FROM z, y), y AS (SELECT 10 AS n), z AS (SELECT n FROM y)
SELECT n FROM x;
--> 11
CREATE COMPONENT Made (n INT);
WITH RECURSIVE second AS (INSERT INTO Made SELECT n + 1 FROM first RETURNING n), first AS (INSERT INTO Made VALUES (1) RETURNING n)
SELECT n FROM second;
--> 2
WITH x AS (SELECT * FROM y), y AS (SELECT 1) SELECT * FROM x;
-- error: unknown_name
WITH RECURSIVE x(n) AS (SELECT 1 UNION ALL SELECT n FROM y), y AS (SELECT n FROM x) SELECT * FROM x;
-- error: invalid_statement
-- message: x and y read each other

WITH q AS (SELECT 1), q AS (SELECT 2) SELECT * FROM q;
-- error: duplicate_name
WITH q AS (SELECT * FROM q) SELECT * FROM q;
-- error: unknown_name
WITH RECURSIVE q(n) AS (SELECT n FROM q) SELECT * FROM q;
-- error: invalid_statement
