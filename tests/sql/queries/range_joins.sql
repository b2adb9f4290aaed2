-- Enough rows for joins to sort or hash their inputs in every mode.
CREATE TABLE t AS SELECT i AS k, i % 2 AS team, i * 0.5::DOUBLE AS f, 'n' || (1000 + i) AS s FROM range(100);
INSERT INTO t VALUES (NULL, 0, 'NaN'::DOUBLE, NULL), (NULL, 1, 'Infinity'::DOUBLE, NULL), (NULL, NULL, NULL, NULL);

SELECT count(*) FROM t a JOIN t b ON b.k BETWEEN a.k AND a.k + 2;
--> 297
SELECT 1 FROM t a JOIN t b ON b.k BETWEEN a.k AND a.k + 2 LIMIT 0;
-- plan has: Range join
-- skip: no_optimizer
SELECT count(*), count(b.k) FROM t a LEFT JOIN t b ON b.s > a.s AND b.team = a.team;
--> 2455 | 2450
-- NaN is above every number.
SELECT a.f, (SELECT min(b.f) FROM t b WHERE b.f > a.f) FROM t a WHERE a.k IS NULL OR a.k = 99;
--> 49.5 | Infinity
--> Infinity | NaN
--> NaN | NULL
--> NULL | NULL
SELECT sum((SELECT b.k FROM t b WHERE b.k < a.k ORDER BY b.k DESC LIMIT 1)) FROM t a;
--> 4851
SELECT count(*) FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE b.team = a.team AND b.k > a.k);
--> 5

-- A bound fails only where the written condition reaches it.
SELECT count(*) FROM t a JOIN t b ON a.k < 2 AND b.k >= a.k * 9223372036854775807 AND b.k <= 99;
--> 100
SELECT count(*) FROM t a JOIN t b ON b.k >= a.k * 9223372036854775807 AND b.k <= 99;
-- error: out_of_range

-- A pair that both arms allow comes once.
SELECT count(*) FROM t a JOIN t b ON b.k = a.k OR b.f = a.f OR b.k = a.k + 1;
--> 201
SELECT count(*) FROM t a FULL JOIN t b ON b.k = a.k + 90 OR b.k = a.k - 95;
--> 191

-- A lateral SELECT without FROM computes and filters.
SELECT sum(g) FROM t, LATERAL (SELECT k * 2 AS h WHERE k < 3) l, LATERAL (SELECT h + 1 AS g) m;
--> 9
SELECT count(*), count(h) FROM t LEFT JOIN LATERAL (SELECT k AS h WHERE k < 3) l ON true;
--> 103 | 3

-- Lookups that are given up, joined or cut short.
CREATE INDEX by_team ON t (team);
CREATE INDEX by_k ON t (k);
INSERT INTO t (k, team) SELECT 100 + i, 0 FROM range(300);
SELECT count(*) FROM t WHERE team = 0;
--> 351
SELECT k FROM t WHERE team = 0 AND k BETWEEN 5 AND 9;
--> 6
--> 8
SELECT count(*) FROM t WHERE team = 1 OR k BETWEEN 0 AND 9;
--> 56
SELECT count(*), count(DISTINCT k) FROM (SELECT k FROM t WHERE team = 0 OR k IN (1, 2) LIMIT 1000) few;
--> 352 | 351
UPDATE t SET team = 1 - team WHERE team = 0;
-- changed: 351
SELECT count(*) FROM t WHERE team = 1;
--> 402
