-- skip file: no_caches
-- The runner repeats each query, so a second run of the same text is a hit.
CREATE COMPONENT Unit (hp INT, mana INT);
CREATE COMPONENT Aim (who ENTITY);
CREATE SINGLETON Seen (hits BIGINT);
INSERT INTO Unit SELECT i, 0 FROM range(10000);
INSERT INTO Aim VALUES (#3);

SELECT cache FROM sys.caches;
--> plans
--> matches
--> results
--> partials
SELECT sum(hp) FROM Unit;
--> 49995000
SELECT cache FROM sys.caches WHERE cache IN ('plans', 'results') AND hits > 0 AND entries > 0;
--> plans
--> results

-- A write to a column that a query does not read leaves its result cached: both runs hit.
UPDATE Unit SET mana = mana + 1;
UPDATE Seen SET hits = (SELECT hits FROM sys.caches WHERE cache = 'results');
SELECT sum(hp) FROM Unit;
--> 49995000
SELECT c.hits - Seen.hits FROM sys.caches c WHERE cache = 'results';
--> 2

UPDATE Unit SET hp = hp + 5 WHERE entity = #9000;
SELECT sum(hp) FROM Unit;
--> 49995005

-- A rollback brings back old data, and later writes must not look like those it undid.
BEGIN;
UPDATE Unit SET hp = 1;
SELECT sum(hp) FROM Unit;
--> 10000
ROLLBACK;
UPDATE Unit SET hp = 2;
SELECT sum(hp) FROM Unit;
--> 20000

-- What a reference leads to is part of what a query reads.
SELECT who->Unit.hp FROM Aim;
--> 2
UPDATE Unit SET hp = 7 WHERE entity = #3;
SELECT who->Unit.hp FROM Aim;
--> 7
DELETE FROM Unit WHERE entity = #3;
SELECT who->Unit.hp FROM Aim;
--> NULL

-- So are its parameters, with their types.
SELECT count(*) / :n FROM Unit;
-- with: n = 2
--> 4999
SELECT count(*) / :n FROM Unit;
-- with: n = 2.0
--> 4999.5
