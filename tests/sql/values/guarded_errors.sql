-- Only rows that reach an expression can fail it.
CREATE COMPONENT Raw (kind TEXT, s TEXT, big BIGINT, small INT);
CREATE COMPONENT Numeric;
INSERT INTO {Raw, Numeric} VALUES ('number', '1', 1, 0), ('number', '2', 2, 0);
INSERT INTO Raw VALUES ('word', 'abc', 9223372036854775807, 0), (NULL, NULL, NULL, 0);

SELECT sum(s::INT), sum(big * 2) FROM Raw WHERE kind = 'number';
--> 3 | 6
SELECT s FROM Raw WHERE kind = 'number' AND s::INT > 1;
--> 2
SELECT count(*) FROM Raw WHERE kind = 'word' OR s::INT > 1;
--> 2
SELECT sum(CASE WHEN kind = 'number' THEN s::INT ELSE 10 END) FROM Raw;
--> 23
SELECT sum(CASE kind WHEN 'word' THEN 0 ELSE big + 1 END) FROM Raw;
--> 5
SELECT count(coalesce(big, s::INT)) FROM Raw;
--> 3
SELECT sum(s::INT) FILTER (WHERE kind = 'number') FROM Raw;
--> 3
SELECT n FROM (SELECT s::INT AS n FROM Raw WHERE kind = 'number') q WHERE n > 1;
--> 2
SELECT sum(s::INT) FROM {Raw, Numeric};
--> 3

-- Neither pushing a filter down nor folding a constant may bring an error forward.
SELECT s FROM (SELECT s FROM Raw JOIN (VALUES ('number')) k(kind) USING (kind)) q WHERE s::INT = 1;
--> 1
SELECT max(CASE WHEN small = 0 THEN 1 ELSE 'x'::INT END) FROM Raw;
--> 1
SELECT 9223372036854775807 + 1 FROM Raw WHERE small = 5;
-- rows: 0
SELECT max(CASE WHEN small = 0 THEN 1 ELSE (SELECT big FROM Raw) END) FROM Raw;
--> 1

UPDATE Raw SET small = big WHERE kind = 'number';
-- changed: 2

-- The value that a NULL replaced is gone.
UPDATE Raw SET big = NULL, s = NULL WHERE kind = 'word';
SELECT sum(big + 1), sum(s::INT) FROM Raw;
--> 5 | 3

-- Nor may hashing a join on a key that can fail.
CREATE TABLE R (s TEXT);
CREATE TABLE K (k INT);
INSERT INTO R VALUES ('1'), ('x');
INSERT INTO K VALUES (1), (7), (NULL);
SELECT k FROM R JOIN K ON (s = '1' OR k = 9) AND s::INT = k;
--> 1
SELECT k FROM K JOIN R ON s <= k::TEXT WHERE s::INT = k;
--> 1
SELECT s, k FROM R LEFT JOIN K ON s <= k::TEXT AND s::INT = k;
--> 1 | 1
--> x | NULL
SELECT s, k FROM K FULL JOIN R ON s <= k::TEXT AND s::INT = k;
--> 1 | 1
--> x | NULL
--> NULL | 7
--> NULL | NULL
SELECT k FROM K WHERE EXISTS (SELECT 1 FROM R WHERE s <= k::TEXT AND s::INT = k);
--> 1
SELECT s, (SELECT max(k) FROM K WHERE s <= k::TEXT AND s::INT = k) FROM R;
--> 1 | 1
--> x | NULL
SELECT a.s FROM R a JOIN R b ON a.s || b.s NOT LIKE '%x%' AND a.s::INT = b.s::INT;
--> 1
SELECT k FROM R JOIN K ON s <> k::TEXT AND s::INT = k;
-- error: invalid_cast
-- A NULL that matches NULL meets a row without a key once.
INSERT INTO R VALUES (NULL);
SELECT k, s FROM K JOIN R ON (s IS NULL OR k IS NULL OR s <= k::TEXT) AND (k IS NOT NULL OR s IS NULL)
  AND s::INT IS NOT DISTINCT FROM k;
--> 1 | 1
--> NULL | NULL

-- The select list does not see the rows that LIMIT leaves out.
SELECT column1::INT FROM (VALUES ('1'), ('x')) LIMIT 1;
--> 1

-- A default is not evaluated for an entity that has the component.
CREATE SINGLETON Base (n INT DEFAULT 1);
CREATE COMPONENT Doubled (twice INT NOT NULL DEFAULT Base.n * 2, other INT);
INSERT INTO Doubled DEFAULT VALUES;
UPDATE Base SET n = 2000000000;
UPDATE Doubled ADD Doubled(other = 3) RETURNING twice, other;
--> 2 | 3
UPDATE K ADD Doubled(other = 3);
-- error: out_of_range
