CREATE COMPONENT Ship (name TEXT, hull INT DEFAULT 10);
CREATE COMPONENT Turret (ship ENTITY ON DELETE CASCADE, slot INT);
CREATE COMPONENT Wreck (scrap INT DEFAULT 3);

INSERT INTO Ship (name) VALUES ('Ada') RETURNING entity, *, hull * 2 AS twice;
-- columns: entity, name, hull, twice
-- changed: 1
--> #1 | Ada | 10 | 20
UPDATE Ship SET hull = hull - 1 RETURNING hull;
--> 9
UPDATE Ship SET hull = 0 WHERE false RETURNING name;
-- columns: name
-- rows: 0

-- A ship and its turrets in one statement.
WITH ship AS (INSERT INTO Ship (name) VALUES ('Bea'), ('Cy') RETURNING entity)
INSERT INTO Turret SELECT ship.entity, i FROM ship, range(2);
SELECT ship->Ship.name, slot FROM Turret;
--> Bea | 0
--> Bea | 1
--> Cy | 0
--> Cy | 1

-- The rest of the statement sees the new ship only through RETURNING.
WITH new AS (INSERT INTO Ship (name) VALUES ('Dot') RETURNING name)
SELECT name, (SELECT count(*) FROM Ship) FROM new;
--> Dot | 3

-- It is inserted even if nothing reads it, and undone if anything fails.
WITH new AS (INSERT INTO Ship (name) VALUES ('Eve') RETURNING entity) SELECT 1;
SELECT count(*) FROM Ship;
--> 5
WITH new AS (INSERT INTO Ship (name) VALUES ('Fay') RETURNING entity)
INSERT INTO Turret SELECT entity, 3000000000 FROM new;
-- error: out_of_range
UPDATE Ship SET hull = 0 RETURNING name::INT;
-- error: invalid_cast

WITH weakest AS (SELECT min(hull) AS low FROM Ship)
UPDATE Ship ADD Wreck WHERE hull = (SELECT low FROM weakest) RETURNING name, scrap;
--> Ada | 3
WITH doomed AS (SELECT 'Bea' AS name)
DELETE FROM {Ship} WHERE name IN (SELECT name FROM doomed) RETURNING entity, *;
--> #2 | Bea | 10
SELECT count(*) FROM Turret;
--> 2
