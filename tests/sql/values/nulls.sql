CREATE TABLE Truth (v BOOL);
INSERT INTO Truth VALUES (true), (false), (NULL);
SELECT a.v, b.v, a.v AND b.v, a.v OR b.v, a.v = b.v, a.v IS DISTINCT FROM b.v FROM Truth a CROSS JOIN Truth b;
--> true | true | true | true | true | false
--> true | false | false | true | false | true
--> true | NULL | NULL | true | NULL | true
--> false | true | false | true | false | true
--> false | false | false | false | true | false
--> false | NULL | false | NULL | NULL | true
--> NULL | true | NULL | true | NULL | true
--> NULL | false | false | NULL | NULL | true
--> NULL | NULL | NULL | NULL | NULL | false
SELECT NOT v, v IS NULL, v IS NOT NULL, v IS TRUE, v IS NOT FALSE FROM Truth;
--> false | false | true | true | true
--> true | false | true | false | false
--> NULL | true | false | false | true

SELECT NULL + 1, -NULL, NULL || 'a', NULL = NULL, NULL LIKE '%', abs(NULL);
--> NULL | NULL | NULL | NULL | NULL | NULL
SELECT 1 IN (1, NULL), 2 IN (1, NULL), 2 NOT IN (1, NULL), NULL IN (1), 2 NOT IN (1, 3);
--> true | NULL | NULL | NULL | true
SELECT 2 BETWEEN 1 AND NULL, 0 BETWEEN 1 AND NULL, 0 NOT BETWEEN 1 AND NULL, 1 BETWEEN 1 AND 1;
--> NULL | false | true | true
SELECT coalesce(NULL, 2, 3), coalesce(NULL, NULL), nullif(1, 1), nullif(1, 2), nullif(1, NULL);
--> 2 | NULL | NULL | 1 | 1
SELECT least(3, NULL, 2), greatest(3, NULL, 2), least(NULL, NULL);
--> 2 | 3 | NULL
SELECT CASE WHEN NULL THEN 1 ELSE 2 END, CASE NULL WHEN NULL THEN 1 END, CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END;
--> 2 | NULL | b

-- A column takes its first NULL late, and loses it again.
CREATE TABLE N (n INT);
INSERT INTO N SELECT i FROM range(5000);
UPDATE N SET n = NULL WHERE n = 4500;
UPDATE N SET n = n + 1;
SELECT count(*), count(n), sum(n) FROM N;
--> 5000 | 4999 | 12497999
UPDATE N SET n = coalesce(n, 0);
SELECT count(n) FROM N;
--> 5000
