-- One entity for each subset of A, B and C.
CREATE COMPONENT A (a INT);
CREATE COMPONENT B (b INT);
CREATE COMPONENT C;
INSERT INTO A VALUES (1);
INSERT INTO B VALUES (20);
INSERT INTO {A, B} VALUES (3, 30);
INSERT INTO C DEFAULT VALUES;
INSERT INTO {A, C} VALUES (5);
INSERT INTO {B, C} VALUES (60);
INSERT INTO {A, B, C} VALUES (7, NULL);
INSERT INTO {} DEFAULT VALUES;

SELECT count(*) FROM {};
--> 8
SELECT (SELECT sum(a) FROM A), (SELECT sum(a) FROM {A});
--> 16 | 16
SELECT entity, * FROM {B, A};
-- columns: entity, b, a
--> #3 | 30 | 3
--> #7 | NULL | 7
SELECT entity, * FROM {A, NOT B};
-- columns: entity, a
--> #1 | 1
--> #5 | 5
SELECT entity FROM {NOT A, NOT B};
--> #4
--> #8
SELECT a, b, entity HAS B FROM {A, OPTIONAL B};
--> 1 | NULL | false
--> 3 | 30 | true
--> 5 | NULL | false
--> 7 | NULL | true
SELECT count(*), count(b), sum(b) FROM {OPTIONAL B};
--> 8 | 3 | 110

-- An entity that fits both sides of OR comes once.
SELECT entity, a, b FROM {A OR B};
--> #1 | 1 | NULL
--> #2 | NULL | 20
--> #3 | 3 | 30
--> #5 | 5 | NULL
--> #6 | NULL | 60
--> #7 | 7 | NULL
SELECT count(*) FROM {A OR B OR C};
--> 7
SELECT entity FROM {C, A OR B};
--> #5
--> #6
--> #7
SELECT entity FROM {A OR B, NOT C};
--> #1
--> #2
--> #3

SELECT entity FROM ONLY {A, B};
--> #3
-- skip: sparse
SELECT entity FROM ONLY {C};
--> #4
-- skip: sparse
SELECT entity FROM ONLY {};
--> #8
-- skip: sparse

-- HAS takes any entity value, and binds like IS.
SELECT #1 HAS A, #1 HAS B, #99 HAS A, #1v1 HAS A, NULL::ENTITY HAS A;
--> true | false | false | false | NULL
SELECT entity FROM A WHERE NOT entity HAS B AND entity HAS C;
--> #5
SELECT entity HAS C AS tagged, count(*), sum(a) FROM A GROUP BY 1;
--> false | 2 | 4
--> true | 2 | 12
SELECT 1 HAS A;
-- error: type_mismatch
SELECT #1 HAS Missing;
-- error: unknown_name

SELECT * FROM {NOT A OR B};
-- error: syntax
SELECT * FROM {A OR OPTIONAL B};
-- error: syntax
SELECT * FROM {A B};
-- error: syntax
-- at: B
SELECT * FROM {A(a = 1)};
-- error: invalid_statement
SELECT a FROM {B, NOT A};
-- error: unknown_name
