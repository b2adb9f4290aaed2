CREATE COMPONENT Unit (id INT);
CREATE COMPONENT Shield (power INT DEFAULT 50, kind TEXT DEFAULT 'wood');
CREATE COMPONENT Awake;
CREATE COMPONENT Asleep;
INSERT INTO {Unit, Asleep} SELECT i FROM range(1, 11);

UPDATE Unit ADD Shield(power = id * 2) WHERE id <= 2;
-- changed: 2

-- Where the component is present, only the named fields are written.
UPDATE Unit ADD Shield(kind = 'iron') WHERE id IN (2, 3);
UPDATE Unit ADD Shield WHERE id IN (1, 4);
SELECT id, power, kind FROM {Unit, Shield};
--> 1 | 2 | wood
--> 2 | 4 | iron
--> 3 | 50 | iron
--> 4 | 50 | wood

-- The clauses come in any order, read the old values, and move an entity once.
UPDATE Unit REMOVE Asleep ADD Awake, Shield(power = id) SET id = id + 100 WHERE id IN (4, 5);
SELECT entity, id, power FROM {Unit, Shield, Awake, NOT Asleep};
--> #4 | 104 | 4
--> #5 | 105 | 5
SELECT count(*) FROM sys.archetypes WHERE components LIKE '%Awake, Asleep%' OR components = '{Unit}';
--> 0
UPDATE {Unit, Shield} SET id = power REMOVE Shield WHERE id = 3;
SELECT id, entity HAS Shield FROM Unit WHERE entity = #3;
--> 50 | false

-- An entity that moves to an archetype that also matches is not met again.
UPDATE Unit SET id = id + 1 ADD Awake;
-- changed: 10
SELECT sum(id), count(*) FROM {Unit, Awake};
--> 312 | 10

UPDATE Unit REMOVE Shield, Asleep;
UPDATE Unit REMOVE Shield;
SELECT count(*) FROM {Shield OR Asleep};
--> 0

-- With nothing left an entity stays alive, and what it gains starts from the defaults.
UPDATE Unit REMOVE Unit, Awake;
SELECT count(*), bool_and(alive(entity)) FROM {};
--> 10 | true
UPDATE {} ADD Shield WHERE entity = #2;
SELECT * FROM Shield;
--> 50 | wood

UPDATE {} ADD Awake REMOVE Awake;
-- error: invalid_statement
UPDATE Shield SET power = 1 ADD Shield(power = 2);
-- error: invalid_statement
UPDATE {} ADD Shield(power = 1, power = 2);
-- error: invalid_statement
UPDATE {} ADD Shield(weight = 1);
-- error: unknown_name
UPDATE {} REMOVE Missing;
-- error: unknown_name
UPDATE {} ADD Awake ADD Asleep;
-- error: syntax

-- Across many pages, every row keeps its own values.
INSERT INTO Unit SELECT i FROM range(10000);
UPDATE Unit ADD Shield(power = -id) WHERE id % 3 = 0;
UPDATE Unit ADD Awake;
UPDATE Unit REMOVE Shield WHERE id % 2 = 0;
SELECT count(*), count(power), sum(id + power), sum(id) FROM {Unit, Awake, OPTIONAL Shield};
--> 10000 | 1667 | 0 | 49995000
