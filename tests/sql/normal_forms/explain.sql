CREATE COMPONENT Ship (id INT, model TEXT, span INT);
EXPLAIN NORMAL FORM Ship;
-- columns: kind, determinant, dependents, violates, wasted_bytes, fix
-- types: TEXT, TEXT, TEXT, TEXT, BIGINT, TEXT
--> normal form | not established | it takes two rows to show a dependency | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL
-- warning: today's data only

-- A transitive dependency. Three of the six rows repeat a span, of 4 bytes.
INSERT INTO Ship VALUES (1, 'a', 10), (2, 'a', 10), (3, 'b', 20), (4, 'b', 20), (5, 'c', 10), (6, 'c', 10);
EXPLAIN NORMAL FORM Ship;
--> normal form | 2NF | model determines span and is not a key | 3NF | NULL | NULL
--> dependency | model | span | 3NF | 12 | NORMALIZE Ship (model -> span) INTO Model
--> key | entity | NULL | NULL | NULL | NULL
--> key | id | NULL | NULL | NULL | NULL

-- There is no fix if rows outside the pattern break it.
CREATE COMPONENT Odd;
INSERT INTO {Ship, Odd} VALUES (7, 'a', 99);
EXPLAIN NORMAL FORM {Ship, NOT Odd};
--> normal form | 2NF | model determines span and is not a key | 3NF | NULL | NULL
--> dependency | model | span | 3NF | 12 | NULL
--> key | entity | NULL | NULL | NULL | NULL
--> key | id | NULL | NULL | NULL | NULL
EXPLAIN NORMAL FORM Ship;
--> normal form | 5NF | every determinant is a key, and every key is a single field | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL
--> key | id | NULL | NULL | NULL | NULL

-- Part of a key.
CREATE COMPONENT Slot AS SELECT i / 10 AS deck, i % 10 AS bay, i / 20 AS fleet FROM range(100);
EXPLAIN NORMAL FORM Slot;
--> normal form | 1NF | deck determines fleet and is only part of a key | 2NF | NULL | NULL
--> dependency | deck | fleet | 2NF | 720 | NORMALIZE Slot (deck -> fleet) INTO Deck
--> key | entity | NULL | NULL | NULL | NULL
--> key | deck, bay | NULL | NULL | NULL | NULL
NORMALIZE Slot (deck -> fleet) INTO Deck;
EXPLAIN NORMAL FORM Slot;
--> normal form | 4NF | every determinant is a key, and entity is a simple one; 5NF is not established, since the key (bay, Deck) is not simple | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL
--> key | bay, Deck | NULL | NULL | NULL | NULL

-- Overlapping keys: 3NF, but not BCNF.
CREATE COMPONENT Address (street BIGINT, city BIGINT, zip BIGINT);
INSERT INTO Address SELECT i % 20, i / 20, i / 10 FROM range(200);
EXPLAIN NORMAL FORM Address;
--> normal form | 3NF | zip determines city and is not a key, though they are part of one | BCNF | NULL | NULL
--> dependency | zip | city | BCNF | 1440 | NORMALIZE Address (zip -> city) INTO Zip
--> key | entity | NULL | NULL | NULL | NULL
--> key | street, city | NULL | NULL | NULL | NULL
--> key | street, zip | NULL | NULL | NULL | NULL

-- Three determining fields, and a field that never varies.
CREATE COMPONENT Cube AS SELECT i % 3 AS a, i / 3 % 3 AS b, i / 9 % 3 AS c,
  i % 3 + i / 3 % 3 + i / 9 % 3 > 3 AS high, 1 AS one FROM range(270);
EXPLAIN NORMAL FORM Cube;
--> normal form | 2NF | a, b, c determines high and is not a key | 3NF | NULL | NULL
--> dependency | a, b, c | high | 3NF | 243 | NORMALIZE Cube (a, b, c -> high) INTO ABC
--> key | entity | NULL | NULL | NULL | NULL
--> constant | NULL | one | NULL | 1076 | NULL

-- One repeated value in a hundred is no evidence.
CREATE COMPONENT Luck AS SELECT i % 99 AS n, i % 3 AS m FROM range(100);
EXPLAIN NORMAL FORM Luck;
--> normal form | 5NF | every determinant is a key, and every key is a single field; coincidences are set aside | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL
--> coincidence | n | m | 3NF | 8 | NORMALIZE Luck (n -> m) INTO N

-- One exception to k -> v, which the other field happens to tell apart.
CREATE COMPONENT Typo AS SELECT i % 4 AS k, i >= 199 AS late, CASE i WHEN 199 THEN 0 ELSE i % 2 END AS v FROM range(200);
EXPLAIN NORMAL FORM Typo;
--> normal form | 5NF | every determinant is a key, and every key is a single field; coincidences are set aside | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL
--> coincidence | k, late | v | 3NF | 1560 | NORMALIZE Typo (k, late -> v) INTO KLate
--> coincidence | k, v | late | 3NF | 195 | NORMALIZE Typo (k, v -> late) INTO KV

-- A single row among many, which the sample misses, refutes.
CREATE COMPONENT Nearly AS SELECT i % 4 AS k, CASE i WHEN 8191 THEN 7 ELSE i % 2 END AS v FROM range(8200);
EXPLAIN NORMAL FORM Nearly;
--> normal form | 5NF | every determinant is a key, and every key is a single field | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL

-- Fields that are NULL together are a hidden component; those of an absent one are not hidden.
CREATE COMPONENT Unit (gun_range INT, gun_ammo INT);
INSERT INTO Unit VALUES (1, 1), (1, 2), (2, 1), (2, 2), (NULL, NULL), (NULL, NULL);
EXPLAIN NORMAL FORM Unit;
--> normal form | 5NF | every determinant is a key, and every key is a single field | NULL | NULL | NULL
--> null together | NULL | gun_range, gun_ammo | NULL | 16 | NORMALIZE Unit (gun_range, gun_ammo) INTO Gun
--> key | entity | NULL | NULL | NULL | NULL
NORMALIZE Unit (gun_range, gun_ammo) INTO Gun;
EXPLAIN NORMAL FORM {Unit, OPTIONAL Gun};
--> normal form | 5NF | every determinant is a key, and every key is a single field | NULL | NULL | NULL
--> key | entity | NULL | NULL | NULL | NULL

-- Across components, names are qualified, and NORMALIZE cannot help.
CREATE COMPONENT L (x INT);
CREATE COMPONENT R (x INT);
INSERT INTO {L, R} SELECT i % 4, i % 2 FROM range(8);
EXPLAIN NORMAL FORM {L, R};
--> normal form | 2NF | L.x determines R.x and is not a key | 3NF | NULL | NULL
--> dependency | L.x | R.x | 3NF | 16 | NULL
--> key | entity | NULL | NULL | NULL | NULL

-- Relations.
CREATE RELATION Knows;
INSERT INTO Knows VALUES (#1, #3), (#1, #4), (#2, #3);
EXPLAIN NORMAL FORM Knows;
--> normal form | 5NF | a link is only its key, and not every possible pair is linked | NULL | NULL | NULL
--> key | source, target | NULL | NULL | NULL | NULL
INSERT INTO Knows VALUES (#2, #4);
EXPLAIN NORMAL FORM Knows;
--> normal form | BCNF | every determinant is a key, but sources and targets vary independently | 4NF | NULL | NULL
--> multivalued | NULL | source | target | 4NF | 16 | NULL
--> key | source, target | NULL | NULL | NULL | NULL
CREATE RELATION Visits (colour TEXT);
INSERT INTO Visits SELECT a.entity, b.entity, b.model FROM Ship a JOIN Ship b ON a.id <> b.id;
EXPLAIN NORMAL FORM Visits;
--> normal form | 1NF | target determines colour and is only part of a key | 2NF | NULL | NULL
--> dependency | target | colour | 2NF | 560 | NORMALIZE Visits (target -> colour) INTO VisitsTarget
--> key | source, target | NULL | NULL | NULL | NULL

-- Only stored rows.
CREATE VIEW Fleet AS SELECT * FROM Ship;
EXPLAIN NORMAL FORM Fleet;
-- error: invalid_statement
EXPLAIN NORMAL FORM sys.fields;
-- error: invalid_statement
EXPLAIN NORMAL FORM Shp;
-- error: unknown_name
EXPLAIN NORMAL FORM {};
-- rows: 2

-- Any pattern narrows the rows.
ALTER COMPONENT L SET TRACKED;
TICK;
UPDATE L SET x = 9 WHERE x = 0;
EXPLAIN NORMAL FORM {CHANGED L};
-- warning: (2 rows)
EXPLAIN NORMAL FORM {Ship, Knows(:whom)};
-- with: whom = #3
-- warning: (2 rows)
