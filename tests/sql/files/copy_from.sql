CREATE COMPONENT Position (x FLOAT, y FLOAT DEFAULT 9);
CREATE COMPONENT Goal (x FLOAT);
CREATE COMPONENT Cargo (code TEXT, tons INT CHECK (tons < 100));
CREATE COMPONENT Imported;

-- Columns match fields by name, in any order and case. A field without one takes its default.
-- file: units.csv
--| TONS,code,x
--| 5,0012,1.5
--| ,,2
--| ,7,3
COPY {Position, OPTIONAL Cargo, Imported} FROM 'units.csv';
-- changed: 3
SELECT entity, x, y, code, tons, entity HAS Cargo FROM {Position, OPTIONAL Cargo, Imported};
--> #1 | 1.5 | 9 | 0012 | 5 | true
--> #2 | 2 | 9 | NULL | NULL | false
--> #3 | 3 | 9 | 7 | NULL | true

-- file: goals.csv
--| Goal.x,Position.x,y
--| 10,20,30
COPY {Position, Goal} FROM 'goals.csv';
SELECT * FROM {Position, Goal};
--> 20 | 30 | 10

-- One bad row loads nothing.
-- file: words.csv
--| code,tons
--| a,1
--| b,heavy
COPY Cargo FROM 'words.csv';
-- error: bad_file
-- message: heavy

-- file: heavy.csv
--| code,tons
--| a,1
--| b,100
COPY Cargo FROM 'heavy.csv';
-- error: constraint
COPY Missing FROM 'heavy.csv';
-- error: unknown_name

-- Fields that differ only in spaces read back.
CREATE COMPONENT Spaced (a INT, " a" INT);
COPY (SELECT 1 AS " a", 2 AS a) TO 'spaced.json';
COPY Spaced FROM 'spaced.json';
SELECT a, " a" FROM Spaced;
--> 2 | 1

-- What a pattern writes, it reads back: fields of one name, and tags that are optional.
CREATE COMPONENT Here (x INT, floor INT);
CREATE COMPONENT There (x INT);
CREATE COMPONENT Lost;
INSERT INTO {Here, There} VALUES (1, 0, 2);
INSERT INTO {Here, There, Lost} VALUES (3, 0, 4);
COPY {Here, There, OPTIONAL Lost} TO 'trip.csv';
COPY {Here, There} (There.x, floor) TO 'goals.json';
SELECT * FROM 'trip.csv';
-- columns: Here.x, floor, There.x, Lost
-- rows: 2
DELETE FROM {Here};
COPY {Here, There, OPTIONAL Lost} FROM 'trip.csv';
COPY {Here, There} FROM 'goals.json';
SELECT Here.x, There.x, entity HAS Lost FROM {Here, There};
--> 1 | 2 | false
--> 3 | 4 | true
--> NULL | 2 | false
--> NULL | 4 | false
COPY {There, OPTIONAL Lost} TO 'bare.csv' (header = false);
COPY {There, OPTIONAL Lost} FROM 'bare.csv' (header = false);
-- changed: 4

-- A row that breaks a constraint is named.
CREATE COMPONENT Positive (n INT NOT NULL CHECK (n > 0), m INT);
COPY (SELECT 5000 - i AS n FROM range(6000)) TO 'falling.csv';
COPY Positive FROM 'falling.csv';
-- error: constraint
-- message: row 5001 of 'falling.csv'
COPY (VALUES (NULL, NULL), (1, 1), (NULL, 2)) TO 'gaps.csv' (header = false);
COPY {Lost, OPTIONAL Positive} FROM 'gaps.csv' (header = false);
-- error: constraint
-- message: row 3 of 'gaps.csv'
