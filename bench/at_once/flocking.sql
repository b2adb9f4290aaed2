-- examples/flocking.sql with 100 times the birds and the sky, all of which turn at once.
CREATE SINGLETON Sky (side DOUBLE DEFAULT 1500, sight DOUBLE DEFAULT 15);
CREATE COMPONENT Position (x DOUBLE, y DOUBLE);
CREATE COMPONENT Velocity (dx DOUBLE, dy DOUBLE);
CREATE BUNDLE Bird AS {Position, Velocity};
INSERT INTO Bird
SELECT random_uniform(0, Sky.side), random_uniform(0, Sky.side), random_uniform(-1, 1), random_uniform(-1, 1)
FROM range(40000);

CREATE FUNCTION gap(a, b) AS wrap(b - a, -Sky.side / 2, Sky.side / 2);
CREATE FUNCTION pull(d, heading) AS if(length(d) < 1, 0.03 - 0.015, 0.03) * d + 0.05 * heading;

CREATE SYSTEM turn AS
  UPDATE Bird b SET Velocity = b.Velocity + avg(pull(gap(b.Position, o.Position), o.Velocity))
  FROM Bird o WHERE o.entity <> b.entity AND distance(o.Position, b.Position, Sky.side) <= Sky.sight;
CREATE SYSTEM fly AS
  UPDATE Bird LET heading = normalize(Velocity) SET Velocity = heading, Position = wrap(Position + heading, Sky.side);

TICK 100;

SELECT count(*) / 40000.0 AS neighbours, avg(dot(a.Velocity, b.Velocity)) AS alignment
FROM Bird a JOIN Bird b ON a.entity <> b.entity AND distance(a.Position, b.Position, Sky.side) <= Sky.sight;
