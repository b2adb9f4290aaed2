-- Sharing. NULL is a value of the determinant like any other, and NaN equals NaN.
CREATE COMPONENT Ship (id INT UNIQUE, model TEXT, span DOUBLE DEFAULT 1 CHECK (span > 0), mass INT, CHECK (id > 0));
CREATE INDEX by_mass ON Ship (mass DESC);
INSERT INTO Ship VALUES (1, 'a name too long for a cell', 0.0 / 0, 5), (2, 'a name too long for a cell', 'NaN'::DOUBLE, 5),
  (3, 'b', 2, NULL), (4, NULL, NULL, NULL), (5, 'b', 2, 6);
NORMALIZE Ship (model -> span, mass) INTO Model;
-- error: constraint
-- message: with model = 'b', #3 has mass = NULL but #5 has mass = 6
UPDATE Ship SET mass = 6 WHERE id = 3;
BEGIN;
NORMALIZE Ship (model -> span, mass) INTO Model;
ROLLBACK;
NORMALIZE Ship (model -> span, mass) INTO Model;
-- changed: 2
SELECT entity, id, Model->Model.model, Model->Model.span, Model->Model.mass FROM Ship;
--> #1 | 1 | a name too long for a cell | NaN | 5
--> #2 | 2 | a name too long for a cell | NaN | 5
--> #3 | 3 | b | 2 | 6
--> #4 | 4 | NULL | NULL | NULL
--> #5 | 5 | b | 2 | 6
SELECT replace(sql, ' STORAGE SPARSE', '') FROM sys.schema;
--> CREATE COMPONENT Ship (id INT, Model ENTITY ON DELETE RESTRICT, UNIQUE (id), CHECK (id > 0))
--> CREATE COMPONENT Model (model TEXT, span DOUBLE DEFAULT 1, mass INT, UNIQUE (model), CHECK (span > 0))
--> CREATE INDEX by_mass ON Model (mass DESC)
DELETE FROM Model;
-- error: constraint

CREATE COMPONENT Keyless (k INT, v FLOAT NOT NULL);
INSERT INTO Keyless VALUES (NULL, 0.0), (NULL, -0.0);
NORMALIZE Keyless (k -> v) INTO K;
-- error: constraint
-- message: v = -0
UPDATE Keyless SET v = 3;
NORMALIZE Keyless (k -> v) INTO K;
SELECT K->K.k, K->K.v FROM Keyless;
--> NULL | 3
--> NULL | 3
INSERT INTO Keyless VALUES (NULL);
-- error: constraint

-- Splitting: one value is enough to get the component.
CREATE COMPONENT Beacon (name TEXT, khz INT UNIQUE, channel TEXT, owner ENTITY ON DELETE SET NULL);
INSERT INTO Beacon VALUES ('both', 1, 'x', #1), ('one', NULL, 'y', NULL), ('none', NULL, NULL, NULL);
NORMALIZE Beacon (khz, channel, owner) INTO Dme;
-- changed: 2
DELETE FROM {Ship} WHERE id = 1;
SELECT *, entity HAS Dme FROM {Beacon, OPTIONAL Dme};
--> both | 1 | x | NULL | true
--> one | NULL | y | NULL | true
--> none | NULL | NULL | NULL | false
UPDATE Dme SET khz = 1;
-- error: constraint

CREATE COMPONENT Unused (a INT, b INT, c INT);
NORMALIZE Unused (a -> b) INTO A;
-- changed: 0
NORMALIZE Unused (c) INTO C;
-- changed: 0

-- Relations.
CREATE RELATION Docks (colour TEXT, kind INT, fee INT);
INSERT INTO Docks VALUES (#2, #4, 'red', 1, 10), (#3, #4, 'red', 2, 20), (#3, #5, 'blue', 1, 10);
NORMALIZE Docks (source -> colour) INTO Paint;
-- error: constraint
-- message: the link from #3 to #4 has colour = 'red' but the link from #3 to #5
NORMALIZE Docks (target -> colour) INTO Paint;
NORMALIZE Docks (kind -> fee) INTO Kind;
SELECT source, target, target->Paint.colour, Kind->Kind.kind, Kind->Kind.fee FROM Docks;
--> #2 | #4 | red | 1 | 10
--> #3 | #4 | red | 2 | 20
--> #3 | #5 | blue | 1 | 10
NORMALIZE Docks (Kind -> target) INTO X;
-- error: invalid_statement
NORMALIZE Docks (Kind) INTO X;
-- error: invalid_statement

-- Nothing else is broken in silence.
CREATE COMPONENT P (a INT, b INT, c INT);
INSERT INTO P VALUES (1, 1, 1), (1, 1, 2);
CREATE VIEW Everything AS SELECT * FROM P;
NORMALIZE P (b) INTO Q;
-- error: dependency
-- message: view Everything
DROP VIEW Everything;
CREATE VIEW Shadowed AS SELECT a FROM P;
NORMALIZE P (a -> b) INTO Q;
-- error: dependency
DROP VIEW Shadowed;
CREATE BUNDLE Kit AS {P(b = 2)};
NORMALIZE P (b) INTO Q;
-- error: dependency
-- message: bundle Kit
DROP BUNDLE Kit;
CREATE SYSTEM grow AS UPDATE P SET b = b + 1;
NORMALIZE P (b) INTO Q;
-- error: dependency
-- message: system grow
CREATE OR REPLACE SYSTEM grow AS INSERT INTO P VALUES (1, NULL, 3);
NORMALIZE P (a) INTO Q;
-- error: dependency
CREATE OR REPLACE SYSTEM grow AS INSERT INTO P VALUES (1);
NORMALIZE P (a) INTO Q;
-- error: dependency
DROP SYSTEM grow;
CREATE INDEX across ON P (b, c);
NORMALIZE P (b) INTO Q;
-- error: dependency
-- message: index across
DROP INDEX across;
CREATE UNIQUE INDEX one_each ON P (c);
NORMALIZE P (c -> b) INTO Q;
-- error: dependency
-- message: index one_each
ALTER COMPONENT P ADD CHECK (b <= c);
NORMALIZE P (a -> b) INTO Q;
-- error: dependency
-- message: CHECK (b <= c)
CREATE VIEW Untouched AS SELECT c FROM P;
NORMALIZE P (a) INTO Q;
SELECT sum(c) FROM Untouched;
--> 3
CREATE COMPONENT Part (whole ENTITY ON DELETE CASCADE, n INT);
NORMALIZE Part (whole -> n) INTO Whole;
-- error: dependency

-- Names.
NORMALIZE P (b -> B) INTO Z;
-- error: duplicate_name
NORMALIZE P (nope) INTO Z;
-- error: unknown_name
-- at: nope
NORMALIZE P (b) INTO Ship;
-- error: duplicate_name
CREATE COMPONENT W (x INT, y INT, z INT);
NORMALIZE W (x -> y) INTO Z;
-- error: duplicate_name
-- at: Z
CREATE SINGLETON S (x INT);
NORMALIZE S (x) INTO Z;
-- error: invalid_statement
