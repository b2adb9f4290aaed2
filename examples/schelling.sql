-- Schelling's segregation: an agent with fewer than 8 of its own team nearby moves to any free cell.

CREATE COMPONENT Cell (x INT, y INT);
CREATE COMPONENT Agent (team INT);

INSERT INTO Cell SELECT i % 100, i / 100 FROM range(10000);
UPDATE {Cell, NOT Agent} ADD Agent(team = 0) ORDER BY random() LIMIT 4000;
UPDATE {Cell, NOT Agent} ADD Agent(team = 1) ORDER BY random() LIMIT 4000;

-- In the 5 x 5 square, without the agent itself.
CREATE FUNCTION friends(place, side) AS
  (SELECT count(*) - 1 FROM {Cell, Agent} WHERE team = side AND abs(x - place.x) <= 2 AND abs(y - place.y) <= 2);

-- The agent and a free cell change places.
CREATE SYSTEM relocate AS FOR EACH {Cell, Agent} a ORDER BY random() BEGIN ATOMIC
  IF friends(a.Cell, a.team) < 8 THEN
    LET home = a.Cell, free = (SELECT entity FROM {Cell, NOT Agent} ORDER BY random() LIMIT 1);
    UPDATE a SET Cell = free->Cell;
    UPDATE Cell SET Cell = home WHERE entity = free;
  END IF;
END;

TICK 20;

SELECT avg(n) AS friends, count_if(n < 8) AS unhappy FROM (SELECT friends(Cell, team) AS n FROM {Cell, Agent});
