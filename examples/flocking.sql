-- Flocking, one bird at a time: each turns to the birds in sight as those now are, and flies on.

CREATE SINGLETON Sky (side DOUBLE DEFAULT 150, sight DOUBLE DEFAULT 15);
CREATE COMPONENT Position (x DOUBLE, y DOUBLE);
CREATE COMPONENT Velocity (dx DOUBLE, dy DOUBLE);
CREATE BUNDLE Bird AS {Position, Velocity};

INSERT INTO Bird
SELECT random_uniform(0, Sky.side), random_uniform(0, Sky.side), random_uniform(-1, 1), random_uniform(-1, 1)
FROM range(400);

-- The shortest way from a to b, which may cross an edge.
CREATE FUNCTION gap(a, b) AS wrap(b - a, -Sky.side / 2, Sky.side / 2);
-- Towards another bird, or less so if it is too close, and along with it.
CREATE FUNCTION pull(d, heading) AS if(length(d) < 1, 0.03 - 0.015, 0.03) * d + 0.05 * heading;

CREATE SYSTEM fly AS FOR EACH Bird b ORDER BY random() BEGIN ATOMIC
  LET turn = (SELECT avg(pull(gap(b.Position, o.Position), o.Velocity)) FROM Bird o
              WHERE o.entity <> b.entity AND distance(o.Position, b.Position, Sky.side) <= Sky.sight);
  UPDATE b LET heading = normalize(Velocity + coalesce(turn, (0, 0)))
  SET Velocity = heading, Position = wrap(Position + heading, Sky.side);
END;

TICK 100;

-- How many others a bird has in sight, and how alike their headings are: 0 is chance, and 1 a flock.
SELECT count(*) / 400.0 AS neighbours, avg(dot(a.Velocity, b.Velocity)) AS alignment
FROM Bird a JOIN Bird b ON a.entity <> b.entity AND distance(a.Position, b.Position, Sky.side) <= Sky.sight;
