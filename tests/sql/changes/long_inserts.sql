-- A long INSERT finds a repeated key, without waiting for the end of its source, and nothing stays.
CREATE COMPONENT Shelf (place INT UNIQUE);
INSERT INTO Shelf SELECT i % 20000 FROM range(100000000000);
-- error: constraint
SELECT count(*) FROM Shelf WHERE place < 5;
--> 0

-- It indexes its rows in a few runs. All that it writes is found.
CREATE COMPONENT Part (code INT UNIQUE, bin BIGINT, name TEXT);
CREATE INDEX by_bin ON Part (bin, code);
CREATE INDEX by_name ON Part (name);
INSERT INTO Part
  SELECT i * 7919 % 30011 - 15000, nullif(i % 50, 0), 'a part with the number ' || i % 9000
  FROM range(30011);
SELECT count(*) FROM Part WHERE code BETWEEN -10 AND 10;
--> 21
SELECT count(*) FROM Part WHERE bin = 7;
--> 601
SELECT count(*) FROM Part WHERE name = 'a part with the number 3010';
--> 4
SELECT count(*) FROM Part WHERE code > 15000;
--> 10

-- To entities that exist.
CREATE COMPONENT Price (cents INT UNIQUE);
INSERT INTO Price (entity, cents) SELECT entity, -code FROM Part;
SELECT code FROM {Part, Price} WHERE cents = 77;
--> -77

-- Links, and another write in the same statement.
CREATE RELATION Needs;
WITH made AS (INSERT INTO Needs SELECT entity, lag(entity, 1, entity) OVER (ORDER BY code) FROM Part RETURNING source)
UPDATE Price SET cents = 99999 WHERE cents = 77;
SELECT count(*) FROM Needs;
--> 30011
SELECT source->Part.code FROM Needs WHERE target = (SELECT entity FROM Price WHERE cents = 99999);
--> -76

-- Into archetypes that have rows already, and some that are new.
CREATE COMPONENT Odd;
CREATE COMPONENT Third;
UPDATE Part ADD Odd WHERE code % 2 <> 0;
UPDATE Part ADD Third WHERE code % 3 = 0;
INSERT INTO Shelf (entity, place) SELECT entity, code FROM Part WHERE code IN (1, 5, 6);
INSERT INTO Shelf (entity, place) SELECT entity, code FROM Part WHERE code > 6;
SELECT place FROM Shelf WHERE place <= 8 ORDER BY place;
--> 1
--> 5
--> 6
--> 7
--> 8
SELECT count(*) FROM Shelf WHERE place >= 0;
--> 15007
