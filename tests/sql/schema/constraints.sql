CREATE COMPONENT Health (hp INT NOT NULL DEFAULT 100 CHECK (hp <= 500), shield INT CHECK (shield < hp));
CREATE COMPONENT Account (id INT PRIMARY KEY, mail TEXT UNIQUE);
INSERT INTO Health (hp) VALUES (10), (20), (400);

-- A violation names the component, the field, the entity and the value.
UPDATE Health SET hp = hp + 377;
-- error: constraint
-- message: Health
-- message: hp
-- message: #3
-- message: 777
UPDATE Health SET hp = nullif(hp, 20);
-- error: constraint
-- message: Health
-- message: hp
-- message: #2
-- message: NULL
INSERT INTO Health (hp) VALUES (1), (2), (3), (4), (5), (NULL);
-- error: constraint
INSERT INTO Health (hp) VALUES (501);
-- error: constraint

-- A check passes on NULL, and sees the fields that the statement did not write.
UPDATE Health SET shield = 9 WHERE hp = 10;
UPDATE Health SET hp = 9 WHERE hp = 10;
-- error: constraint
UPDATE Health SET hp = 9, shield = 8 WHERE hp = 10;

-- Failed inserts used up no ids.
INSERT INTO Account VALUES (1, 'a@x'), (2, NULL), (3, NULL) RETURNING entity;
--> #4
--> #5
--> #6
UPDATE Account SET mail = 'a@x' WHERE id = 3;
-- error: constraint
-- message: Account
-- message: mail
-- message: a@x
-- message: #
INSERT INTO Account VALUES (1, 'b@x');
-- error: constraint
INSERT INTO Account VALUES (NULL, 'b@x');
-- error: constraint
INSERT INTO Account VALUES (8, 'b@x'), (8, 'c@x');
-- error: constraint

-- Uniqueness is judged when the statement ends.
UPDATE Account SET id = id + 1;
UPDATE Account SET id = 6 - id;
SELECT entity, id FROM Account;
--> #4 | 4
--> #5 | 3
--> #6 | 2

-- Every way of attaching a component is checked.
UPDATE Account ADD Health(hp = 600);
-- error: constraint
UPDATE Health ADD Account;
-- error: constraint
UPDATE Health ADD Account(id = 77);
-- error: constraint
INSERT INTO Account (entity, id) VALUES (#1, 4);
-- error: constraint

-- Removing or deleting frees a key.
UPDATE Account REMOVE Account WHERE id = 4;
DELETE FROM Account WHERE id = 3;
INSERT INTO Account VALUES (4, 'a@x'), (3, NULL);
-- changed: 2

CREATE COMPONENT Wrong (n INT CHECK (n + 1));
-- error: type_mismatch
CREATE COMPONENT Wrong (n INT CHECK (m > 1));
-- error: unknown_name

-- The schema's SQL keeps the name of a key, unless it is the usual one.
CREATE COMPONENT Named (a INT UNIQUE, b INT, CONSTRAINT just_one UNIQUE (b)) STORAGE ARCHETYPE;
SELECT sql FROM sys.schema WHERE name = 'Named';
--> CREATE COMPONENT Named (a INT, b INT, UNIQUE (a), CONSTRAINT just_one UNIQUE (b))
CREATE COMPONENT Unkeyed (r ENTITY ON DELETE SET NULL PRIMARY KEY);
-- error: invalid_statement
