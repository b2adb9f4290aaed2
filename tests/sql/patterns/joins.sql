-- Each pattern beside the join that it stands for.
CREATE COMPONENT A (a INT);
CREATE COMPONENT B (b INT);
INSERT INTO A VALUES (1);
INSERT INTO {A, B} VALUES (2, 20), (3, 30);
INSERT INTO B VALUES (40);

SELECT entity, a, b FROM A JOIN B USING (entity);
-- warnings: 0
--> #2 | 2 | 20
--> #3 | 3 | 30
SELECT p.entity, a, b FROM A p JOIN B q ON p.entity = q.entity WHERE b > 20;
--> #3 | 3 | 30
SELECT a, b FROM A, B WHERE A.entity = B.entity;
-- warnings: 0
--> 2 | 20
--> 3 | 30
SELECT * FROM A JOIN B USING (entity) WHERE a = 2;
-- columns: a, b

SELECT A.entity, B.entity, b FROM A LEFT JOIN B USING (entity);
--> #1 | NULL | NULL
--> #2 | #2 | 20
--> #3 | #3 | 30
SELECT a, b FROM A LEFT JOIN B ON A.entity = B.entity AND b > 20;
--> 1 | NULL
--> 2 | NULL
--> 3 | 30
SELECT a FROM A LEFT JOIN B ON A.entity = B.entity WHERE B.entity IS NULL;
--> 1
SELECT a FROM A WHERE NOT EXISTS (SELECT 1 FROM B WHERE B.entity = A.entity);
--> 1
SELECT a FROM A WHERE NOT EXISTS (SELECT 1 FROM B WHERE B.entity = A.entity AND b = 30);
--> 1
--> 2
SELECT a FROM A WHERE entity IN (SELECT entity FROM B);
--> 2
--> 3
SELECT entity, a, b FROM A FULL JOIN B USING (entity);
--> #1 | 1 | NULL
--> #2 | 2 | 20
--> #3 | 3 | 30
--> #4 | NULL | 40

-- The right side of a left join is there whole or not at all.
SELECT p.a, q.a, q.b FROM A p LEFT JOIN {A, B} q USING (entity);
--> 1 | NULL | NULL
--> 2 | 2 | 20
--> 3 | 3 | 30
SELECT p.a, q.a FROM A p LEFT JOIN {A, NOT B} q USING (entity);
--> 1 | 1
--> 2 | NULL
--> 3 | NULL
SELECT count(*) FROM B JOIN {A, NOT B} q USING (entity);
--> 0

-- A comma outside braces is a cross product.
SELECT count(*) FROM A, B;
-- warning: {A, B}
--> 9
SELECT count(*) FROM A CROSS JOIN B;
-- warnings: 0
--> 9
SELECT count(*) FROM A, B WHERE a * 10 < b;
-- warnings: 0
--> 6

SELECT a FROM {A, B};
-- plan has: {A, B}
SELECT a FROM A JOIN B USING (entity);
-- plan has: {A, B}
-- plan has: folded into this pattern
-- skip: no_optimizer
SELECT p.a FROM A p JOIN B q ON p.entity = q.entity;
-- plan has: {A, B}
-- skip: no_optimizer
SELECT a FROM A WHERE NOT EXISTS (SELECT 1 FROM B WHERE B.entity = A.entity);
-- plan has: {A, NOT B}
-- skip: no_optimizer
SELECT a, b FROM A LEFT JOIN B USING (entity);
-- plan has: {A, OPTIONAL B}
-- skip: no_optimizer
