-- changes(), checksum() and recordings.
CREATE TYPE Mood AS ENUM ('calm', 'wild');
CREATE COMPONENT Beast (hp INT, pos VEC2, mood Mood);
CREATE COMPONENT Tame;
CREATE RELATION Likes (much INT);
CREATE SINGLETON Sky (rain BOOL DEFAULT false);
INSERT INTO Beast VALUES (1, (0, 0), 'calm'), (2, (0, 0), 'calm'), (3, (0, 0), NULL), (4, NULL, NULL);
INSERT INTO Likes VALUES (#1, #2, 5), (#3, #1, 6);
SNAPSHOT s;
SELECT count(*) FROM changes(Beast, SNAPSHOT s);
--> 0

-- Moving to another archetype, and writing the same value, change nothing.
UPDATE Beast ADD Tame SET hp = hp WHERE hp = 4;
UPDATE Beast SET pos.y = 7, mood = 'wild' WHERE hp = 1;
DELETE FROM {Beast} WHERE hp = 2;
INSERT INTO Beast (hp) VALUES (9);
UPDATE Sky SET rain = true;
SELECT entity, change, old_hp, new_hp, old_pos, new_pos.y, old_mood, new_mood FROM changes(Beast, SNAPSHOT s) ORDER BY entity;
--> #1 | changed | 1 | 1 | 0 | 0 | 7 | calm | wild
--> #2 | removed | 2 | NULL | 0 | 0 | NULL | calm | NULL
--> #2v1 | added | NULL | 9 | NULL | NULL | NULL | NULL | NULL
SELECT c.entity FROM changes(Beast, SNAPSHOT s) c WHERE new_mood = 'wild' AND distance(old_pos, new_pos) = 7;
--> #1
SELECT * FROM changes(Tame, SNAPSHOT s);
--> #4 | added
SELECT entity, change, old_target, old_much FROM changes(Likes, SNAPSHOT s);
--> #1 | removed | #2 | 5
SELECT * FROM changes(Sky, SNAPSHOT s);
--> NULL | changed | false | true

-- What did not exist then was NULL, or absent.
ALTER COMPONENT Tame ADD name TEXT DEFAULT 'Rex';
SNAPSHOT t;
ALTER COMPONENT Tame ADD age INT DEFAULT 2;
CREATE COMPONENT Wet;
UPDATE Tame ADD Wet;
SELECT * FROM changes(Tame, SNAPSHOT t);
--> #4 | changed | Rex | Rex | NULL | 2
SELECT * FROM changes(Wet, SNAPSHOT t);
--> #4 | added
ALTER COMPONENT Tame DROP name;
ALTER COMPONENT Tame ADD name INT;
SELECT * FROM changes(Tame, SNAPSHOT t);
-- error: type_mismatch

SELECT * FROM changes(Beast, SNAPSHOT nothing);
-- error: unknown_name
SELECT * FROM changes(Best, SNAPSHOT s);
-- error: unknown_name
-- hint: Beast
SELECT * FROM changes(Beast);
-- error: syntax
SELECT * FROM changes(1, TICK 1);
-- error: invalid_argument

-- A system reads both, and a checksum is of the world before its statement.
SET history = 3;
CREATE TABLE Log (moved BIGINT, sum BIGINT);
CREATE SYSTEM heal AS UPDATE Beast SET hp = hp + 1 WHERE hp < 5;
TICK;
CREATE SYSTEM note AS INSERT INTO Log SELECT count(*), checksum() FROM changes(Beast, TICK current_tick());
RECORD TO 'run.entable';
TICK 4;
SELECT string_agg(moved::TEXT, ' '), count(DISTINCT sum) FROM Log;
--> 2 1 1 0 | 4
SELECT count(*) FROM changes(Beast, TICK NULL);
--> 0
SELECT i, (SELECT count(*) FROM changes(Log, TICK i)) FROM range(3, 6) ORDER BY i;
--> 3 | 2
--> 4 | 1
--> 5 | 0
CREATE COMPONENT Bad (n BIGINT DEFAULT checksum());
-- error: invalid_statement

-- Only what is committed is recorded.
BEGIN; DELETE FROM Log; ROLLBACK;
UPDATE Sky SET rain = NULL;
BEGIN;
RECORD TO 'other.entable';
-- error: transaction
DELETE FROM Log;
RECORD OFF;
COMMIT;
LOAD 'run.entable';
SELECT current_tick(), count(*), Sky.rain FROM Log;
--> 5 | 4 | NULL
LOAD 'run.entable' AT TICK 2 + 2;
SELECT current_tick(), count(*), Sky.rain, (SELECT count(*) FROM Log AS OF TICK 2) FROM Log;
--> 4 | 3 | true | 1
RESTORE TICK 3;
SELECT count(*) FROM Log;
--> 2
LOAD 'run.entable' AT TICK 9;
-- error: bad_file
-- message: its ticks are from 1 to 5
LOAD 'run.entable' AT TICK NULL;
-- error: invalid_argument
RECORD TO 'no/such/folder';
-- error: io
RECORD OFF;
