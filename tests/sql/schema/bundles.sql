CREATE COMPONENT Position (x FLOAT DEFAULT 0);
CREATE COMPONENT Health (hp INT DEFAULT 100, armor INT DEFAULT 1);
CREATE COMPONENT Enemy;
CREATE COMPONENT Name (name TEXT);
CREATE BUNDLE Ghost AS {Position, Health(hp = 20), Enemy};

INSERT INTO Ghost DEFAULT VALUES;
INSERT INTO {Ghost, Name} (x, hp, name) VALUES (5, 7, 'boo');
INSERT INTO {Name, Health} VALUES ('hero', 80, 3);
INSERT INTO Name VALUES ('rock');
SELECT entity, * FROM Ghost;
-- columns: entity, x, hp, armor
--> #1 | 0 | 20 | 1
--> #2 | 5 | 7 | 1
SELECT entity FROM {Ghost, NOT Name};
--> #1

-- Its values go to new components only.
UPDATE Name ADD Ghost;
SELECT name, x, hp, armor FROM {Name, Ghost};
--> boo | 5 | 7 | 1
--> hero | 0 | 80 | 3
--> rock | 0 | 20 | 1

-- It was added in one move, so no archetype lies on the way.
SELECT count(*) FROM sys.archetypes WHERE components IN ('{Position, Name}', '{Position, Health, Name}');
--> 0

SELECT entity FROM {NOT Ghost};
-- error: invalid_statement
SELECT entity FROM {OPTIONAL Ghost};
-- error: invalid_statement
SELECT entity FROM {Ghost OR Name};
-- error: invalid_statement
CREATE BUNDLE Ghost AS {Name};
-- error: duplicate_name
CREATE BUNDLE Wrong AS {Position, Missing};
-- error: unknown_name
CREATE BUNDLE Wrong AS {Health(mana = 1)};
-- error: unknown_name
CREATE BUNDLE Wrong AS {Health(hp = 'full')};
-- error: type_mismatch
DROP COMPONENT Enemy;
-- error: dependency
-- message: Ghost

UPDATE Name REMOVE Ghost WHERE name = 'rock';
SELECT name FROM {Name, NOT Position, NOT Health, NOT Enemy};
--> rock

DROP BUNDLE Ghost;
SELECT count(*) FROM Enemy;
--> 3
SELECT * FROM Ghost;
-- error: unknown_name
