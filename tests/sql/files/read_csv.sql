-- file: ships.csv
--| name,crew,speed,armed,code,serial
--| Ada,3,1.5,true,007,9007199254740993
--| "Bea, the ""Bold""",,2,false,12,1
--| "two
--| lines",5,,,09,2
--| "",0,1e3,true,NA,3
SELECT * FROM 'ships.csv';
-- columns: name, crew, speed, armed, code, serial
--> Ada | 3 | 1.5 | true | 007 | 9007199254740993
--> Bea, the "Bold" | NULL | 2 | false | 12 | 1
--> two\nlines | 5 | NULL | NULL | 09 | 2
--> '' | 0 | 1000 | true | NA | 3
SELECT speed, armed, code, serial FROM 'ships.csv';
-- types: DOUBLE, BOOL, TEXT, BIGINT
SELECT sum(s.crew) FROM 'ships.csv' s WHERE armed;
--> 3

CREATE COMPONENT Ship AS SELECT * FROM 'ships.csv';
-- changed: 4
SELECT entity, code FROM Ship JOIN 'ships.csv' f USING (code) WHERE f.crew = 5;
--> #3 | 09

-- The last row decides a type as much as the first.
-- file: late.csv
--| a,b,c
--| 1,1,1
--| 2,2,2
--| 2.5,x,03
SELECT * FROM 'late.csv';
-- types: DOUBLE, TEXT, TEXT
--> 1 | 1 | 1
--> 2 | 2 | 2
--> 2.5 | x | 03

-- file: semicolons.csv
--| a;b
--| 1;x,y
SELECT a + 1, b FROM read_csv('semicolons.csv', delimiter = ';');
--> 2 | x,y

-- file: tabs.tsv
--| a	b
--| 1	x, y
SELECT b FROM 'tabs.tsv';
--> x, y

-- file: header_only.csv
--| a,b
SELECT * FROM 'header_only.csv';
-- columns: a, b
-- rows: 0

-- file: open_quote.csv
--| a,b
--| 1,"never closed
SELECT * FROM 'open_quote.csv';
-- error: bad_file
-- message: open_quote.csv

-- file: ragged.csv
--| a,b
--| 1,2
--| 1,2,3
CREATE COMPONENT Ragged AS SELECT * FROM 'ragged.csv';
-- error: bad_file

SELECT * FROM 'absent.csv';
-- error: io
-- message: absent.csv
SELECT * FROM read_csv('late.csv', delimeter = ';');
-- error: invalid_argument
