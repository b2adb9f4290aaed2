CREATE COMPONENT V (f FLOAT, d DOUBLE, n INT);
INSERT INTO V VALUES (0.1, 0.1, 3);

SELECT 0.1 + 0.2, 7 / 2.0, 1e3, .5, 5.5 % 2;
-- types: DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE
--> 0.30000000000000004 | 3.5 | 1000 | 0.5 | 1.5

-- Literals and parameters are FLOAT beside a FLOAT.
SELECT f + f * 0.016, f * (1.0 / 3), f * :dt, f * n, f % 2, sqrt(f), hypot(f, 1.5) FROM V;
-- with: dt = 0.016
-- types: FLOAT, FLOAT, FLOAT, FLOAT, FLOAT, FLOAT, FLOAT
SELECT f + d, n * 0.5, sqrt(n), hypot(f, d), sum(f), avg(f) FROM V GROUP BY f, d, n;
-- types: DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE
SELECT f = 0.1, f IN (0.1, 0.2), f BETWEEN 0.1 AND 0.1, f = d, f + 0.2, f::DOUBLE FROM V;
--> true | true | true | false | 0.3 | 0.10000000149011612

-- Arithmetic never fails.
SELECT 1.0 / 0, -1.0 / 0, 0.0 / 0, 1e308 * 10, sqrt(-1.0), ln(0.0), 1.5 % 0;
--> Infinity | -Infinity | NaN | Infinity | NaN | -Infinity | NaN

-- In 32 bits this sum would stay at 16777216.
CREATE COMPONENT Sum (f FLOAT);
INSERT INTO Sum VALUES (16777216), (1), (1), (1);
SELECT sum(f) FROM Sum;
--> 16777219

-- A multiply and an add round twice. Fused, they would leave 2^-24 here.
CREATE COMPONENT Body (x FLOAT, dx FLOAT);
INSERT INTO Body SELECT -1.00048828125, 1.000244140625 FROM range(100);
UPDATE Body SET x = x + dx * 1.000244140625;
SELECT min(x), max(x) FROM Body;
--> 0 | 0

-- A store rounds as IEEE 754 does, to an infinity or to zero too.
INSERT INTO Body VALUES (1e300, 1e-300) RETURNING x, dx;
--> Infinity | 0

-- 0 and -0 are equal, but a subquery's answer for one is not that for the other.
CREATE TABLE Zeros (f FLOAT, d DOUBLE);
INSERT INTO Zeros VALUES (0.0, 0.0), (-0.0, -0.0);
SELECT (SELECT f::TEXT), (SELECT 1 / d) FROM Zeros;
--> 0 | Infinity
--> -0 | -Infinity
