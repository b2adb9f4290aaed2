-- Expressions over enough rows to become loops in every mode.
-- skip file: tiny_pages, threads
CREATE COMPONENT Unit (n INT, hp INT, big BIGINT, x FLOAT, shield INT);
INSERT INTO Unit SELECT i, i % 100, i, i / 4.0, nullif(i % 5, 0) FROM range(4200);

-- An overflow in the last page names its entity, and the first page stays as it was.
UPDATE Unit SET hp = 2147483647, big = 9223372036854775807 WHERE n = 4150;
UPDATE Unit SET x = 0, hp = hp + 1;
-- error: out_of_range
-- message: 2147483648 is out of range for INT, at entity #4151
SELECT entity, big * 2 + 1 FROM Unit;
-- error: out_of_range
-- message: 9223372036854775807 * 2 is out of range for BIGINT, at entity #4151
SELECT sum(hp), sum(x) FROM Unit WHERE n <> 4150;
--> 207850 | 2203437.5

-- A row that a filter or an arm turns away raises nothing.
UPDATE Unit SET hp = hp + 1 WHERE hp < 100;
-- changed: 4199
UPDATE Unit SET hp = CASE WHEN hp > 100 THEN 0 ELSE hp + 1 END;
SELECT count(*) FROM Unit WHERE big < 5000 AND big * 2 + 1 > 8000;
--> 199
SELECT max(coalesce(n, big + 1)), max(hp), min(hp) FROM Unit;
--> 4199 | 101 | 0

-- Nor does a fixed term that no row reaches.
SELECT sum(CASE WHEN n < 0 THEN :most + 1 ELSE n % 2 END) FROM Unit;
-- with: most = 9223372036854775807
--> 2100

SELECT sum(shield * n) FILTER (WHERE n < 10), avg(n) FILTER (WHERE n > 4196), sum(n) FILTER (WHERE n < 0) FROM Unit;
--> 110 | 4198 | NULL

-- Every assignment reads the old values.
UPDATE Unit SET n = hp, hp = n;
SELECT max(n), max(hp) FROM Unit;
--> 101 | 4199

-- Division truncates, and gives NULL for 0.
SELECT sum((hp - 2100) / 7), sum((hp - 2100) % 7), sum((hp - 2100) / 8), sum((hp - 2100) % 8),
       count(hp / (shield - 1)), sum(hp * 1103515245123 % 2147483647)
FROM Unit;
--> -300 | 0 | -262 | -4 | 2520 | 4510054253122

-- The same statement meets larger numbers, and then its first NULL.
CREATE SYSTEM grow AS UPDATE Unit SET n = n * 10 + 1;
TICK 7;
SELECT max(n) FROM Unit;
--> 1011111111
TICK;
-- error: out_of_range
UPDATE Unit SET n = shield;
TICK 2;
SELECT count(n), sum(n) FROM Unit;
--> 3360 | 876960

-- Angles and quotients too large for a loop are still exact.
UPDATE Unit SET x = 1e22 WHERE hp = 4100;
UPDATE Unit SET x = (x * 2) % 7;
SELECT x FROM Unit WHERE hp IN (17, 4100, 4199) ORDER BY hp;
--> 1.5
--> 2
--> 6.5
SELECT min(sin(CASE WHEN hp = 4100 THEN 1e22 ELSE hp / 4200.0 END)) FROM Unit;
--> -0.8522008497671888

SET jit = off;
SELECT value FROM sys.settings WHERE name = 'jit';
--> off
SET jit = sometimes;
-- error: invalid_argument
