-- What models of agents use: distributions, rings, picking a few, and running until something holds.
SET seed = 7;

-- Each bound is about five standard errors.
SELECT abs(avg(x) - 3) < 0.05, abs(stddev(x) - 2) < 0.04, abs(avg(((x - 3) / 2) ^ 4) - 3) < 0.25,
  abs(count_if(x > 7) - 910) < 150, abs(count_if(x < -3) - 54) < 37
FROM (SELECT random_normal(3, 2) AS x FROM range(40000));
--> true | true | true | true | true
SELECT abs(avg(x) - 2) < 0.05, abs(stddev(x) - 2) < 0.08, min(x) >= 0, abs(count_if(x > 10) - 270) < 82
FROM (SELECT random_exponential(2) AS x FROM range(40000));
--> true | true | true | true
SELECT mean, abs(avg(k) - mean) < 5 * sqrt(mean / 20000), abs(variance(k) / mean - 1) < 0.08,
  abs(count_if(k > mean + 2 * sqrt(mean)) / 20000.0 - tail) < 0.008
FROM (SELECT mean, tail, random_poisson(mean) AS k
  FROM (VALUES (0.5, 0.0902), (9, 0.0220), (10, 0.0270), (100, 0.0227), (1e9, 0.0228)) v(mean, tail), range(20000))
GROUP BY mean, tail;
--> 0.5 | true | true | true
--> 9 | true | true | true
--> 10 | true | true | true
--> 100 | true | true | true
--> 1000000000 | true | true | true
SELECT abs(count_if(chance(0.25)) - 10000) < 440, count_if(chance(0)), count_if(chance(1)) FROM range(40000);
--> true | 0 | 40000
SELECT random_normal(5, 0), random_exponential(0), random_poisson(0), chance(NULL);
--> 5 | 0 | 0 | NULL
SELECT random_normal(0, -1);
-- error: invalid_argument
SELECT random_poisson('NaN'::DOUBLE);
-- error: invalid_argument

SELECT wrap(-1, 10), wrap(10, 10), wrap(23, 10), wrap(7, -5, 5), wrap(-0.5, 10), wrap(3, 0), wrap(NULL, 3);
--> 9 | 0 | 3 | -3 | 9.5 | NULL | NULL
SELECT wrap(-1e-30, 10), wrap((-1e-10)::FLOAT, 10), wrap(0.1, -1000, 1000), wrap('NaN'::DOUBLE, 1);
--> 0 | 0 | 0.1 | NaN
SELECT wrap((-1, 12), 10), wrap((-1, 12), (4, 5));
--> 9 | 2 | 3 | 2
SELECT bool_and(y >= -0.3 AND y < 0.7) FROM (SELECT wrap(random_normal(0, 5), -0.3, 0.7) AS y FROM range(5000));
--> true

SELECT wrap(-9223372036854775808, -1, 9223372036854775807), wrap(9223372036854775807, -9223372036854775808, 0);
--> 0 | -1
SELECT distance((1, 1), (9, 1), 10), distance((0, 0, 0), (13, -4, 50), (10, 100, 50)), distance((0, 0), (1, 1), 0);
--> 2 | 5 | NULL
SELECT abs(count_if(k = 1) - 10000) < 410, min(k), max(k), abs(avg(u) - 3) < 0.02, abs(count_if(u > 3.98) - 300) < 87
FROM (SELECT random_int(-1, 1) AS k, random_uniform(2, 4) AS u FROM range(30000));
--> true | -1 | 1 | true | true

CREATE COMPONENT Person (age INT);
CREATE COMPONENT Sick;
INSERT INTO Person SELECT i FROM range(20);
UPDATE Person ADD Sick ORDER BY random() LIMIT 5;
-- changed: 5
UPDATE Person SET age = age + 100 WHERE age < 10 ORDER BY age DESC LIMIT 2 RETURNING age;
--> 109
--> 108
UPDATE Person p SET age = -count(*) FROM Person o WHERE o.age > p.age ORDER BY count(*) LIMIT 1 RETURNING p.age;
--> -1
DELETE FROM {Person} p USING range(3) WHERE age >= 0 ORDER BY age LIMIT 2 RETURNING age;
--> 0
--> 1
DELETE FROM {Person} LIMIT 0;
-- changed: 0
DELETE FROM {Person} ORDER BY age;
-- error: syntax

CREATE SYSTEM Eldest AS DELETE FROM {Person} ORDER BY age DESC LIMIT 4;
TICK UNTIL NOT EXISTS (SELECT 1 FROM Person) LIMIT 2;
--> 2
TICK UNTIL (SELECT count(*) FROM Person) = 0;
--> 3
TICK UNTIL true;
--> 0
SELECT current_tick();
--> 5
