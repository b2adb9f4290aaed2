-- A filter on one table comes before a join, even where it is a LIKE or only part of an OR.
CREATE TABLE ship (name TEXT, port INT);
CREATE TABLE port (id INT, town TEXT);
INSERT INTO ship VALUES ('Argo', 1), ('Kon-Tiki', 2), ('Arrow', 2), (NULL, 1);
INSERT INTO port VALUES (1, 'Iolcus'), (2, 'Callao');

SELECT name FROM ship, port WHERE port = id AND name LIKE 'Ar%' AND town ILIKE 'c%';
--> Arrow
SELECT count(*) FROM ship, port WHERE port = id + 9 AND name LIKE 'Ar\';
--> 0
SELECT name FROM ship, port
WHERE port = id AND (name = 'Argo' AND town = 'Iolcus' OR name IS NULL AND town <> 'Callao' OR name = 'Arrow' AND id = 1);
--> Argo
--> NULL
SELECT name FROM ship, port WHERE port = id AND (name = 'Argo' AND town = 'Callao' OR town = 'Callao' AND id = 2);
--> Kon-Tiki
--> Arrow
SELECT name FROM ship, port WHERE port = id AND (name = 'Argo' AND id = 1 OR name = 'Arrow' AND id = 2);
--> Argo
--> Arrow
-- plan has: Filter name = 'Argo' OR name = 'Arrow'
-- skip: no_optimizer
