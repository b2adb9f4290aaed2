-- Tracking, an index and a CHECK on one component, over enough rows to fill pages.
CREATE COMPONENT Unit (hp INT CHECK (hp >= 0), x FLOAT, note TEXT) TRACKED;
CREATE COMPONENT Odd;
CREATE INDEX by_hp ON Unit (hp);
INSERT INTO Unit SELECT i % 100, 0, NULL FROM range(5000);
UPDATE Unit ADD Odd WHERE hp % 2 = 1;
TICK;

-- Only values that differ count as changed.
UPDATE Unit SET x = x * 2, hp = hp;
SELECT count(*) FROM {CHANGED Unit};
--> 0
UPDATE Unit SET x = x + hp / 98;
SELECT count(*), min(hp) FROM {CHANGED Unit};
--> 100 | 98
TICK;
UPDATE Unit SET x = nullif(x, 1), note = CASE WHEN hp = 7 THEN 'a note too long for its cell' END;
SELECT hp, count(*) FROM {CHANGED Unit} GROUP BY hp ORDER BY hp;
--> 7 | 50
--> 98 | 50
--> 99 | 50

-- A row carries its change with it to another archetype, and so does the row that fills its place.
UPDATE Unit REMOVE Odd WHERE hp < 10;
SELECT count(*), sum(hp) FROM {CHANGED Unit};
--> 150 | 10200

-- A refused statement leaves no value, entry or change.
TICK;
UPDATE Unit SET hp = 98 - hp, x = 5;
-- error: constraint
SELECT count(*) FROM {CHANGED Unit};
--> 0
SELECT count(*), max(x) FROM Unit WHERE hp = 0;
--> 50 | 0
UPDATE Unit SET hp = 99 - hp WHERE hp < 3;
SELECT count(*), count(*) FILTER (WHERE entity HAS Odd) FROM Unit WHERE hp = 99;
--> 100 | 50

-- A unique key that is read again and again follows every kind of write.
CREATE COMPONENT Badge (code INT UNIQUE, n INT);
INSERT INTO Badge SELECT i * 3, i FROM range(40);
SELECT sum((SELECT n FROM Badge WHERE code = i)) FROM range(120);
--> 780
UPDATE Badge SET code = code + 1 WHERE n < 20;
DELETE FROM Badge WHERE n = 39;
SELECT sum((SELECT n FROM Badge WHERE code = i * 3)) FROM range(120);
--> 551

-- Links are found from either end, by one id or by a range, also when a slot is used again.
CREATE RELATION Knows;
INSERT INTO Knows VALUES (#1, #2), (#2, #3), (#3, #2), (#4, #1);
DELETE FROM {} WHERE entity = #3;
INSERT INTO Odd DEFAULT VALUES RETURNING entity;
--> #3v1
INSERT INTO Knows VALUES (#3v1, #1), (#2, #3v1);
SELECT count(*) FROM Knows WHERE source = #3 OR target = #3;
--> 0
SELECT count(*) FROM Knows WHERE source = #3;
--> 0
SELECT source FROM Knows WHERE target = #1 ORDER BY 1;
--> #3v1
--> #4
SELECT target FROM Knows WHERE source > #1 AND source <= #3 ORDER BY 1;
--> #3v1
SELECT target FROM Knows WHERE source > #3 ORDER BY 1;
--> #1
--> #1
