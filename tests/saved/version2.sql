-- The world in version2.entable. That file is never written again: every release must read it.
CREATE TYPE Mood AS ENUM ('idle', 'hunt', 'a label too long for a cell');
CREATE TYPE Leg AS (foot VEC2, mood Mood, mark BLOB);
CREATE COMPONENT Wolf (pos VEC3 NOT NULL DEFAULT (0, 1, 2), mood Mood DEFAULT 'idle', leg Leg, bag BLOB,
                       CHECK (pos.y >= 0));
CREATE INDEX by_mood ON Wolf (mood, pos);
CREATE SINGLETON Pack (mood Mood DEFAULT 'hunt');
CREATE SYSTEM Roam AS UPDATE Wolf SET pos = pos + (1, 0, 0) WHERE mood = Pack.mood;
INSERT INTO Wolf VALUES ((1, 2, 3), 'hunt', (4, 5, 'a label too long for a cell', x'ff'), x'000102030405060708090a0b0c0dfe');
INSERT INTO Wolf DEFAULT VALUES;
ALTER TYPE Mood ADD VALUE 'flee';
TICK;
