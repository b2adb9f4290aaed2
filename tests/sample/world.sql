-- A small world with one of everything. Fuzzing and the allocation tests start from it.
CREATE COMPONENT Pos (x FLOAT DEFAULT 0, y FLOAT DEFAULT 0);
CREATE COMPONENT Vel (dx FLOAT DEFAULT 1, dy DOUBLE);
CREATE COMPONENT Crew (nick TEXT UNIQUE, hp INT NOT NULL DEFAULT 9 CHECK (hp >= 0), gold BIGINT, ok BOOL) TRACKED;
CREATE COMPONENT Heat (heat FLOAT DEFAULT 1, why TEXT) STORAGE SPARSE;
CREATE COMPONENT Kin (boss ENTITY ON DELETE CASCADE, pal ENTITY ON DELETE SET NULL);
CREATE COMPONENT Idle;
CREATE RELATION Knows (since INT);
CREATE RELATION Aboard STORAGE ARCHETYPE;
CREATE SINGLETON Env (dt FLOAT DEFAULT 0.5, hurt BIGINT DEFAULT 0);
CREATE INDEX by_gold ON Crew (gold, hp DESC);
CREATE BUNDLE Recruit AS {Pos, Crew(hp = 5)};
CREATE VIEW Rich AS SELECT nick, gold FROM Crew WHERE gold > 10;
CREATE SYSTEM Drift AS UPDATE {Pos, Vel, NOT Idle} SET x = x + dx * Env.dt;
CREATE SYSTEM Tally WHEN Env.dt > 0 AS UPDATE Env SET hurt = hurt + (SELECT count(*) FROM {CHANGED Crew});

INSERT INTO {Pos, Vel, Crew} SELECT i, i % 3, 1, nullif(i, 2), 'the sailor numbered ' || i, i + 1, i / 2 * 10, i % 2 = 0
FROM range(6);
INSERT INTO Recruit (x, nick) VALUES (2.5, 'Zoë'), (NULL, NULL), (-1, '');
INSERT INTO {Pos, Kin} VALUES (0, 0, #1, #2), (1, 1, #10, #3), (2, 2, NULL, #1);
UPDATE Crew ADD Heat(why = 'stood too near the stove') WHERE hp < 4;
UPDATE Vel ADD Idle WHERE dy = 4;
INSERT INTO Knows VALUES (#1, #2, 1), (#2, #3, 2), (#3, #1, NULL), (#1, #7, 4), (#8, #1, 5);
INSERT INTO Aboard VALUES (#2, #1), (#3, #1), (#7, #4);
INSERT INTO Idle DEFAULT VALUES;
DELETE FROM ONLY {Idle};
