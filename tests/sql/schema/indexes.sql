CREATE COMPONENT Item (k INT, w DOUBLE, label TEXT);
CREATE COMPONENT Rare;
INSERT INTO Item SELECT i, i % 10 * 0.5, 'item ' || (i % 100)::TEXT FROM range(1000);
INSERT INTO Item VALUES (NULL, NULL, NULL);
CREATE UNIQUE INDEX by_key ON Item (k);
CREATE INDEX by_weight ON Item (w DESC, k ASC);
CREATE INDEX by_label ON Item (label);

SELECT entity, w FROM Item WHERE k = 17;
--> #18 | 3.5
SELECT label FROM Item WHERE k = 17;
-- plan has: by_key
-- skip: no_optimizer
SELECT k FROM Item WHERE k > 996;
--> 997
--> 998
--> 999
SELECT k FROM Item WHERE k < 2;
--> 0
--> 1
SELECT k FROM Item WHERE k IN (5, 5, 7, NULL, 5000) OR k BETWEEN 6 AND 7;
--> 5
--> 6
--> 7
SELECT k FROM Item WHERE w = 4.5 AND k >= 19 AND k < 39;
--> 19
--> 29
SELECT count(*) FROM Item WHERE w > 3.5 AND w <= 4.5;
--> 200
SELECT count(*) FROM Item WHERE label = 'item 42';
--> 10
SELECT count(*) FROM Item WHERE k = NULL;
--> 0
SELECT entity FROM Item WHERE k IS NULL;
--> #1001
SELECT count(*) FROM Item WHERE k BETWEEN 9 AND 3;
--> 0

-- Bounds that the key's type cannot hold.
SELECT k FROM Item WHERE k > 1.5 AND k < 3.5;
--> 2
--> 3
SELECT count(*) FROM Item WHERE k = 2.5;
--> 0
SELECT count(*) FROM Item WHERE k < 5000000000;
--> 1000
SELECT count(*) FROM Item WHERE k = 4294967297;
--> 0

-- An index follows every write.
UPDATE Item SET k = k + 2000 WHERE k < 3;
UPDATE Item ADD Rare WHERE k IN (3, 2001);
UPDATE Item REMOVE Item WHERE k = 4;
DELETE FROM {Item} WHERE k = 5;
SELECT k FROM Item WHERE k < 7 OR k >= 2002;
--> 3
--> 6
--> 2002
SELECT k FROM {Item, NOT Rare} WHERE k >= 2000;
--> 2000
--> 2002
SELECT count(*) FROM {OPTIONAL Item} WHERE k IS NULL;
--> 2
BEGIN;
UPDATE Item SET k = -k;
SELECT entity FROM Item WHERE k = -6;
--> #7
ROLLBACK;
SELECT k FROM Item WHERE k IN (6, -6);
--> 6

-- Lookup by entity.
SELECT k FROM Item WHERE entity IN (#8, #8, #5, #6, #9v1, #99999);
--> 7

CREATE INDEX by_key ON Item (w);
-- error: duplicate_name
CREATE INDEX other ON Item (missing);
-- error: unknown_name
CREATE UNIQUE INDEX other ON Item (w);
-- error: constraint
INSERT INTO Item (k) VALUES (6);
-- error: constraint
DROP INDEX by_key;
INSERT INTO Item (k) VALUES (6);
SELECT count(*) FROM Item WHERE k = 6;
--> 2
DROP INDEX by_key;
-- error: unknown_name
DROP INDEX IF EXISTS by_key;
