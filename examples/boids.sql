-- Flocking: each bird steers by the birds within sight, on a plane that wraps round.

CREATE SINGLETON Sky (size FLOAT DEFAULT 800, sight FLOAT DEFAULT 40, speed FLOAT DEFAULT 3);
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Velocity (dx FLOAT, dy FLOAT);
CREATE BUNDLE Bird AS {Position, Velocity};

INSERT INTO Bird
SELECT random() * Sky.size, random() * Sky.size, random() - 0.5, random() - 0.5 FROM range(500);

-- The shortest way from a to b, and whether they see each other. Both may cross an edge.
CREATE FUNCTION gap(a, b) AS wrap(b - a, -Sky.size / 2, Sky.size / 2);
CREATE FUNCTION in_sight(a, b) AS distance(a, b, Sky.size) < Sky.sight;

-- The three rules: towards the others, along with them, and away from those too close.
CREATE SYSTEM steer AS
  UPDATE Bird a LET d = gap(a.Position, b.Position)
  SET Velocity = a.Velocity + 0.005 * avg(d) + 0.1 * avg(b.Velocity - a.Velocity) - sum(d / (1 + dot(d, d)))
  FROM Bird b
  WHERE a.entity <> b.entity AND in_sight(a.Position, b.Position);

CREATE SYSTEM keep_speed AS UPDATE Velocity SET Velocity = normalize(Velocity) * Sky.speed;

CREATE SYSTEM fly AS UPDATE Bird SET Position = wrap(Position + Velocity, Sky.size);

SNAPSHOT scattered;
TICK 200;

-- How alike the headings of neighbours are: 0 is chance, and 1 is a flock.
SELECT 'at first' AS moment, round(avg(dot(normalize(a.Velocity), normalize(b.Velocity))), 1) AS alignment
FROM Bird AS OF SNAPSHOT scattered a JOIN Bird AS OF SNAPSHOT scattered b
  ON a.entity < b.entity AND in_sight(a.Position, b.Position)
UNION ALL
SELECT 'now', round(avg(dot(normalize(a.Velocity), normalize(b.Velocity))), 1)
FROM Bird a JOIN Bird b ON a.entity < b.entity AND in_sight(a.Position, b.Position);
