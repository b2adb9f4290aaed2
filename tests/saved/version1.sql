-- The world in version1.entable. That file is never written again: every release must read it.
SET seed = 42;
SET history = 3;
CREATE COMPONENT Dropped (n INT);
CREATE COMPONENT Ship (
  name TEXT PRIMARY KEY, hull INT NOT NULL DEFAULT 100 CHECK (hull >= 0), serial BIGINT UNIQUE,
  speed FLOAT, mass DOUBLE, armed BOOL) TRACKED;
CREATE COMPONENT Turret (
  ship ENTITY ON DELETE CASCADE, aim ENTITY ON DELETE SET NULL, maker ENTITY ON DELETE RESTRICT, last ENTITY);
CREATE COMPONENT Burning (heat FLOAT DEFAULT 1.5) STORAGE SPARSE TRACKED;
CREATE COMPONENT "Tag, ünusual";
CREATE SINGLETON Window (handle OBJECT);
CREATE COMPONENT Dust (n INT, note TEXT);
CREATE RELATION Likes (how INT);
CREATE RELATION Docked STORAGE ARCHETYPE;
CREATE SINGLETON Log (hurt BIGINT DEFAULT 0, lost BIGINT DEFAULT 0, luck FLOAT);
CREATE INDEX by_mass ON Ship (armed, mass DESC);
CREATE UNIQUE INDEX one_aim ON Turret (aim);
CREATE BUNDLE Wreck AS {Ship(hull = 1), Burning};
CREATE VIEW Hurt (who, hull) AS SELECT name, hull FROM Ship WHERE hull < 100;
CREATE SYSTEM Watch EVERY 2 TICKS AS BEGIN ATOMIC
  UPDATE Log SET hurt = hurt + (SELECT count(*) FROM {CHANGED Ship});
  UPDATE Log SET lost = lost + (SELECT count(*) FROM removed(Ship));
END;
CREATE SYSTEM Burn BEFORE Watch WHEN current_tick() > 0 AS UPDATE {Ship, Burning} SET hull = greatest(hull - 1, 0);
CREATE SYSTEM Dice AS UPDATE Log SET luck = random();
ALTER SYSTEM Dice DISABLE;
DROP COMPONENT Dropped;

INSERT INTO Ship VALUES
  ('Ada', 100, 9007199254740993, 0.1, -0.0, true),
  ('Ålesund, a name too long for a cell', 50, NULL, 'NaN'::FLOAT, 1e300, false),
  ('', 100, -1, NULL, NULL, NULL),
  ('Sunk', 100, 4, 4, 4, true),
  ('Scrapped', 100, 5, 5, 5, true);
INSERT INTO Wreck (name) VALUES ('Hulk');
INSERT INTO {Turret, "Tag, ünusual"} VALUES (#1, #2, #3, #4), (#2, #5, NULL, NULL);
INSERT INTO {} DEFAULT VALUES;
INSERT INTO Dust SELECT i / 1000, CASE WHEN i > 65530 THEN 'late' END FROM range(65540);
INSERT INTO Likes VALUES (#1, #4, 1), (#2, #1, 2), (#1, #2, NULL), (#3, #5, 4);
INSERT INTO Docked VALUES (#2, #1), (#3, #4);
UPDATE Ship ADD Burning WHERE name = 'Ada';
TICK 3;
DELETE FROM {Ship} WHERE name = 'Scrapped';
INSERT INTO Ship (name, speed) VALUES ('Brief', random());
DELETE FROM {Ship} WHERE name = 'Brief';
DELETE FROM {Ship} WHERE name = 'Sunk';
UPDATE Ship SET hull = 49 WHERE hull = 50;
RUN Dice;
