-- The world in version2_functions.entable. That file is never written again: every release must read it.
CREATE TYPE Mood AS ENUM ('idle', 'hunt');
CREATE COMPONENT Wolf (x INT, mood Mood);
CREATE FUNCTION pace(mood Mood, hurry INT) AS if(mood = 'hunt', 2 * hurry, 1);
CREATE FUNCTION ahead(x, mood) AS wrap(x + pace(mood, 3), 10);
CREATE SYSTEM Roam AS FOR EACH Wolf w BEGIN ATOMIC UPDATE w SET x = ahead(x, mood); END;
INSERT INTO Wolf VALUES (5, 'hunt'), (5, 'idle');
