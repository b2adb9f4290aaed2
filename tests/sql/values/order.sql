-- NaN equals NaN and is above every number, and -0 equals 0, wherever values are compared.
CREATE COMPONENT V (id INT, f FLOAT, d DOUBLE);
INSERT INTO V (id, d) VALUES (1, 'NaN'::DOUBLE), (2, 1), (3, -0.0), (4, 'Infinity'::DOUBLE), (5, 0.0),
  (6, -('NaN'::DOUBLE)), (7, '-Infinity'::DOUBLE);
UPDATE V SET f = d;

SELECT string_agg(id::TEXT, '') FROM (SELECT id FROM V ORDER BY d, id) q;
--> 7352416
SELECT string_agg(id::TEXT, '') FROM (SELECT id FROM V ORDER BY f DESC, id LIMIT 6) q;
--> 164235
SELECT count(*) FILTER (WHERE d = d), count(*) FILTER (WHERE f > 1), count(*) FILTER (WHERE f < 0),
       count(*) FILTER (WHERE d = 0), count(*) FILTER (WHERE d IN (0.0, 'NaN'::DOUBLE, 9.0)) FROM V;
--> 7 | 3 | 1 | 2 | 4
SELECT min(f), max(f), min(d), max(d), arg_max(id, d), count(DISTINCT f), count(DISTINCT d) FROM V;
--> -Infinity | NaN | -Infinity | NaN | 1 | 5 | 5
SELECT least(d, 5.0), greatest(d, 5.0) FROM V WHERE id = 1;
--> 5 | NaN
SELECT min(id), max(id) FROM V GROUP BY d HAVING count(*) > 1;
--> 1 | 6
--> 3 | 5
SELECT a.id, b.id FROM V a JOIN V b ON a.f = b.f AND a.id < b.id;
--> 1 | 6
--> 3 | 5
SELECT count(*) FROM (SELECT d FROM V INTERSECT SELECT -d FROM V) q;
--> 4

CREATE INDEX by_d ON V (d);
SELECT id FROM V WHERE d > 1;
--> 1
--> 4
--> 6
SELECT id FROM V WHERE d = 'NaN'::DOUBLE OR d = 0;
--> 1
--> 3
--> 5
--> 6
CREATE COMPONENT One (d DOUBLE UNIQUE);
INSERT INTO One VALUES (0.0), (-0.0);
-- error: constraint
INSERT INTO One SELECT d FROM V WHERE id IN (1, 6);
-- error: constraint

SELECT false < true, 'B' < 'a', 'a' < 'ab', 'z' < 'é', '' < 'a', #2 < #10, #2v1 < #3, #2 < #2v1;
--> true | true | true | true | true | true | true | true
