CREATE COMPONENT Position (x INT DEFAULT 0, y INT DEFAULT 0);
CREATE COMPONENT Health (hp INT DEFAULT 100);
CREATE COMPONENT Enemy;

INSERT INTO Position VALUES (1, 2), (3, DEFAULT);
-- changed: 2
INSERT INTO {Health, Position} VALUES (5, 6, 7);
INSERT INTO {Position, Health(hp = 20), Enemy} (y) SELECT i FROM range(8, 10);
INSERT INTO {Position, Health} DEFAULT VALUES;
INSERT INTO Position (y, x) VALUES (NULL, :x);
-- with: x = 4
INSERT INTO Position SELECT 1, 1 WHERE false;
-- changed: 0
SELECT entity, x, y, hp, entity HAS Enemy FROM {Position, OPTIONAL Health};
--> #1 | 1 | 2 | NULL | false
--> #2 | 3 | 0 | NULL | false
--> #3 | 6 | 7 | 5 | false
--> #4 | 0 | 8 | 20 | true
--> #5 | 0 | 9 | 20 | true
--> #6 | 0 | 0 | 100 | false
--> #7 | 4 | NULL | NULL | false

-- Naming entity attaches to entities that exist.
INSERT INTO {Health, Enemy} (entity, hp) SELECT entity, x FROM Position WHERE entity IN (#1, #7);
-- changed: 2
SELECT entity, hp FROM {Position, Health, Enemy} WHERE x > 0;
--> #1 | 1
--> #7 | 4
INSERT INTO Health (entity) VALUES (#2), (#3);
-- error: constraint
-- message: #3
INSERT INTO Health (entity) VALUES (#2), (#2);
-- error: cardinality
-- message: #2
INSERT INTO Health (entity) VALUES (#2), (#99);
-- error: dead_entity
-- message: #99
INSERT INTO Health (entity) VALUES (#2v1);
-- error: dead_entity

INSERT INTO Position (x) VALUES (1, 2);
-- error: invalid_statement
INSERT INTO Position (x, y) SELECT 1;
-- error: invalid_statement
INSERT INTO Position (x, x) VALUES (1, 2);
-- error: invalid_statement
INSERT INTO Position (hp) VALUES (1);
-- error: unknown_name
INSERT INTO {Position, NOT Enemy} DEFAULT VALUES;
-- error: invalid_statement
INSERT INTO {Position OR Health} DEFAULT VALUES;
-- error: invalid_statement

-- An insert does not read its own rows.
INSERT INTO Position SELECT x + 100, y FROM Position;
-- changed: 7
INSERT INTO Health VALUES ((SELECT count(*) FROM Health)), ((SELECT count(*) FROM Health)) RETURNING hp;
--> 6
--> 6

-- A query without columns gives entities with nothing but tags and defaults.
INSERT INTO {Health, Enemy} SELECT FROM range(2) RETURNING hp;
--> 100
--> 100
INSERT INTO Enemy SELECT FROM range(5000);
-- changed: 5000
