SNAPSHOT nothing;
CREATE COMPONENT Unit (name TEXT, hp INT, speed DOUBLE, old INT, kind TEXT);
CREATE COMPONENT Part (whole ENTITY ON DELETE CASCADE, lost ENTITY);
CREATE COMPONENT Rank (rank INT PRIMARY KEY CHECK (rank > 0)) STORAGE SPARSE;
CREATE COMPONENT Shade;
CREATE RELATION Likes (since INT);
CREATE SINGLETON Game (level INT DEFAULT 1, hero ENTITY);
CREATE INDEX by_hp ON Unit (hp);
CREATE VIEW Names AS SELECT name FROM Unit;
CREATE BUNDLE Pawn AS {Unit};
CREATE SYSTEM heal AS UPDATE Unit SET hp = hp + 1 + floor(random());
INSERT INTO Unit (name) VALUES ('gone'), ('gone too'), ('gone as well');
DELETE FROM Unit WHERE name <> 'gone too';
INSERT INTO {Unit, Rank, Shade} VALUES ('a knight with a long name', 10, 1.5, 1, 'k', 1);
DELETE FROM Unit WHERE name = 'gone too';
INSERT INTO {Unit, Part} VALUES ('squire', NULL, 2.5, 2, 's', #3v1, #1);
INSERT INTO Likes VALUES (#2v1, #3v1, 4);
UPDATE Game SET level = 3, hero = #3v1;
SET seed = 5;
TICK 2;
SAVE 'old.entable';
CREATE COMPONENT Next AS SELECT random() AS draw;
COPY (SELECT draw::TEXT || 'x' AS draw FROM Next) TO 'draw.csv';

-- New code, in a world without entities.
RESTORE nothing;
CREATE COMPONENT Unit (speed FLOAT, hp BIGINT, name TEXT, mana INT NOT NULL DEFAULT 5, kind INT DEFAULT 9, note TEXT) TRACKED;
CREATE SINGLETON Game (level BIGINT, hero ENTITY, weather TEXT DEFAULT 'fair');
CREATE RELATION Shade;
CREATE SYSTEM heal AS UPDATE Unit SET hp = hp + 100;
CREATE INDEX by_name ON Unit (name);
SET history = 4;
TICK 3;
IMPORT WORLD 'old.entable';
-- columns: saved, entity
--> #2v1 | #2v1
--> #3v1 | #3v1
-- changed: 2
-- warning: Unit.old is left out
-- warning: Unit.kind is left out: it was saved as TEXT, and here it is INT
-- warning: component Shade is left out: here it is a relation
-- warning: saved systems are left out: heal
-- warning: saved views are left out: Names
-- warning: saved bundles are left out: Pawn
-- warning: saved indexes are left out: by_hp
-- warnings: 7
SELECT entity, * FROM Unit;
--> #3v1 | 1.5 | 12 | a knight with a long name | 5 | 9 | NULL
--> #2v1 | 2.5 | NULL | squire | 5 | 9 | NULL
SELECT whole, lost FROM Part;
--> #3v1 | #1
SELECT *, current_tick() FROM Game;
--> 3 | #3v1 | fair | 2
SELECT count(*) FROM sys.snapshots WHERE name IS NULL;
--> 0

-- Ids and random numbers go on as they would have.
CREATE COMPONENT Next AS SELECT random() AS draw;
SELECT entity, draw::TEXT || 'x' = (SELECT draw FROM 'draw.csv') FROM Next;
--> #1v1 | true
TICK;
SELECT hp FROM Unit WHERE name = 'a knight with a long name';
--> 112

-- A component that was created has its constraints.
IMPORT WORLD 'old.entable';
-- error: constraint
-- message: Rank
UPDATE Rank SET rank = 0;
-- error: constraint
UPDATE Rank SET rank = 2;

-- Beside other entities, ids are new and the singletons stay.
UPDATE Game SET level = 8;
BEGIN;
IMPORT WORLD 'old.entable';
-- warning: singleton Game is left out
SELECT u.entity > #3v1, u.whole > #3v1, u.whole->Rank.rank, u.lost, l.target = u.whole, l.since
FROM {Unit, Part} u JOIN Likes l ON l.source = u.entity;
--> false | false | 2 | #1 | true | 4
--> true | true | 1 | #0 | true | 4
SELECT level, current_tick() FROM Game;
--> 8 | 3
SELECT count(*) FROM {ADDED Unit};
--> 2
ROLLBACK;
SELECT count(*) FROM Unit;
--> 2

-- A singleton that is unknown is created, and its references lead to the copies.
DROP SINGLETON Game;
IMPORT WORLD 'old.entable';
SELECT level, hero > #3v1, hero->Rank.rank FROM Game;
--> 3 | true | 1

-- What does not fit changes nothing.
RESTORE nothing;
CREATE COMPONENT Big (n BIGINT);
INSERT INTO Big SELECT nullif(i * 300000, 0) FROM range(10000);
SAVE 'big.entable';
RESTORE nothing;
CREATE COMPONENT Big (n INT);
IMPORT WORLD 'big.entable';
-- error: out_of_range
-- message: Big.n cannot be converted
DROP COMPONENT Big;
CREATE COMPONENT Big (n DOUBLE, must INT NOT NULL);
IMPORT WORLD 'big.entable';
-- error: constraint
-- message: Big.must
DROP COMPONENT Big;
CREATE COMPONENT Big (n DOUBLE CHECK (n < 1e9));
IMPORT WORLD 'big.entable';
-- error: constraint
DROP COMPONENT Big;
CREATE COMPONENT Big (n DOUBLE, luck FLOAT DEFAULT random());
IMPORT WORLD 'big.entable';
-- warnings: 0
SELECT count(n), max(n), count(DISTINCT luck) > 9900 FROM Big;
--> 9999 | 2999700000 | true

IMPORT WORLD 'draw.csv';
-- error: bad_file
IMPORT WORLD 'absent.entable';
-- error: io
CREATE SYSTEM s AS IMPORT WORLD 'big.entable';
-- error: invalid_statement

-- LOAD says what logic it replaces.
CREATE SYSTEM grow AS UPDATE Big SET n = n + 1;
CREATE INDEX by_n ON Big (n);
LOAD 'big.entable';
-- warning: drops or changes grow; IMPORT WORLD keeps them
-- warning: drops or changes by_n
-- warnings: 2
