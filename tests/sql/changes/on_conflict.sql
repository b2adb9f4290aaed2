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
