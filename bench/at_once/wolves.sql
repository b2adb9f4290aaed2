-- examples/wolves.sql with 100 times the animals and the cells, in which each rule applies to all at once. Of the
-- sheep in a cell one gets the grass, and of the wolves one gets a sheep.
CREATE COMPONENT Grass (x INT, y INT, ripe_at BIGINT, eater ENTITY);
CREATE COMPONENT Animal (x INT, y INT, energy FLOAT, splits BOOL DEFAULT false);
CREATE COMPONENT Sheep;
CREATE COMPONENT Wolf (prey ENTITY);
INSERT INTO Grass (x, y, ripe_at)
SELECT i % 1000, i / 1000, if(chance(0.5), 0, random_int(1, 10)) FROM range(1000000);
INSERT INTO {Animal, Sheep} (x, y, energy)
SELECT random_int(0, 999), random_int(0, 999), random_int(1, 10) FROM range(100000);
INSERT INTO {Animal, Wolf} (x, y, energy)
SELECT random_int(0, 999), random_int(0, 999), random_int(1, 26) FROM range(50000);

CREATE SYSTEM walk AS
  UPDATE Animal LET cell = random_int(5, 12)
  SET x = wrap(x + cell % 3 - 1, 1000), y = wrap(y + cell / 3 % 3 - 1, 1000), energy = energy - 1;

CREATE SYSTEM graze AS BEGIN ATOMIC
  UPDATE Grass g SET ripe_at = current_tick() + 10, eater = min(s.entity)
  FROM {Animal, Sheep} s WHERE (g.x, g.y) = (s.x, s.y) AND ripe_at <= current_tick();
  UPDATE Animal SET energy = energy + 5 WHERE entity IN (SELECT eater FROM Grass WHERE ripe_at = current_tick() + 10);
END;

CREATE SYSTEM hunt AS BEGIN ATOMIC
  UPDATE {Animal, Wolf} hunter SET energy = energy + 13, prey = kill.sheep
  FROM (SELECT min(w.entity) AS wolf, min(s.entity) AS sheep
        FROM {Animal, Wolf} w JOIN {Animal, Sheep} s USING (x, y) GROUP BY x, y) kill
  WHERE hunter.entity = kill.wolf;
  DELETE FROM {Sheep} WHERE entity IN (SELECT prey FROM Wolf);
END;

CREATE SYSTEM starve AS BEGIN ATOMIC
  DELETE FROM {Animal, Sheep} WHERE energy < 1;
  DELETE FROM {Animal, Wolf} WHERE energy < 0;
END;

CREATE SYSTEM breed AS BEGIN ATOMIC
  UPDATE Animal LET lucky = chance(if(entity HAS Sheep, 0.4, 0.2)) SET splits = lucky, energy = energy / if(lucky, 2, 1);
  INSERT INTO {Animal, Sheep} (x, y, energy) SELECT x, y, energy FROM {Animal, Sheep} WHERE splits;
  INSERT INTO {Animal, Wolf} (x, y, energy) SELECT x, y, energy FROM {Animal, Wolf} WHERE splits;
END;

TICK 100;

SELECT (SELECT count(*) FROM Grass WHERE ripe_at <= current_tick()) AS grass,
       (SELECT count(*) FROM Sheep) AS sheep, (SELECT count(*) FROM Wolf) AS wolves;
