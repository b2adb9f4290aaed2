CREATE COMPONENT A (a INT);
CREATE COMPONENT B (b INT);
CREATE COMPONENT S (s INT) STORAGE SPARSE;
INSERT INTO A VALUES (1);
INSERT INTO {A, B} VALUES (2, 20);
INSERT INTO B VALUES (30);
INSERT INTO {A, S} VALUES (4, 400);
INSERT INTO B VALUES (50);
UPDATE B REMOVE B WHERE b = 50;
CREATE INDEX by_a ON A (a);

-- Only #1 had nothing else. #5 had nothing at all, and is not touched.
DROP COMPONENT A;
SELECT entity, * FROM {OPTIONAL B, OPTIONAL S};
--> #2 | 20 | NULL
--> #3 | 30 | NULL
--> #4 | NULL | 400
--> #5 | NULL | NULL
SELECT count(*) FROM sys.indexes WHERE name = 'by_a';
--> 0
SELECT * FROM A;
-- error: unknown_name
DROP COMPONENT A;
-- error: unknown_name
DROP COMPONENT IF EXISTS A;

-- A new component of the same name starts empty.
CREATE COMPONENT A (label TEXT);
SELECT * FROM A;
-- columns: label
-- rows: 0

DROP TABLE S;
SELECT entity FROM {};
--> #2
--> #3
--> #5

-- The entities that a drop destroys obey delete rules.
CREATE COMPONENT Child (parent ENTITY ON DELETE CASCADE);
CREATE COMPONENT Guard (ward ENTITY ON DELETE RESTRICT);
INSERT INTO Child VALUES (#2);
INSERT INTO Guard VALUES (#3);
DROP COMPONENT B;
-- error: constraint
DROP COMPONENT Guard;
DROP COMPONENT B;
SELECT entity FROM {};
--> #5
