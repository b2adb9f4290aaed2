-- One hero against a horde, for a minute of game time. A tick is a sixtieth of a second.

CREATE SINGLETON Game (dt FLOAT DEFAULT 0.0166, wave INT DEFAULT 6, kills INT DEFAULT 0);

CREATE COMPONENT Position (x FLOAT DEFAULT 0, y FLOAT DEFAULT 0);
CREATE COMPONENT Velocity (dx FLOAT DEFAULT 0, dy FLOAT DEFAULT 0);
CREATE COMPONENT Health (hp INT NOT NULL);
CREATE COMPONENT Hero (xp INT DEFAULT 0);
CREATE COMPONENT Enemy (prey ENTITY, speed FLOAT DEFAULT 50, r FLOAT DEFAULT 16);
CREATE COMPONENT Gem;
CREATE COMPONENT Weapon (owner ENTITY ON DELETE CASCADE, name TEXT, cooldown INT,
                         ready_at BIGINT DEFAULT 0, damage INT, hits INT, chains BOOL);
-- A shot is spent after so many hits. In between it pierces, or else chains to the next enemy.
CREATE COMPONENT Shot (damage INT, hits INT, expires BIGINT);
CREATE COMPONENT Chaining STORAGE SPARSE;
-- From a shot to each enemy that it has hit, so that it hits none twice.
CREATE RELATION Struck (tick BIGINT);

CREATE BUNDLE Ghoul AS {Position, Velocity, Health(hp = 20), Enemy};

WITH hero AS (INSERT INTO {Hero, Position, Velocity, Health(hp = 1000)} DEFAULT VALUES RETURNING entity)
INSERT INTO Weapon (owner, name, cooldown, damage, hits, chains)
SELECT hero.entity, w.* FROM hero
CROSS JOIN (VALUES ('spear', 20, 12, 4, false), ('lightning', 45, 20, 6, true)) w;

CREATE SYSTEM spawn EVERY 15 TICKS AS
  INSERT INTO Ghoul (prey, x, y, speed)
  SELECT h.entity, x + 500 * cos(angle), y + 500 * sin(angle), 35 + 30 * random()
  FROM {Hero, Position} h CROSS JOIN (SELECT 2 * pi() * random() AS angle FROM range(Game.wave)) wave;

CREATE SYSTEM run_in_circles AS
  UPDATE {Hero, Velocity} SET dx = 90 * cos(current_tick() / 150.0), dy = 90 * sin(current_tick() / 150.0);

CREATE SYSTEM chase AS
  UPDATE {Enemy, Position, Velocity}
  SET dx = (prey->Position.x - x) * speed / (1 + distance(Position, prey->Position)),
      dy = (prey->Position.y - y) * speed / (1 + distance(Position, prey->Position))
  WHERE alive(prey);

CREATE SYSTEM move AS UPDATE {Position, Velocity} SET x = x + dx * Game.dt, y = y + dy * Game.dt;

CREATE SYSTEM jostle AS
  UPDATE {Enemy, Position} a
  SET x = a.x + sum((a.x - b.x) * 0.05), y = a.y + sum((a.y - b.y) * 0.05)
  FROM {Enemy, Position} b
  WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < a.r + b.r;

CREATE VIEW Aim AS
  SELECT w.damage, w.hits, w.chains, owner->Position.x AS x, owner->Position.y AS y,
         atan2(near.y - owner->Position.y, near.x - owner->Position.x) AS angle
  FROM Weapon w,
       LATERAL (SELECT e.x, e.y FROM {Enemy, Position} e
                ORDER BY distance(e.Position, w.owner->Position) LIMIT 1) near
  WHERE ready_at <= current_tick();

CREATE SYSTEM fire WHEN EXISTS (SELECT 1 FROM Weapon WHERE ready_at <= current_tick()) AS
BEGIN ATOMIC
  INSERT INTO {Position, Velocity, Shot} (x, y, dx, dy, damage, hits, expires)
  SELECT x, y, 500 * cos(angle), 500 * sin(angle), damage, hits, current_tick() + 90 FROM Aim WHERE NOT chains;
  INSERT INTO {Position, Velocity, Shot, Chaining} (x, y, dx, dy, damage, hits, expires)
  SELECT x, y, 500 * cos(angle), 500 * sin(angle), damage, hits, current_tick() + 90 FROM Aim WHERE chains;
  UPDATE Weapon SET ready_at = current_tick() + cooldown WHERE ready_at <= current_tick();
END;

CREATE SYSTEM strike AS
BEGIN ATOMIC
  INSERT INTO Struck
  SELECT s.entity, e.entity, current_tick()
  FROM {Shot, Position} s JOIN {Enemy, Position} e ON distance(s.Position, e.Position) < e.r
  ON CONFLICT DO NOTHING;

  UPDATE Health SET hp = hp - sum(source->Shot.damage)
  FROM Struck WHERE target = entity AND tick = current_tick();
  UPDATE Shot SET hits = hits - count(*)
  FROM Struck WHERE source = entity AND tick = current_tick();

  UPDATE {Shot, Chaining, Position, Velocity} s
  SET dx = (next.x - s.x) * 500 / next.gap, dy = (next.y - s.y) * 500 / next.gap
  FROM LATERAL (SELECT e.x, e.y, 1 + distance(e.Position, s.Position) AS gap FROM {Enemy, Position} e
                WHERE NOT EXISTS (SELECT 1 FROM Struck WHERE source = s.entity AND target = e.entity)
                ORDER BY distance(e.Position, s.Position) LIMIT 1) next
  WHERE EXISTS (SELECT 1 FROM Struck WHERE source = s.entity AND tick = current_tick());

  DELETE FROM {Shot} WHERE hits <= 0 OR expires <= current_tick();
END;

CREATE SYSTEM bite EVERY 30 TICKS AS
  UPDATE {Hero, Position, Health} h SET hp = hp - count(*)
  FROM {Enemy, Position} e WHERE distance(h.Position, e.Position) < e.r + 16;

CREATE SYSTEM die AS
BEGIN ATOMIC
  UPDATE Game SET kills = kills + (SELECT count(*) FROM {Enemy, Health} WHERE hp <= 0);
  INSERT INTO {Gem, Position} (x, y) SELECT x, y FROM {Enemy, Position, Health} WHERE hp <= 0 AND random() < 0.5;
  DELETE FROM {Health} WHERE hp <= 0;
END;

CREATE SYSTEM collect EVERY 5 TICKS AS
BEGIN ATOMIC
  UPDATE {Hero, Position} h SET xp = xp + count(*)
  FROM {Gem, Position} g WHERE distance(h.Position, g.Position) < 100;
  DELETE FROM {Gem, Position} g USING {Hero, Position} h WHERE distance(h.Position, g.Position) < 100;
END;

CREATE SYSTEM level_up EVERY 600 TICKS AS
  UPDATE Weapon SET cooldown = greatest(5, cooldown - owner->Hero.xp / 20);

SET history = 60;
TICK 3600;

SELECT current_tick() AS ticks, Game.kills, (SELECT count(*) FROM Enemy) AS enemies, hp, xp FROM {Hero, Health};
SELECT name, runs, rows, round(time) AS ms FROM sys.systems ORDER BY position;
-- Go on with TICK 60, or look back with SELECT hp FROM {Hero, Health} AS OF TICK 3550.
