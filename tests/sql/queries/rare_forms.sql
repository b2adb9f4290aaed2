-- Spellings and plans that the other files do not reach.
CREATE COMPONENT A (id INT UNIQUE, n INT, t TEXT);
CREATE COMPONENT B (k INT, m INT);
CREATE SINGLETON Origin (x FLOAT DEFAULT 3, y FLOAT DEFAULT 4);
INSERT INTO A VALUES (1, 10, 'b'), (2, 20, 'a'), (3, NULL, 'c');
INSERT INTO B VALUES (1, 10), (2, 21), (4, NULL);

SELECT (1, 2) = (1, 2), (1, 2) <> (1, 3), (1, NULL) = (1, 2), (1, NULL) = (2, 2);
--> true | true | NULL | false
SELECT id FROM A WHERE (id, n) IN (SELECT k, m FROM B);
--> 1
SELECT id, (id, n) <> ANY (SELECT k, m FROM B WHERE k = 1) FROM A;
--> 1 | false
--> 2 | true
--> 3 | true
SELECT 5 < ALL (SELECT k FROM B), 1 <= ALL (SELECT k FROM B), 4 > ALL (SELECT k FROM B);
--> false | true | false
SELECT 2.0 IN (SELECT k FROM B), 2.5 IN (SELECT k FROM B);
--> true | false
SELECT ifnull(n, -1), substring(t FOR 1) FROM A WHERE id = 3;
--> -1 | c
SELECT string_agg(t, '' ORDER BY id DESC), string_agg(t, '-' ORDER BY id DESC) FROM A;
--> cab | c-a-b
SELECT Origin.*, distance(Origin, (0, 0));
--> 3 | 4 | 5
SELECT q.p, q.r FROM (A JOIN B ON id = k) q (p, r);
--> 1 | 10
--> 2 | 20

-- What every arm of an OR shares is a join condition.
SELECT id FROM A, B WHERE (id = k AND n = 10) OR (id = k AND m = 21);
--> 1
--> 2
SELECT id FROM A, B WHERE (id = k AND n = 10) OR id = k;
--> 1
--> 2
-- Only a test that fails on NULL may make an outer join an inner one.
SELECT id FROM A LEFT JOIN B ON id = k WHERE coalesce(m, k) IN (10, 21);
--> 1
--> 2
SELECT id FROM A LEFT JOIN B ON id = k WHERE coalesce(m, id) IN (3, 21);
--> 2
--> 3

UPDATE A SET n = m FROM B WHERE id = k RETURNING id, n, k + m;
--> 1 | 10 | 11
--> 2 | 21 | 23
SELECT i FROM range(3) ORDER BY i;
-- plan has: Range
-- rows: 3
SELECT count(*) FROM sys.components;
-- plan has: Read sys.components
--> 3

-- file: unnamed.csv
--| k,m,
--| 7,8,extra
COPY B FROM 'unnamed.csv';
-- changed: 1
-- warning: matches no field
-- file: wrapped.json
--| {"version": 2, "rows": [{"k": 9}]}
SELECT k FROM 'wrapped.json';
--> 9
-- warning: has its rows under 'rows'

-- One column's decimal comma makes thousands of another's points, but not in silence.
-- file: mixed_marks.csv
--| lat,ids
--| 48.123,"1,2"
--| 48.456,3
SELECT lat FROM 'mixed_marks.csv';
--> 48123
--> 48456
-- warning: it was read as thousands

-- Text too small for a FLOAT is 0, as a number is.
SELECT '1e-60'::FLOAT, 1e-60::FLOAT;
--> 0 | 0
SELECT '1e60'::FLOAT;
-- error: invalid_cast
