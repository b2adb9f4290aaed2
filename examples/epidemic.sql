-- An illness spreads among people who wander about a town. A tick is a day.

CREATE SINGLETON Illness (reach FLOAT DEFAULT 10, chance FLOAT DEFAULT 0.15, days INT DEFAULT 8);
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Susceptible;
CREATE COMPONENT Infected (since BIGINT DEFAULT current_tick());
CREATE COMPONENT Recovered;
CREATE COMPONENT Curve (day BIGINT, susceptible INT, infected INT, recovered INT);

INSERT INTO {Position, Susceptible} SELECT random() * 500, random() * 500 FROM range(1995);
INSERT INTO {Position, Infected} (x, y) SELECT random() * 500, random() * 500 FROM range(5);

CREATE SYSTEM wander AS
  UPDATE Position SET x = clamp(x + 40 * (random() - 0.5), 0, 500), y = clamp(y + 40 * (random() - 0.5), 0, 500);

-- Each ill person within reach is one more chance.
CREATE SYSTEM infect AS
  UPDATE {Susceptible, Position} person ADD Infected REMOVE Susceptible
  FROM {Infected, Position} ill
  WHERE distance(person.Position, ill.Position) < Illness.reach
  HAVING random() > (1 - Illness.chance) ^ count(*);

CREATE SYSTEM recover AS
  UPDATE Infected ADD Recovered REMOVE Infected WHERE current_tick() - since >= Illness.days;

CREATE SYSTEM record AS
  INSERT INTO Curve
  VALUES (current_tick(), (SELECT count(*) FROM Susceptible), (SELECT count(*) FROM Infected),
          (SELECT count(*) FROM Recovered));

SET history = 100;
TICK 80;

SELECT *, repeat('#', infected / 20) AS curve FROM Curve WHERE day % 5 = 0 ORDER BY day;
