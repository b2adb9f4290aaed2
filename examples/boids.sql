-- Flocking: each bird steers by the birds within sight, on a plane that wraps round.

CREATE SINGLETON Sky (size FLOAT DEFAULT 800, sight FLOAT DEFAULT 40, speed FLOAT DEFAULT 3);
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Velocity (dx FLOAT, dy FLOAT);
CREATE BUNDLE Bird AS {Position, Velocity};

INSERT INTO Bird
SELECT random() * Sky.size, random() * Sky.size, random() - 0.5, random() - 0.5 FROM range(500);

-- The three rules: towards the others, along with them, and away from those too close.
CREATE SYSTEM steer AS
  UPDATE Bird a
  SET Velocity = a.Velocity + 0.005 * avg(b.Position - a.Position) + 0.1 * avg(b.Velocity - a.Velocity)
               + sum((a.Position - b.Position) / (1 + distance(a.Position, b.Position) ^ 2))
  FROM Bird b
  WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < Sky.sight;

CREATE SYSTEM keep_speed AS UPDATE Velocity SET Velocity = normalize(Velocity) * Sky.speed;

CREATE SYSTEM fly AS
  UPDATE Bird SET x = (x + dx + Sky.size) % Sky.size, y = (y + dy + Sky.size) % Sky.size;

SNAPSHOT scattered;
TICK 200;

-- How alike the headings of neighbours are: 0 is chance, and 1 is a flock.
SELECT 'at first' AS moment, round(avg(dot(normalize(a.Velocity), normalize(b.Velocity))), 1) AS alignment
FROM Bird AS OF SNAPSHOT scattered a JOIN Bird AS OF SNAPSHOT scattered b
  ON a.entity < b.entity AND distance(a.Position, b.Position) < Sky.sight
UNION ALL
SELECT 'now', round(avg(dot(normalize(a.Velocity), normalize(b.Velocity))), 1)
FROM Bird a JOIN Bird b ON a.entity < b.entity AND distance(a.Position, b.Position) < Sky.sight;
