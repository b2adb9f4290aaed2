-- A value that is bound for an integer field takes integers and FLOATs together in DOUBLE.
CREATE COMPONENT Clock (ms BIGINT, score INT, dt FLOAT);
INSERT INTO Clock VALUES (1700000000123, 20000001, 16);
CREATE SYSTEM advance AS UPDATE Clock SET ms = ms + dt, score = score + floor(random());
TICK 1000;
SELECT ms, score FROM Clock;
--> 1700000016123 | 20000001
UPDATE Clock SET ms = floor((ms + dt) * 0.001) * 1000 RETURNING ms;
--> 1700000016000
UPDATE Clock SET ms = CASE WHEN dt * 1 = 16.0000001 THEN greatest(ms, dt) + 1 ELSE dt END RETURNING ms;
--> 1700000016001
UPDATE Clock SET ms = CASE dt + 1 WHEN 17 THEN coalesce(ms, dt) + :step END RETURNING ms;
-- with: step = 1
--> 1700000016002
UPDATE Clock SET ms = (SELECT ms + dt FROM Clock), score = 16777216 + dt / 16 RETURNING ms, score;
--> 1700000016018 | 16777217
CREATE COMPONENT Log (at BIGINT, rough FLOAT);
INSERT INTO Log SELECT ms + dt, ms + dt FROM Clock ORDER BY dt LIMIT 1 RETURNING at, rough;
--> 1700000016034 | 1.7e+12
INSERT INTO Log (at) SELECT max(ms) + min(dt) FROM Clock GROUP BY floor(dt * 2) RETURNING at;
--> 1700000016034
INSERT INTO Log (at) SELECT DISTINCT ms + dt FROM Clock UNION SELECT dt FROM Clock UNION ALL SELECT 5 RETURNING at;
--> 1700000016034
--> 16
--> 5
-- A cast means what it says, and elsewhere FLOAT stays FLOAT.
UPDATE Clock SET score = score::FLOAT + dt RETURNING score;
--> 16777232
SELECT ms + dt, dt * 16777216, dt * (5000 * 3000) FROM Clock;
-- types: FLOAT, FLOAT, FLOAT

-- An integer literal beyond 2^24 does not become a FLOAT.
SELECT dt + 16777217, dt - 86400 * 365, coalesce(NULL::FLOAT, -16777217) FROM Clock;
-- types: DOUBLE, DOUBLE, DOUBLE
--> 16777233 | -31535984 | -16777217
SELECT count(DISTINCT 1700000000 + floor(random() * 60)) FROM range(5000);
-- warnings: 0
--> 60

-- Integers and floats compare exactly.
CREATE COMPONENT N (f FLOAT, d DOUBLE, n INT, big BIGINT);
INSERT INTO N VALUES (16777216, 9007199254740992, 16777217, 9007199254740993), (0.5, 0.5, NULL, NULL);
CREATE INDEX by_f ON N (f);
SELECT f = 16777217, f < 16777217, f = n, f IN (0.1, 16777217), d = big, d < big, d IS DISTINCT FROM big FROM N WHERE f > 1;
--> false | true | false | false | false | true | true
SELECT 9007199254740993 = 9007199254740992.0, 9223372036854775807 < 9223372036854775808.0,
       9223372036854775807 < 0.0 / 0, 9007199254740993 IN (9007199254740993, 1e16), NULL::BIGINT = 1e16;
--> false | true | true | true | NULL
SELECT count(*) FROM N WHERE f = :n;
-- with: n = 16777217
--> 0
SELECT count(*) FROM N WHERE f = :n;
-- with: n = 16777216
--> 1
SELECT nullif(n, f), nullif(big, d), nullif(d, big), 3 / nullif(2, 0.0) FROM N WHERE f > 1;
--> 16777217 | 9007199254740993 | 9.007199254740992e+15 | 1.5
SELECT count(*) FROM N a JOIN N b ON a.big = b.d;
--> 0
SELECT k FROM (SELECT n AS k FROM N WHERE n > 0) a LEFT JOIN (SELECT f AS k FROM N) b USING (k);
--> 16777217
SELECT n FROM N WHERE n > 0 UNION SELECT f FROM N ORDER BY 1;
--> 0.5
--> 16777216
--> 16777217
SELECT count(*) FROM (SELECT big FROM N UNION SELECT d FROM N) u;
--> 4
SELECT big FROM N INTERSECT SELECT d FROM N;
-- rows: 0
SELECT 0 UNION SELECT f FROM N;
-- types: FLOAT

-- random() keeps its draws, and says when they are too coarse.
SELECT count(*) FROM range(10) WHERE random() < 1e-10;
-- warning: only 24 bits, too few for a chance this small; use random_uniform()
SELECT 1 - 1.0 / 1000000000 < random();
-- warning: only 24 bits
SELECT floor(random() * 1000000000);
-- warning: only 24 bits, so most values in a range this wide are never drawn; use random_int(low, high)
SELECT random() < 0.001, random() < 1, random() >= 0, random() * 1000000;
-- warnings: 0
SELECT avg(r % 2) BETWEEN 0.45 AND 0.55, min(s), max(s), min(u) >= 2 AND max(u) < 3, abs(avg(v) - 0.5) < 0.03
FROM (SELECT random_int(0, 999999999) AS r, random_int(-1, 1) AS s, random_uniform(2, 3) AS u, random_uniform() AS v
      FROM range(4000)) q;
--> true | -1 | 1 | true | true
SELECT random_int(5, 5), random_uniform(1, 1), random_int(NULL, 1), random_int(-9223372036854775808, 9223372036854775807) IS NULL;
--> 5 | 1 | NULL | false
SELECT random_int(2, 1);
-- error: invalid_argument
SELECT random_uniform(0, 1.0 / 0);
-- error: invalid_argument

-- An exact power has a whole logarithm.
SELECT floor(log(5, 125)), log(5::FLOAT, 125), log(5, 0.008), log(3, 242) < 5, log(1, 1);
--> 3 | 3 | -3 | true | NaN
SELECT count(*) FROM range(2, 30) b, range(10) p WHERE log(b.i, b.i ^ p.i) <> p.i;
--> 0
