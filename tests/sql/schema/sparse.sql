CREATE COMPONENT Position (x INT) STORAGE ARCHETYPE;
CREATE COMPONENT Burning (heat INT DEFAULT 1, cause TEXT) STORAGE SPARSE;
INSERT INTO Position SELECT i FROM range(10);
CREATE INDEX by_heat ON Burning (heat);

UPDATE Position ADD Burning(heat = x * 10) WHERE x % 3 = 0;
-- changed: 4
SELECT components, entities FROM sys.archetypes WHERE entities > 0;
--> {Position} | 10
SELECT count(*) FROM sys.archetypes WHERE components LIKE '%Burning%';
--> 0
SELECT count(*) FROM ONLY {Position};
--> 10
SELECT count(*) FROM ONLY {Position, Burning};
--> 4

INSERT INTO Burning VALUES (5, 'a lightning strike');
UPDATE {Position, Burning} SET x = heat, heat = x WHERE x > 5;
UPDATE Burning REMOVE Burning WHERE heat = 0;
DELETE FROM {Burning} WHERE heat = 30;
SELECT entity, x, heat FROM {Burning, OPTIONAL Position};
--> #7 | 60 | 6
--> #10 | 90 | 9
--> #11 | NULL | 5
SELECT count(*) FROM {Position, NOT Burning};
--> 7
SELECT count(*) FROM {Position OR Burning};
--> 10

-- The next entity in a slot does not inherit its sparse components.
INSERT INTO Position VALUES (100) RETURNING entity;
--> #4v1
SELECT #4v1 HAS Burning;
--> false

-- Converting keeps entities, values and indexes.
ALTER COMPONENT Burning SET STORAGE ARCHETYPE;
SELECT components, entities FROM sys.archetypes WHERE entities > 0;
--> {Position} | 8
--> {Position, Burning} | 2
--> {Burning} | 1
SELECT entity, cause FROM Burning WHERE heat = 5;
--> #11 | a lightning strike
ALTER COMPONENT Position SET STORAGE SPARSE;
ALTER COMPONENT Burning SET STORAGE SPARSE;
ALTER COMPONENT Burning SET STORAGE SPARSE;
SELECT components, entities FROM sys.archetypes WHERE entities > 0;
--> {} | 11
SELECT entity, x, heat FROM {Position, Burning};
--> #7 | 60 | 6
--> #10 | 90 | 9
