-- The world that the browser tests explore: ships circling a star, among rocks.
CREATE COMPONENT Position (x FLOAT DEFAULT 0, y FLOAT DEFAULT 0);
CREATE COMPONENT Velocity (dx FLOAT DEFAULT 0, dy FLOAT DEFAULT 0);
CREATE COMPONENT Health (hp INT NOT NULL DEFAULT 100);
CREATE COMPONENT Ship (model TEXT, span INT, fuel INT, gun_range INT, gun_ammo INT);
CREATE COMPONENT Burning;
CREATE COMPONENT Docked;
CREATE COMPONENT Selected STORAGE SPARSE;
CREATE RELATION Escorts (gap INT);

INSERT INTO {Position, Velocity, Health, Ship}
SELECT r * cos(a), r * sin(a), -sin(a) * 14 / sqrt(r), cos(a) * 14 / sqrt(r), 40 + i % 61,
       CASE i % 3 WHEN 0 THEN 'Wasp' WHEN 1 THEN 'Mule' ELSE 'Kite' END,
       CASE i % 3 WHEN 0 THEN 12 ELSE 40 END, i % 7,
       CASE WHEN i % 4 = 0 THEN 100 + i % 5 END, CASE WHEN i % 4 = 0 THEN i % 11 END
FROM (SELECT i, 20 + i / 15.0 AS r, i % 3 * 2.094 + i / 400.0 + random() * 0.7 AS a FROM range(1200));
INSERT INTO Position SELECT random() * 220 - 110, random() * 220 - 110 FROM range(300);
UPDATE {Position, NOT Ship} ADD Velocity(dx = 0.5) WHERE entity < #1281;
UPDATE Ship ADD Burning WHERE entity > #1050;
UPDATE Ship ADD Docked WHERE entity > #1000 AND entity <= #1040;
INSERT INTO Escorts VALUES (#1, #2, 5), (#3, #1, 8);

CREATE SYSTEM gravity AS UPDATE {Position, Velocity, Ship, NOT Docked}
  SET dx = dx - 196 * x / power(hypot(x, y), 3), dy = dy - 196 * y / power(hypot(x, y), 3);
CREATE SYSTEM move AS UPDATE {Position, Velocity, NOT Docked} SET x = x + dx, y = y + dy;
CREATE SYSTEM burn EVERY 2 TICKS AS BEGIN ATOMIC
  UPDATE {Health, Burning} SET hp = hp - 1 WHERE hp > 1;
END;
