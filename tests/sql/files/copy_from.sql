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
