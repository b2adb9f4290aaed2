-- What was done to version2.entable. version2_recording.entable records it, and version2.patch is all of it as one patch.
-- Those files are never written again: every release must read them.
CREATE RELATION Follows (since INT) STORAGE ARCHETYPE;
CREATE COMPONENT Scar (note TEXT) STORAGE SPARSE TRACKED;
CREATE FUNCTION twice(x) AS 2 * x;
INSERT INTO Wolf (pos) SELECT (twice(i), 1, 0) FROM range(4);
UPDATE Wolf ADD Scar(note = 'a text that is longer than its cell') WHERE pos.x > 1;
INSERT INTO Follows VALUES (#2, #1, 3), (#4, #1, NULL);
TICK;
DELETE FROM {Wolf} WHERE pos.x = 2;
