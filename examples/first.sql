-- A hundred thousand travellers cross a plain. The north is cold, and some do not get through.

-- A component is a table keyed by entity. One without fields is a tag.
CREATE COMPONENT Position (x FLOAT DEFAULT 0, y FLOAT DEFAULT 0);
CREATE COMPONENT Velocity (dx FLOAT DEFAULT 0, dy FLOAT DEFAULT 0);
CREATE COMPONENT Health (hp INT NOT NULL DEFAULT 100);
CREATE COMPONENT Frozen;

-- Each row becomes an entity that has all three components.
INSERT INTO {Position, Velocity, Health} (y, dx, dy, hp)
SELECT random() * 100, 5 + random() * 5, random() * 20 - 10, 20 + i % 81 FROM range(100000);

-- One step: those who can move do, the north freezes them, and the cold hurts.
UPDATE {Position, Velocity, NOT Frozen} SET x = x + dx, y = y + dy;
UPDATE {Position, NOT Frozen} ADD Frozen WHERE y > 90;
UPDATE {Health, Frozen} SET hp = hp - 25;

-- A second step, after which the dead are taken away.
UPDATE {Position, Velocity, NOT Frozen} SET x = x + dx, y = y + dy;
UPDATE {Position, NOT Frozen} ADD Frozen WHERE y > 90;
UPDATE {Health, Frozen} SET hp = hp - 25;
DELETE FROM {Health} WHERE hp <= 0;

-- Who is left?
SELECT entity HAS Frozen AS frozen, count(*) AS travellers, min(hp) AS weakest, max(x) AS farthest
FROM {Position, Health} GROUP BY 1 ORDER BY 1;

-- Who leads?
SELECT entity, x, y, hp FROM {Position, Health, NOT Frozen} ORDER BY x DESC LIMIT 3;

-- Entities with the same components are stored together, as an archetype.
SELECT components, entities FROM sys.archetypes WHERE entities > 0 ORDER BY entities DESC;
