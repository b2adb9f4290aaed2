-- Commas that part the items of a list.
-- file: lists.csv
--| unit,speed,targets
--| scout,1.5,7
--| tank,2.5,"3,10"
--| mule,0.5,"3,1"
SELECT speed, targets FROM 'lists.csv';
-- types: DOUBLE, TEXT
--> 1.5 | 7
--> 2.5 | 3,10
--> 0.5 | 3,1
-- file: weak.csv
--| speed,targets
--| 1.5,7
--| 2.5,"3,100"
SELECT max(targets) FROM 'weak.csv';
-- warning: was taken for a thousands separator
--> 3100
SELECT min(targets) FROM read_csv('weak.csv', types = 'targets TEXT');
-- warnings: 0
--> 3,100
-- file: unproven.csv
--| unit,targets
--| scout,7
--| tank,"3,10"
SELECT min(targets) FROM 'unproven.csv';
-- warning: if it is a list, give types = 'targets TEXT'
--> 3.1

-- Quotes around all but the names of the rows say nothing of types.
-- file: table.csv
--| Name,Damage,Kind
--| Axe,"100.000000","Melee"
--| Pin,"9.000000","Melee"
SELECT max(Damage) FROM 'table.csv';
-- warnings: 0
--> 100
-- file: only_numbers.csv
--| ---,Damage
--| Axe,"100.000000"
--| Pin,"9.000000"
SELECT max(Damage) FROM 'only_numbers.csv';
--> 100
-- file: quoted.csv
--| "id","unit code","kind"
--| 1,"100","a"
--| 2,"9","b"
SELECT max("unit code") FROM 'quoted.csv';
-- warning: give types = '"unit code" BIGINT'
--> 9

-- file: all_quoted.csv
--| "id","note"
--| "1",""
SELECT id + 1, note FROM 'all_quoted.csv';
-- warning: was read as empty text
--> 2 | ''

-- The option types.
SELECT * FROM read_csv('quoted.csv', types = '"UNIT CODE" double precision, id TEXT');
-- types: TEXT, DOUBLE, TEXT
-- warnings: 0
SELECT * FROM read_csv('quoted.csv', all_text = true, types = 'id INT');
-- types: INT, TEXT, TEXT
SELECT * FROM read_csv('quoted.csv', types = 'kind INT');
-- error: bad_file
-- message: line 2, column 9: 'a' does not fit kind, which is INT
SELECT * FROM read_csv('quoted.csv', types = 'hp INT');
-- error: bad_file
-- message: has no column 'hp'
SELECT * FROM read_csv('quoted.csv', types = 'id');
-- error: invalid_argument
SELECT * FROM read_csv('quoted.csv', types = 'id INT, ID TEXT');
-- error: invalid_argument
SELECT * FROM read_csv('quoted.csv', types = 'id OBJECT');
-- error: invalid_argument

-- Runs of blanks.
-- file: aligned.txt
--|    1.5   2.5
--|   10.0  20.0
SELECT * FROM 'aligned.txt';
-- warning: header = false
--> 10 | 20
-- file: edges.txt
--| # Directed graph
--| # from to
--| 0 1
--| 1 2
SELECT * FROM read_csv('edges.txt', header = false);
-- warning: has its first row on line 3
--> 0 | 1
--> 1 | 2
-- file: mixed.txt
--| 0	1
--| 1  2
SELECT sum(column2) FROM read_csv('mixed.txt', header = false);
--> 3
-- file: from_r.txt
--| "kind" "hp"
--| "u1" "cave orc" 10
--| "u2" "elf" 20
SELECT column1, kind, hp + 1 FROM 'from_r.txt';
--> u1 | cave orc | 11
--> u2 | elf | 21
-- file: products.csv
--| product name
--| Pixel 7
--| Nokia 3310
SELECT * FROM 'products.csv';
-- warning: give delimiter = 'spaces'
--> Pixel 7
--> Nokia 3310
SELECT sum(name) FROM read_csv('products.csv', delimiter = 'spaces');
--> 3317
COPY (VALUES ('a b'), ('1 2'), ('3 4')) TO 'one.txt';
SELECT * FROM 'one.txt';
-- warnings: 0
--> a b
--> 1 2
--> 3 4
COPY (SELECT 1) TO 'one.txt' (delimiter = 'spaces');
-- error: invalid_argument

-- A table of settings above the real one: as wide, narrower and wider.
-- file: equal.csv
--| "BehaviorSpace results"
--| "min-pxcor","max-pxcor"
--| "-8","8"
--| "[step]","food"
--| "0","50"
--| "1","48"
SELECT "[step]", food FROM 'equal.csv';
-- warning: has its header on line 4
--> 0 | 50
--> 1 | 48
-- file: narrower.csv
--| min,max
--| -8,8
--| run,kind,food
--| 1,ant,50
SELECT run, kind, food FROM 'narrower.csv';
--> 1 | ant | 50
-- file: wider.csv
--| left,right,top
--| -8,8,8
--| kind,food
--| ant,50
SELECT kind, food FROM 'wider.csv';
--> ant | 50
-- file: settings.csv
--| Model,ants
--| Seed,42
--| step,food
--| 0,50
SELECT step, food FROM 'settings.csv';
--> 0 | 50
-- file: groups.csv
--| Who,Where,
--| name,x,y
--| ann,1,2
SELECT name, x + y FROM 'groups.csv';
--> ann | 3
-- file: gaps.csv
--| x,y
--| 1,2
--| NA,NA
--| 3,4
SELECT count(x) FROM 'gaps.csv';
--> 3
COPY (VALUES ('1', '2'), ('x', 'y'), ('3', '4')) TO 'own.csv';
SELECT count(*) FROM 'own.csv';
--> 3

-- Row names, which a decimal comma without quotes must not pass for.
-- file: row_names.tsv
--| kind	hp
--| u1	orc	10
--| u2	elf	20
SELECT * FROM 'row_names.tsv';
-- columns: column1, kind, hp
-- warning: one cell fewer
--> u1 | orc | 10
--> u2 | elf | 20
-- file: prices.csv
--| fruit,price
--| apple,1,50
--| pear,2,25
SELECT * FROM 'prices.csv';
-- error: bad_file

-- file: fenced.csv
--| ```csv
--| a,b
--| 1,2
--| ```
SELECT * FROM 'fenced.csv';
-- error: bad_file
-- message: code fence

-- file: one_column.csv
--| tags
--| red|blue
--| green|pink
SELECT length(tags) FROM 'one_column.csv';
--> 8
--> 10

-- Compressed files.
CREATE COMPONENT Row (n INT, who ENTITY);
COPY (SELECT i AS n FROM range(30000)) TO 'rows.csv.gz';
COPY (SELECT i AS n FROM range(3)) TO 'rows.JSONL.ZST';
SELECT count(*), sum(n) FROM 'rows.csv.gz';
--> 30000 | 449985000
COPY Row FROM 'rows.JSONL.ZST';
-- changed: 3
-- warnings: 0

-- Nothing says which world a file's ids are from.
COPY (SELECT #2 AS entity, #1 AS who) TO 'ids.csv';
COPY Row (who) FROM 'ids.csv';
-- warning: has ids for Row.who
COPY Row FROM 'ids.csv' (types = 'who TEXT');
-- error: invalid_argument
