-- UPDATE ... LET.
CREATE COMPONENT Body (pos VEC2, v VEC2, k INT, a DOUBLE, b DOUBLE);
INSERT INTO Body SELECT (i, 0), (3, 4), i, 0, 0 FROM range(50);

UPDATE Body LET speed = length(v), heading = v / speed, far = k > 47 SET v = heading, a = speed WHERE far
RETURNING k, speed, v.x, heading.y;
--> 48 | 5 | 0.6 | 0.8
--> 49 | 5 | 0.6 | 0.8

-- A term is evaluated once, for all the clauses.
UPDATE Body LET r = random_uniform(), twice = 2 * r SET a = r, b = twice;
SELECT bool_and(b = 2 * a), count(DISTINCT a) FROM Body;
--> true | 50
UPDATE Body LET r = random_uniform() SET a = r, b = -1 WHERE r < 0.5;
SELECT bool_and(a < 0.5), count(*) BETWEEN 10 AND 40 FROM Body WHERE b = -1;
--> true | true
UPDATE Body LET r = random_uniform(2, 3) SET a = r ORDER BY r LIMIT 1 RETURNING a = r, a < 2.3;
--> true | true

-- It is not evaluated for rows that do not need it, and a field wins over it.
UPDATE Body LET only = (SELECT o.k FROM Body o WHERE o.k < Body.k), k = 1000 SET a = only, b = k WHERE k = 1 RETURNING a, b;
--> 0 | 1

-- With FROM, a term is of the entity, of the joined row, or of the entity's matches together.
UPDATE Body p
LET own = random_uniform(), each = random_uniform() + 0 * q.k, gap = q.k - p.k, total = sum(gap) + own * 0
SET a = count(DISTINCT own) * 100 + count(DISTINCT each), b = total
FROM Body q WHERE gap BETWEEN 1 AND 3 AND own >= 0 HAVING total > 1;
-- changed: 48
SELECT a, b, count(*) FROM Body WHERE k < 48 GROUP BY ALL ORDER BY a;
--> 102 | 3 | 1
--> 103 | 6 | 47
UPDATE Body p LET step = random_int(1, 1) SET a = q.k + step FROM Body q JOIN range(1) r ON q.k = r.i + step;
-- error: unknown_name
UPDATE Body p LET step = random_int(1, 1) SET a = q.k + r.n FROM Body q JOIN LATERAL (SELECT step AS n) r ON q.k = r.n WHERE p.k = 0 RETURNING p.a;
--> 2
UPDATE Body p LET step = q.k + random() SET a = n FROM Body q, LATERAL (SELECT step AS n);
-- error: invalid_statement

UPDATE Body p LET total = sum(q.k) SET a = 1 FROM Body q WHERE total > 1;
-- error: invalid_statement
UPDATE Body LET x1 = x2, x2 = 1 SET a = x1;
-- error: unknown_name
UPDATE Body LET z = 1, z = 2 SET a = z;
-- error: duplicate_name
UPDATE Body LET unused = nothing SET a = 1;
-- error: unknown_name
