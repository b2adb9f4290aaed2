-- What SQL may do with the OBJECT type. Objects themselves come only from C++; see host_objects_test.cc.
CREATE COMPONENT Model (id INT, mesh OBJECT);
INSERT INTO Model VALUES (1, NULL), (2, NULL);
SELECT id, mesh, mesh IS NULL, mesh IS NOT NULL, coalesce(mesh, NULL) FROM Model ORDER BY id DESC;
-- types: INT, OBJECT, BOOL, BOOL, OBJECT
--> 2 | NULL | true | false | NULL
--> 1 | NULL | true | false | NULL
SELECT count(mesh), count(*), arg_max(mesh, id) FROM Model;
--> 0 | 2 | NULL
SELECT mesh FROM Model UNION ALL SELECT CAST(NULL AS OBJECT);
-- rows: 3
SELECT type FROM sys.fields WHERE name = 'mesh';
--> OBJECT

SELECT id FROM Model WHERE mesh = mesh;
-- error: type_mismatch
-- message: = cannot compare OBJECT values
-- hint: tests it for NULL
-- at: mesh = mesh
SELECT mesh IS DISTINCT FROM NULL FROM Model;
-- error: type_mismatch
SELECT mesh IN (NULL) FROM Model;
-- error: type_mismatch
SELECT mesh IN (SELECT mesh FROM Model) FROM Model;
-- error: type_mismatch
SELECT (id, mesh) NOT IN (SELECT id, mesh FROM Model) FROM Model;
-- error: type_mismatch
SELECT CASE mesh WHEN mesh THEN 1 END FROM Model;
-- error: type_mismatch
SELECT a.id FROM Model a JOIN Model b USING (mesh);
-- error: type_mismatch
SELECT nullif(mesh, mesh) FROM Model;
-- error: type_mismatch
SELECT count(*) FROM Model GROUP BY mesh;
-- error: type_mismatch
-- message: GROUP BY
SELECT id FROM Model ORDER BY mesh;
-- error: type_mismatch
-- message: ORDER BY
SELECT string_agg('a', ',' ORDER BY mesh) FROM Model;
-- error: type_mismatch
-- message: ORDER BY
SELECT DISTINCT id, mesh FROM Model;
-- error: type_mismatch
-- message: DISTINCT
SELECT count(DISTINCT mesh) FROM Model;
-- error: type_mismatch
-- message: DISTINCT
SELECT min(mesh) FROM Model;
-- error: type_mismatch
SELECT arg_min(id, (id, mesh)) FROM Model;
-- error: type_mismatch
SELECT mesh FROM Model UNION SELECT mesh FROM Model;
-- error: type_mismatch
-- message: UNION
SELECT mesh FROM Model EXCEPT ALL SELECT mesh FROM Model;
-- error: type_mismatch
SELECT mesh FROM Model INTERSECT SELECT mesh FROM Model;
-- error: type_mismatch
WITH RECURSIVE r AS (SELECT mesh FROM Model UNION SELECT mesh FROM r) SELECT * FROM r;
-- error: type_mismatch

SELECT CAST(mesh AS TEXT) FROM Model;
-- error: type_mismatch
-- message: cannot cast OBJECT to TEXT
SELECT 'a' || mesh FROM Model;
-- error: type_mismatch
SELECT concat('a', mesh) FROM Model;
-- error: type_mismatch
SELECT CAST('a' AS OBJECT);
-- error: type_mismatch
SELECT mesh + 1 FROM Model;
-- error: type_mismatch
-- hint: only carries
UPDATE Model SET mesh = 'cube';
-- error: type_mismatch
-- hint: comes from the host

CREATE INDEX by_mesh ON Model (id, mesh);
-- error: type_mismatch
-- message: Model.mesh is an OBJECT
CREATE COMPONENT Skin (texture OBJECT UNIQUE);
-- error: type_mismatch
COPY Model TO 'models.csv';
-- error: type_mismatch
-- message: mesh is an OBJECT
COPY Model TO 'models.json';
-- error: type_mismatch
COPY (SELECT id, 'cube' AS mesh FROM Model) TO 'models.csv';
COPY Model FROM 'models.csv';
-- error: type_mismatch
-- message: mesh is an OBJECT
COPY (SELECT id FROM Model) TO 'ids.csv';
COPY Model (id) FROM 'ids.csv';
-- changed: 2
