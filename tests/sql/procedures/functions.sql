-- CREATE FUNCTION.
CREATE SINGLETON Field (side DOUBLE DEFAULT 10);
CREATE COMPONENT Position (x DOUBLE, y DOUBLE);
INSERT INTO Position VALUES (1, 1), (9, 2);
CREATE FUNCTION gap(a, b) AS wrap(b - a, -Field.side / 2, Field.side / 2);
SELECT gap(1, 9), gap(a.Position, b.Position) FROM Position a, Position b WHERE a.x < b.x;
--> -2 | -2 | 1

CREATE MACRO half(n INT) AS n / 2;
CREATE FUNCTION flip(v VEC2) AS (v.y, v.x)::VEC2;
CREATE FUNCTION answer() AS half(84);
SELECT half(5.0), flip((1, 2)), answer(), half(NULL);
--> 2 | 2 | 1 | 42 | NULL
SELECT half('a');
-- error: type_mismatch
SELECT half(1, 2);
-- error: type_mismatch

-- An argument is evaluated once. The body sees no field of its caller, and its own fields win.
CREATE FUNCTION nothing(r) AS r - r;
CREATE FUNCTION both_axes(r) AS (r, r);
SELECT max(abs(nothing(random_normal()))), max(abs((both_axes(random())).x)) < 1 FROM range(100);
--> 0 | true
SELECT bool_and(p.x = p.y) FROM (SELECT both_axes(random()) AS p FROM range(100));
--> true
CREATE FUNCTION leaks(a) AS a + x;
-- error: unknown_name
CREATE FUNCTION left_of(limit_x) AS (SELECT count(*) + sum(limit_x) * 0 FROM Position WHERE x < limit_x);
SELECT x, left_of(x) FROM Position;
--> 1 | NULL
--> 9 | 1
SELECT half(sum(x)::INT), sum(half(x)) FROM Position;
--> 5 | 4
CREATE FUNCTION total(a) AS sum(a);
-- error: invalid_statement

CREATE FUNCTION again(n) AS again(n - 1);
-- error: invalid_statement
-- message: calls itself
CREATE OR REPLACE FUNCTION half(n) AS answer() / 2;
-- error: invalid_statement
CREATE FUNCTION half(n) AS n;
-- error: duplicate_name
CREATE FUNCTION IF NOT EXISTS half(n) AS n;
CREATE FUNCTION twice(a, a) AS a;
-- error: duplicate_name
CREATE FUNCTION f(a INT) RETURNS INT AS a;
-- error: unsupported
SELECT half(9), haff(9);
-- error: unknown_name
-- hint: half
SELECT mesh(1);
-- error: unknown_name
-- hint: sys.functions

-- Stored SQL may call one, and then needs it.
CREATE COMPONENT Small (n INT DEFAULT answer() CHECK (half(n) < 30));
CREATE VIEW Ranks AS SELECT left_of(x) AS r FROM Position;
INSERT INTO Small DEFAULT VALUES RETURNING n;
--> 42
INSERT INTO Small VALUES (70);
-- error: constraint
CREATE OR REPLACE FUNCTION half(a, b) AS a;
-- error: dependency
DROP FUNCTION half CASCADE;
-- error: dependency
DROP FUNCTION left_of;
-- error: dependency
DROP SINGLETON Field;
-- error: dependency
ALTER COMPONENT Position RENAME TO Place;
SELECT sql FROM sys.schema WHERE name IN ('left_of', 'flip');
--> CREATE FUNCTION left_of(limit_x) AS (SELECT count(*) + sum(limit_x) * 0 FROM Place WHERE x < limit_x)
--> CREATE FUNCTION flip(v VEC2) AS (v.y, v.x)::VEC2
SELECT string_agg(name, ' ') FROM sys.schema WHERE name IN ('Small', 'half', 'answer');
--> half answer Small
DROP FUNCTION left_of CASCADE;
SELECT * FROM Ranks;
-- error: unknown_name
DROP FUNCTION IF EXISTS left_of;
DROP MACRO left_of;
-- error: unknown_name

-- One may hide a built-in function, and a transaction takes it back.
BEGIN;
CREATE FUNCTION abs(a) AS 7;
SELECT abs(-1);
--> 7
ROLLBACK;
SELECT abs(-1);
--> 1
