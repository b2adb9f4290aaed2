-- Wolves, sheep and grass, on 100 x 100 cells that wrap round. The sheep take turns, and then the wolves.

CREATE COMPONENT Grass (x INT, y INT, ripe_at BIGINT);
CREATE COMPONENT Animal (x INT, y INT, energy FLOAT);
CREATE COMPONENT Sheep;
CREATE COMPONENT Wolf;

INSERT INTO Grass SELECT i % 100, i / 100, if(chance(0.5), 0, random_int(1, 10)) FROM range(10000);
INSERT INTO {Animal, Sheep} SELECT random_int(0, 99), random_int(0, 99), random_int(1, 10) FROM range(1000);
INSERT INTO {Animal, Wolf} SELECT random_int(0, 99), random_int(0, 99), random_int(1, 26) FROM range(500);

-- Numbers the cells of a 3 x 3 square from 0 to 8. Starting after the middle one, 4, eight of them are the neighbours.
CREATE FUNCTION toward(cell) AS (cell % 3 - 1, cell / 3 % 3 - 1);
CREATE FUNCTION step_from(x, y) AS wrap((x, y) + toward(random_int(5, 12)), 100);

CREATE SYSTEM graze AS FOR EACH {Animal, Sheep} s ORDER BY random() BEGIN ATOMIC
  LET here = step_from(s.x, s.y);
  LET meal = (SELECT entity FROM Grass WHERE (x, y) = here AND ripe_at <= current_tick());
  LET rest = s.energy - 1 + if(meal IS NULL, 0, 5);
  UPDATE Grass SET ripe_at = current_tick() + 10 WHERE entity = meal;
  IF rest < 1 THEN
    DELETE FROM s;
  ELSEIF chance(0.4) THEN
    UPDATE s SET x = here.x, y = here.y, energy = rest / 2;
    INSERT INTO {Animal, Sheep} VALUES (here.x, here.y, rest / 2);
  ELSE
    UPDATE s SET x = here.x, y = here.y, energy = rest;
  END IF;
END;

CREATE SYSTEM hunt AS FOR EACH {Animal, Wolf} w ORDER BY random() BEGIN ATOMIC
  LET here = step_from(w.x, w.y);
  LET meal = (SELECT entity FROM {Animal, Sheep} WHERE (x, y) = here ORDER BY random() LIMIT 1);
  LET rest = w.energy - 1 + if(meal IS NULL, 0, 13);
  DELETE FROM {Sheep} WHERE entity = meal;
  IF rest < 0 THEN
    DELETE FROM w;
  ELSEIF chance(0.2) THEN
    UPDATE w SET x = here.x, y = here.y, energy = rest / 2;
    INSERT INTO {Animal, Wolf} VALUES (here.x, here.y, rest / 2);
  ELSE
    UPDATE w SET x = here.x, y = here.y, energy = rest;
  END IF;
END;

TICK 100;

SELECT (SELECT count(*) FROM Grass WHERE ripe_at <= current_tick()) AS grass,
       (SELECT count(*) FROM Sheep) AS sheep, (SELECT count(*) FROM Wolf) AS wolves;
