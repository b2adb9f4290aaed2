SELECT CAST('12' AS INT), '-1.5'::DOUBLE, ' 7 '::BIGINT, 'true'::BOOL, '#12v3'::ENTITY, 1::FLOAT;
-- types: INT, DOUBLE, BIGINT, BOOL, ENTITY, FLOAT
--> 12 | -1.5 | 7 | true | #12v3 | 1
SELECT 12::TEXT, 0.1::FLOAT::TEXT, 2.0::TEXT, true::TEXT, #12v3::TEXT, #12::TEXT, NULL::TEXT;
--> 12 | 0.1 | 2 | true | #12v3 | #12 | NULL
SELECT 2.5::INT, 3.5::INT, true::INT, 0::BOOL, '9007199254740993'::BIGINT;
--> 2 | 4 | 1 | false | 9007199254740993
SELECT bool_and((i / 7.0)::TEXT::DOUBLE = i / 7.0), bool_and((i / 7.0)::FLOAT::TEXT::FLOAT = (i / 7.0)::FLOAT)
FROM range(500);
--> true | true

SELECT '12abc'::INT;
-- error: invalid_cast
-- message: 12abc
SELECT ''::DOUBLE;
-- error: invalid_cast
SELECT 'maybe'::BOOL;
-- error: invalid_cast
SELECT '12'::ENTITY;
-- error: invalid_cast
SELECT 3000000000::INT;
-- error: out_of_range

-- Types are checked before anything runs, even with no rows.
CREATE TABLE T (n INT, s TEXT, e ENTITY);
SELECT n + s FROM T;
-- error: type_mismatch
SELECT n FROM T WHERE n = '1';
-- error: type_mismatch
SELECT n FROM T WHERE s IN (1, 2);
-- error: type_mismatch
SELECT n FROM T WHERE e = 1;
-- error: type_mismatch
SELECT e + 1 FROM T;
-- error: type_mismatch
SELECT n AND true FROM T;
-- error: type_mismatch
SELECT CASE WHEN n > 0 THEN n ELSE s END FROM T;
-- error: type_mismatch
UPDATE T SET n = s;
-- error: type_mismatch
INSERT INTO T (n) VALUES ('1');
-- error: type_mismatch

-- A parameter may give an entity as text.
INSERT INTO T (e) VALUES (:e) RETURNING e;
-- with: e = '#12v3'
--> #12v3
