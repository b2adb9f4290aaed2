-- examples/schelling.sql with 100 times the agents and the cells. All who are unhappy leave at once, and are dealt
-- out over the cells that are then free.
CREATE COMPONENT Cell (x INT, y INT);
CREATE COMPONENT Agent (team INT);
CREATE COMPONENT Unhappy;
INSERT INTO Cell SELECT i % 1000, i / 1000 FROM range(1000000);
UPDATE {Cell, NOT Agent} ADD Agent(team = 0) ORDER BY random() LIMIT 400000;
UPDATE {Cell, NOT Agent} ADD Agent(team = 1) ORDER BY random() LIMIT 400000;

CREATE SYSTEM relocate AS BEGIN ATOMIC
  UPDATE {Cell, Agent} a ADD Unhappy
  FROM {Cell, Agent} b WHERE a.team = b.team AND abs(a.x - b.x) <= 2 AND abs(a.y - b.y) <= 2 HAVING count(*) - 1 < 8;
  LET zeros = (SELECT count(*) FROM {Agent, Unhappy} WHERE team = 0);
  LET ones = (SELECT count(*) FROM {Agent, Unhappy} WHERE team = 1);
  UPDATE Unhappy REMOVE Agent, Unhappy;
  UPDATE {Cell, NOT Agent} ADD Agent(team = 0) ORDER BY random() LIMIT zeros;
  UPDATE {Cell, NOT Agent} ADD Agent(team = 1) ORDER BY random() LIMIT ones;
END;

TICK 20;

SELECT avg(n) AS friends, count_if(n < 8) AS unhappy
FROM (SELECT count(*) - 1 AS n FROM {Cell, Agent} a JOIN {Cell, Agent} b
      ON a.team = b.team AND abs(a.x - b.x) <= 2 AND abs(a.y - b.y) <= 2 GROUP BY a.entity);
