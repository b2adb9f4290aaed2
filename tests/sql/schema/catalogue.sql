-- skip file: sparse
CREATE COMPONENT Position (x FLOAT NOT NULL DEFAULT 0, y DOUBLE);
CREATE COMPONENT Velocity (dx FLOAT);
CREATE COMPONENT Stunned STORAGE SPARSE;
CREATE RELATION Likes;
CREATE SINGLETON Clock (dt FLOAT);
CREATE UNIQUE INDEX by_y ON Position (y);
CREATE VIEW Moving AS SELECT x FROM {Position, Velocity};
INSERT INTO Position (x) VALUES (1), (2), (3);
UPDATE Position ADD Velocity WHERE x > 1;

SELECT name, storage, tracked, entities FROM sys.components WHERE name IN ('Position', 'Velocity', 'Stunned');
--> Position | archetype | false | 3
--> Velocity | archetype | false | 2
--> Stunned | sparse | false | 0
SELECT name, kind FROM sys.components WHERE name IN ('Position', 'Likes', 'Clock');
--> Position | component
--> Likes | relation
--> Clock | singleton
SELECT name, type, not_null, default_value FROM sys.fields WHERE component = 'Position' ORDER BY position;
--> x | FLOAT | true | 0
--> y | DOUBLE | false | NULL
SELECT name, component, fields, is_unique FROM sys.indexes WHERE component = 'Position';
--> by_y | Position | y | true
SELECT name FROM sys.schema WHERE sql LIKE 'CREATE VIEW%';
--> Moving

SELECT components, entities, bytes > 0 FROM sys.archetypes WHERE entities > 0;
--> {Position} | 1 | true
--> {Position, Velocity} | 2 | true

-- The order in which components are named makes no second archetype.
INSERT INTO {Velocity, Position} (x) VALUES (4);
SELECT components, entities FROM sys.archetypes WHERE components LIKE '%Velocity%';
--> {Position, Velocity} | 3

UPDATE Velocity REMOVE Velocity;
SELECT s.components, e.change, t.components
FROM sys.edges e JOIN sys.archetypes s ON s.id = e.source JOIN sys.archetypes t ON t.id = e.target
WHERE s.components <> '{}' AND t.components <> '{}';
--> {Position} | add | {Position, Velocity}
--> {Position, Velocity} | remove | {Position}

SELECT count(DISTINCT name) FROM sys.functions WHERE name IN ('lerp', 'arg_min', 'upper');
--> 3
SELECT * FROM sys.component;
-- error: unknown_name
-- hint: components
