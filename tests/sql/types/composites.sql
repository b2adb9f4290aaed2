CREATE TYPE Box AS (lo VEC2, hi VEC2);
CREATE COMPONENT Body (pos VEC3 NOT NULL, vel VEC3 DEFAULT (0, 0, 1), hp INT DEFAULT 7, CHECK (pos.y >= 0));
CREATE COMPONENT Bounds (box Box DEFAULT ((0, 0), (1, 1) * 2));
CREATE COMPONENT Aim (who ENTITY);

-- A composite takes a tuple, or a value for each leaf.
INSERT INTO Body VALUES ((1, 2, 3), (4, 5, 6), 10), ((7, 8, 9), DEFAULT, 20), ((0, 0, 0), NULL, 30);
INSERT INTO Body VALUES (1, 1, 1, 2, NULL, 2, 40);
INSERT INTO {Body, Bounds, Aim} (pos, box.hi.x, who) VALUES ((5, 5, 5), 9, #1);
SELECT * FROM Body ORDER BY entity;
-- columns: pos.x, pos.y, pos.z, vel.x, vel.y, vel.z, hp
--> 1 | 2 | 3 | 4 | 5 | 6 | 10
--> 7 | 8 | 9 | 0 | 0 | 1 | 20
--> 0 | 0 | 0 | NULL | NULL | NULL | 30
--> 1 | 1 | 1 | 2 | NULL | 2 | 40
--> 5 | 5 | 5 | 0 | 0 | 1 | 7
INSERT INTO Body VALUES ((1, 2), 3);
-- error: type_mismatch
-- message: pos has 3 values, but this has 2
INSERT INTO Body (pos, hp) SELECT (1, 2), 3, 4;
-- error: type_mismatch
INSERT INTO Body VALUES (1, 2);
-- error: invalid_statement
INSERT INTO Body (hp) VALUES (1);
-- error: constraint
-- message: pos.x

SELECT box, box.lo, Bounds.box.hi.x, b.Bounds.box.hi.y, who->Body.pos, who->Body.vel.z FROM {Bounds, Aim} b;
-- columns: box.lo.x, box.lo.y, box.hi.x, box.hi.y, box.lo.x, box.lo.y, box.hi.x, box.hi.y, pos.x, pos.y, pos.z, vel.z
--> 0 | 0 | 9 | 2 | 0 | 0 | 9 | 2 | 1 | 2 | 3 | 6
SELECT p.y, t.p FROM (SELECT pos AS p FROM Body WHERE hp = 10) t;
-- columns: p.y, p.x, p.y, p.z
--> 2 | 1 | 2 | 3
SELECT hp FROM Body WHERE vel IS NULL;
--> 30
SELECT count(*) FROM Body WHERE vel IS NOT NULL;
--> 3
SELECT hp FROM Body WHERE pos IN ((1, 1, 1), (7, 8, 9)) OR pos = vel;
--> 20
--> 40
SELECT hp FROM Body WHERE pos IN (SELECT vel - (3, 3, 3) FROM Body);
--> 10
SELECT vel, count(*) FROM Body WHERE vel.x = 0 GROUP BY vel;
--> 0 | 0 | 1 | 2
SELECT -pos AS p FROM Body ORDER BY p LIMIT 2;
--> -7 | -8 | -9
--> -5 | -5 | -5
SELECT vel.z, a.hp, b.hp FROM Body a JOIN Body b USING (vel) WHERE a.hp < b.hp;
--> 1 | 7 | 20
SELECT pos.w FROM Body;
-- error: unknown_name
-- message: pos.w
SELECT pos FROM Body a, Body b;
-- error: ambiguous_name
SELECT abs(pos) FROM Body;
-- error: type_mismatch
-- message: not a single value

UPDATE Body SET pos = vel, vel.x = pos.x WHERE hp = 10 RETURNING pos, vel;
--> 4 | 5 | 6 | 1 | 5 | 6
UPDATE Body SET pos = (1, 2) WHERE hp = 10;
-- error: type_mismatch
-- message: pos has 3 values, but this has 2
UPDATE Body SET pos = (1, 2, 3), pos.x = 1;
-- error: invalid_statement
-- message: written twice
UPDATE Body SET pos = -pos;
-- error: constraint
UPDATE Body ADD Bounds(box.lo = (3, 4)) WHERE hp = 20 RETURNING box;
--> 3 | 4 | 2 | 2
CREATE BUNDLE Falling AS {Body(pos = (0, 9, 0), vel = (0, -1, 0) * 2)};
INSERT INTO Falling (vel.x) VALUES (5) RETURNING pos, vel;
--> 0 | 9 | 0 | 5 | -2 | 0

-- Keys and indexes take all the leaves.
CREATE TYPE Cell AS (x INT, y INT);
CREATE COMPONENT Tile (cell Cell PRIMARY KEY, n INT);
INSERT INTO Tile SELECT (i % 40, i / 40), i FROM range(1600);
INSERT INTO Tile VALUES ((1, 1), 0);
-- error: constraint
INSERT INTO Tile VALUES ((1, 1), 5) ON CONFLICT (cell) DO UPDATE SET n = n + excluded.n RETURNING n;
--> 46
SELECT n FROM Tile WHERE cell = (2, 1);
--> 42
SELECT fields FROM sys.indexes WHERE component = 'Tile';
--> cell.x, cell.y

-- A field's name wins over a component's.
CREATE COMPONENT Place (x FLOAT, y FLOAT);
CREATE COMPONENT Goal (place VEC2);
INSERT INTO {Place, Goal} VALUES ((1, 2), (3, 4));
SELECT place, place.x, e.Goal.place.y, x FROM {Place, Goal} e;
--> 3 | 4 | 3 | 4 | 1

CREATE COMPONENT Copy AS SELECT pos, (hp, hp) AS pair FROM Body;
SELECT sql FROM sys.schema WHERE name IN ('Copy', 'Box', 'Bounds');
--> CREATE TYPE Box AS (lo VEC2, hi VEC2)
--> CREATE COMPONENT Bounds (box Box DEFAULT (0, 0, ((1, 1) * 2).x, ((1, 1) * 2).y))
--> CREATE COMPONENT Copy (pos VEC3, pair Cell)
-- skip: sparse

ALTER COMPONENT Body RENAME COLUMN pos TO spot;
-- error: dependency
DROP BUNDLE Falling;
ALTER COMPONENT Body RENAME COLUMN pos TO spot;
ALTER COMPONENT Body DROP COLUMN vel.x;
-- error: invalid_statement
ALTER COMPONENT Body DROP COLUMN vel;
ALTER COMPONENT Body ADD COLUMN size VEC2 NOT NULL DEFAULT (1, 2);
ALTER COMPONENT Body ADD COLUMN "size.z" FLOAT;
-- error: duplicate_name
SELECT sql FROM sys.schema WHERE name = 'Body';
--> CREATE COMPONENT Body (spot VEC3 NOT NULL, hp INT DEFAULT 7, size VEC2 NOT NULL DEFAULT (1, 2), CHECK (spot.y >= 0))
-- skip: sparse
DROP TYPE Box;
-- error: dependency
CREATE TYPE vec3 AS (a INT);
-- error: duplicate_name

-- Moving some of its leaves leaves plain fields, which answer to the same names.
NORMALIZE Body (spot.z, size) INTO Extra;
SELECT sql FROM sys.schema WHERE name = 'Extra';
-- skip: sparse
--> CREATE COMPONENT Extra ("spot.z" FLOAT NOT NULL, size VEC2 NOT NULL DEFAULT (1, 2))
SELECT Body.spot, spot.z, size FROM {Body, Extra} WHERE hp = 20;
--> 7 | 8 | 9 | 1 | 2

-- file: tiles.json
--| [{"cell": {"x": 100, "y": 1}, "n": -1}, {"cell": {"x": 100, "y": 2}, "n": -2}]
COPY Tile FROM 'tiles.json';
COPY (SELECT cell + (1, 0) AS cell, n FROM Tile WHERE n < 0) TO 'tiles.csv';
COPY Tile FROM 'tiles.csv';
SELECT cell, n FROM Tile WHERE cell.x > 100;
--> 101 | 1 | -1
--> 101 | 2 | -2
