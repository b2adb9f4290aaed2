CREATE COMPONENT A (a INT);
CREATE COMPONENT B STORAGE SPARSE;
CREATE COMPONENT C (owner ENTITY ON DELETE CASCADE, pal ENTITY ON DELETE SET NULL, boss ENTITY ON DELETE RESTRICT, any_one ENTITY);
CREATE RELATION R STORAGE ARCHETYPE;
INSERT INTO {A, B, C} DEFAULT VALUES;
INSERT INTO A VALUES (2);
INSERT INTO R VALUES (#2, #1);

SELECT * FROM components(#1);
-- columns: name
--> A
--> B
--> C
SELECT name FROM components(:e);
-- with: e = #2
--> A
SELECT name FROM components('#9') UNION ALL SELECT name FROM components(NULL);
-- rows: 0

SELECT a.entity, count(*) FROM A a, components(a.entity) GROUP BY 1;
--> #1 | 3
--> #2 | 1
SELECT entity FROM A WHERE EXISTS (SELECT 1 FROM components(entity) WHERE name = 'B');
--> #1
SELECT name FROM components((SELECT max(entity) FROM A));
--> A

-- It follows the data and the schema, and holds neither back.
CREATE VIEW Parts AS SELECT name FROM components(#1);
UPDATE A REMOVE B;
SELECT * FROM Parts;
--> A
--> C

SELECT f.name, on_delete FROM components(#1) c JOIN sys.fields f ON f.component = c.name;
--> a | NULL
--> owner | cascade
--> pal | set null
--> boss | restrict
--> any_one | NULL

DROP COMPONENT C;
SELECT * FROM Parts;
--> A

SELECT * FROM components(1);
-- error: type_mismatch
SELECT * FROM components();
-- error: invalid_argument
-- hint: components(#12)
