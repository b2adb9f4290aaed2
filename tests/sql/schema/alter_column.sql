CREATE COMPONENT Ship (name TEXT PRIMARY KEY, hull INT NOT NULL DEFAULT 100 CHECK (hull >= 0), kind TEXT, pos VEC2) TRACKED;
CREATE INDEX by_hull ON Ship (hull DESC, pos);
INSERT INTO Ship VALUES ('a', 10, 'tug', (1, 2)), ('b', 25, NULL, (3, 4));
CREATE VIEW Weak AS SELECT name, hull / 2 AS half FROM Ship WHERE Ship.hull < 30;

ALTER COMPONENT Ship ALTER COLUMN hull TYPE DOUBLE;
SELECT * FROM Weak;
--> a | 5
--> b | 12.5
ALTER COMPONENT Ship ALTER COLUMN hull TYPE INT USING hull - 20;
-- error: constraint
ALTER COMPONENT Ship ALTER COLUMN hull TYPE BIGINT USING nullif(hull, 10);
-- error: constraint
ALTER COMPONENT Ship ALTER COLUMN hull TYPE TEXT;
-- error: type_mismatch
-- hint: DROP DEFAULT
ALTER COMPONENT Ship ALTER COLUMN name TYPE INT;
-- error: invalid_cast
ALTER COMPONENT Ship ALTER COLUMN name TYPE INT USING 1;
-- error: constraint

CREATE TYPE Kind AS ENUM ('tug', 'ferry');
ALTER COMPONENT Ship ALTER kind SET DATA TYPE Kind;
ALTER COMPONENT Ship ALTER COLUMN kind SET DEFAULT 'ferry';
ALTER COMPONENT Ship ALTER COLUMN kind SET DEFAULT 'raft';
-- error: invalid_cast
ALTER COMPONENT Ship ALTER COLUMN kind SET NOT NULL;
-- error: constraint
ALTER COMPONENT Ship ALTER COLUMN pos TYPE VEC3;
-- error: type_mismatch
ALTER COMPONENT Ship ALTER COLUMN pos TYPE VEC3 USING (pos, hull);
ALTER COMPONENT Ship ALTER COLUMN pos.z TYPE INT;
-- error: invalid_statement
ALTER COMPONENT Ship ALTER COLUMN pos.z SET NOT NULL;
ALTER COMPONENT Ship ALTER COLUMN pos.z SET DEFAULT 0;
ALTER COMPONENT Ship ALTER COLUMN hull DROP DEFAULT;
ALTER COMPONENT Ship ALTER COLUMN hull DROP NOT NULL;
ALTER COMPONENT Ship ALTER COLUMN name DROP NOT NULL;
-- error: dependency
INSERT INTO Ship (name) VALUES ('c');
SELECT * FROM Ship ORDER BY name;
--> a | 10 | tug | 1 | 2 | 10
--> b | 25 | NULL | 3 | 4 | 25
--> c | NULL | ferry | NULL | NULL | 0
SELECT fields FROM sys.indexes WHERE name = 'by_hull';
--> hull DESC, pos.x, pos.y

-- A rename follows into all that has the name, and leaves other uses of the word alone.
CREATE COMPONENT Crew (ship ENTITY, home DOUBLE DEFAULT #1->Ship.hull);
CREATE BUNDLE Wreck AS {Ship(hull = 0)};
CREATE SYSTEM mend WHEN EXISTS (SELECT 1 FROM {Ship, NOT Crew}) AS
  UPDATE "Ship" SET Ship.hull = hull + 1 WHERE entity IN (SELECT ship FROM Crew WHERE ship HAS Ship AND 'Ship' <> '');
ALTER COMPONENT Ship RENAME TO Crew;
-- error: duplicate_name
ALTER COMPONENT Ship RENAME TO Boat;
SELECT sql FROM sys.schema WHERE name IN ('Weak', 'Wreck');
--> CREATE VIEW Weak AS SELECT name, hull / 2 AS half FROM Boat WHERE Boat.hull < 30
--> CREATE BUNDLE Wreck AS {Boat(hull = 0)}
INSERT INTO Crew (ship) VALUES (#1) RETURNING home;
--> 10
TICK;
SELECT hull FROM Boat WHERE name = 'a';
--> 11
SELECT * FROM Ship;
-- error: unknown_name
CREATE VIEW Counted AS WITH Raft AS (SELECT 1) SELECT count(*) AS n FROM Boat;
ALTER COMPONENT Boat RENAME TO Raft;
-- error: dependency
