CREATE TYPE Mood AS ENUM ('idle', 'hunt', 'flee');
CREATE COMPONENT Wolf (name TEXT, mood Mood DEFAULT 'idle', hp INT DEFAULT 10, CHECK (mood <> 'flee' OR hp < 9));
CREATE SINGLETON Pack (mood Mood DEFAULT 'hunt');
INSERT INTO Wolf VALUES ('a', 'flee', 1), ('b', 'hunt', 5), ('c', DEFAULT, 9), ('hunt', NULL, 2);

SELECT name, mood, mood::INT AS code FROM Wolf ORDER BY mood;
-- types: TEXT, TEXT, INT
--> c | idle | 0
--> b | hunt | 1
--> a | flee | 2
--> hunt | NULL | NULL
SELECT name FROM Wolf WHERE mood > 'idle' AND mood <> Pack.mood;
-- plan has: mood > 'idle'
-- plan lacks: CAST(mood
--> a
SELECT name FROM Wolf WHERE mood = :m OR mood IN ('idle', :m) OR mood BETWEEN 'flee' AND 'hunt';
-- with: m = 'hunt'
--> b
--> c
SELECT min(mood), max(mood), count(DISTINCT mood), arg_min(mood, hp), string_agg(mood, '' ORDER BY mood DESC) FROM Wolf;
--> idle | flee | 3 | flee | fleehuntidle
SELECT mood, count(*) FROM Wolf WHERE hp > 1 GROUP BY mood ORDER BY 1;
--> idle | 1
--> hunt | 1
--> NULL | 1
SELECT upper(mood), mood || '!', mood LIKE 'h%', greatest(mood, 'flee'), nullif(mood, 'hunt'), 2::Mood FROM Wolf WHERE hp = 5;
--> HUNT | hunt! | true | flee | NULL | flee
SELECT coalesce(mood, 'none'), coalesce(mood, 'idle') < 'hunt' FROM Wolf WHERE hp = 2;
--> none | true
SELECT a.name FROM Wolf a JOIN Wolf b ON a.mood = b.name;
--> b
SELECT name FROM Wolf WHERE mood = (SELECT max(mood) FROM Wolf) AND mood >= ALL (SELECT mood FROM Pack) AND mood IN (SELECT mood FROM Wolf);
--> a
SELECT mood FROM Wolf UNION SELECT mood FROM Pack UNION SELECT NULL ORDER BY 1;
--> idle
--> hunt
--> flee
--> NULL
SELECT mood FROM Pack UNION ALL SELECT 'total';
--> hunt
--> total
WITH RECURSIVE r (m) AS (SELECT 'idle'::Mood UNION SELECT (m::INT + 1)::Mood FROM r WHERE m < 'flee')
SELECT m FROM r ORDER BY m DESC;
--> flee
--> hunt
--> idle
WITH RECURSIVE r (m) AS (SELECT mood FROM Pack UNION SELECT m || '!' FROM r WHERE length(m) < 5) SELECT m FROM r;
--> hunt
--> hunt!

SELECT * FROM Wolf WHERE mood = 'sulk';
-- error: invalid_cast
-- message: 'sulk' is not a label of Mood
-- message: idle
-- at: 'sulk'
UPDATE Wolf SET mood = :m;
-- with: m = 'Hunt'
-- error: invalid_cast
UPDATE Wolf SET mood = name;
-- error: invalid_cast
UPDATE Wolf SET mood = 1;
-- error: type_mismatch
SELECT mood = 1 FROM Wolf;
-- error: type_mismatch
SELECT mood + 1 FROM Wolf;
-- error: type_mismatch
-- message: Mood
SELECT 3::Mood;
-- error: invalid_cast
UPDATE Wolf SET mood = 'flee';
-- error: constraint

UPDATE Wolf SET mood = CASE WHEN hp < 3 THEN 'flee' WHEN hp < 6 THEN mood ELSE 'hunt' END RETURNING name, mood;
-- plan lacks: AS Mood
--> a | flee
--> b | hunt
--> c | hunt
--> hunt | flee
CREATE INDEX by_mood ON Wolf (mood);
SNAPSHOT before;
ALTER TYPE Mood ADD VALUE 'sleep';
ALTER TYPE Mood ADD VALUE 'sleep';
-- error: duplicate_name
ALTER TYPE Mood ADD VALUE IF NOT EXISTS 'sleep';
UPDATE Wolf SET mood = 'sleep' WHERE name = 'c';
SELECT old.mood, new.mood FROM Wolf new JOIN Wolf AS OF SNAPSHOT before old USING (entity) WHERE new.mood > old.mood;
--> hunt | sleep
SELECT label FROM sys.labels WHERE type = 'Mood' AND position = 3;
--> sleep

CREATE COMPONENT Seen AS SELECT mood FROM Wolf;
SELECT type FROM sys.fields WHERE component = 'Seen';
--> Mood
COPY Seen TO 'seen.csv';
COPY Seen FROM 'seen.csv';
SELECT count(*) FROM Seen WHERE mood = 'flee';
--> 4
DROP TYPE Mood;
-- error: dependency
CREATE TYPE Side AS ENUM ('left', 'right');
CREATE VIEW Sides AS SELECT 'left'::Side AS side;
DROP TYPE Side;
-- error: dependency
DROP VIEW Sides;
DROP TYPE Side;
CREATE TYPE Twice AS ENUM ('a', 'a');
-- error: duplicate_name

-- A saved enum goes by its labels.
DROP SNAPSHOT before;
SAVE 'wolves.entable';
DROP COMPONENT Wolf, Seen, Pack;
DROP TYPE Mood;
CREATE TYPE Mood AS ENUM ('sleep', 'flee', 'hunt');
CREATE COMPONENT Wolf (name TEXT, mood Mood, hp INT);
IMPORT WORLD 'wolves.entable';
SELECT name, mood, Pack.mood FROM Wolf ORDER BY 2, 1;
--> c | sleep | hunt
--> a | flee | hunt
--> hunt | flee | hunt
--> b | hunt | hunt
LOAD 'wolves.entable';
SELECT min(mood) FROM Wolf;
--> hunt
