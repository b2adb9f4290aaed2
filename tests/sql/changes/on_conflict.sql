CREATE COMPONENT Stock (item TEXT PRIMARY KEY, amount INT CHECK (amount < 100), code INT UNIQUE);
INSERT INTO Stock VALUES ('axe', 1, 1), ('bow', 2, 2);

INSERT INTO Stock VALUES ('axe', 9, 9), ('cap', 3, 3), ('cap', 4, 4), ('dye', 5, 2) ON CONFLICT DO NOTHING
RETURNING entity, item, amount;
-- changed: 1
--> #3 | cap | 3

INSERT INTO Stock (item, amount) VALUES ('axe', 10), ('elm', 20)
ON CONFLICT (item) DO UPDATE SET amount = Stock.amount + excluded.amount RETURNING entity, amount;
-- changed: 2
--> #1 | 11
--> #4 | 20
INSERT INTO Stock (item, amount) VALUES ('axe', 5), ('bow', 5)
ON CONFLICT (item) DO UPDATE SET amount = excluded.amount WHERE excluded.amount > Stock.amount;
-- changed: 1
SELECT item, amount, code FROM Stock;
--> axe | 11 | 1
--> bow | 5 | 2
--> cap | 3 | 3
--> elm | 20 | NULL

-- Other constraints still hold.
INSERT INTO Stock VALUES ('fan', 1, 1) ON CONFLICT (item) DO NOTHING;
-- error: constraint
INSERT INTO Stock (item) VALUES ('axe') ON CONFLICT (item) DO UPDATE SET amount = 100;
-- error: constraint
INSERT INTO Stock (item) VALUES ('axe') ON CONFLICT (item) DO UPDATE SET code = 2;
-- error: constraint
INSERT INTO Stock (item) VALUES ('axe'), ('axe') ON CONFLICT (item) DO UPDATE SET amount = 0;
-- error: cardinality
INSERT INTO Stock (item) VALUES ('axe') ON CONFLICT (amount) DO NOTHING;
-- error: invalid_statement

-- The rows that the statement's WITH has written count as written too.
CREATE TABLE Once (k INT UNIQUE, v INT);
WITH s AS (INSERT INTO Once VALUES (3, 5) RETURNING k)
INSERT INTO Once VALUES (3, 6) ON CONFLICT (k) DO UPDATE SET v = Once.v + 1;
-- error: cardinality
INSERT INTO Once VALUES (3, 5);
WITH s AS (INSERT INTO Once VALUES (3, 0) ON CONFLICT (k) DO UPDATE SET v = Once.v + 1)
INSERT INTO Once VALUES (3, 0) ON CONFLICT (k) DO UPDATE SET v = Once.v + 1;
-- error: cardinality
WITH s AS (INSERT INTO Once VALUES (4, 1))
INSERT INTO Once VALUES (3, 0) ON CONFLICT (k) DO UPDATE SET v = Once.v + 1 RETURNING v;
--> 6
CREATE RELATION Met (times INT DEFAULT 1);
WITH s AS (INSERT INTO Met (source, target) SELECT entity, entity FROM Once)
INSERT INTO Met (source, target) SELECT entity, entity FROM Once ON CONFLICT DO UPDATE SET times = Met.times + 1;
-- error: cardinality
WITH s AS (INSERT INTO Once VALUES (3, 0) ON CONFLICT (k) DO UPDATE SET v = 0 WHERE false)
INSERT INTO Once VALUES (3, 0) ON CONFLICT (k) DO UPDATE SET v = Once.v + 1 RETURNING v;
--> 7

-- However many rows there are, they meet the keys of before, and uniqueness holds as of the end.
CREATE TABLE Shifted (k INT UNIQUE);
INSERT INTO Shifted SELECT i FROM range(5000);
INSERT INTO Shifted SELECT i FROM range(5000) ON CONFLICT (k) DO UPDATE SET k = Shifted.k + 1;
-- changed: 5000
INSERT INTO Shifted SELECT CASE WHEN i IN (0, 5000) THEN 1 ELSE -i END FROM range(5001)
ON CONFLICT (k) DO UPDATE SET k = 0;
-- error: cardinality
INSERT INTO Shifted SELECT i FROM range(4000, 10000) ON CONFLICT (k) DO UPDATE SET k = -Shifted.k;
SELECT count(*), min(k), max(k) FROM Shifted;
--> 9999 | -5000 | 9999
