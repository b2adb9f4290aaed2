SELECT (1, 2) + (10, 20), (1, 2) - (3, 3), -(1, 2), 2 * (1, 2), (7, 9) / 2, (1.0, 2) / 4;
--> 11 | 22 | -2 | -1 | -1 | -2 | 2 | 4 | 3 | 4 | 0.25 | 0
SELECT dot((1, 2, 3), (4, 5, 6)), cross((1, 0), (0, 2)), cross((1, 0, 0), (0, 1, 0)), length((3, 4));
--> 32 | 2 | 0 | 0 | 1 | 5
SELECT normalize((3, 4)), normalize((0, 0)), normalize((1, NULL)), lerp((0, 10), (10, 20), 0.5);
-- columns: normalize.x, normalize.y, normalize.x, normalize.y, normalize.x, normalize.y, lerp.x, lerp.y
--> 0.6 | 0.8 | 0 | 0 | NULL | NULL | 5 | 15
SELECT distance((0, 0, 0, 0), (1, 1, 1, 1)), ((1, 2) * 3).y, (1, 2)::VEC2 = (1, 2), (1, 2) + NULL;
--> 2 | 6 | true | NULL | NULL
SELECT (1, 2) + (1, 2, 3);
-- error: type_mismatch
-- message: + cannot mix 2 values with 3
SELECT (1, 2) + 1;
-- error: type_mismatch
SELECT (1, 2) * (1, 2);
-- error: type_mismatch
-- hint: dot and cross
SELECT 1 / (1, 2);
-- error: type_mismatch
SELECT length((1, 'a'));
-- error: type_mismatch
SELECT (1, 2, 3)::VEC2;
-- error: type_mismatch

CREATE SINGLETON Game (dt FLOAT DEFAULT 0.5, wind VEC2 DEFAULT (1, 0));
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Velocity (dx FLOAT, dy FLOAT);
CREATE COMPONENT Parent (parent ENTITY);
INSERT INTO {Position, Velocity} VALUES ((0, 0), (2, 4)), ((10, 0), (0, 0)), ((0, 30), (-2, 0));

-- Flat components are vectors too, and what runs is what the leaves would be.
UPDATE {Position, Velocity} SET Position = Position + (Velocity + Game.wind) * Game.dt;
-- plan has: x + (dx + Game.wind.x) * Game.dt
SELECT Position FROM Position ORDER BY entity;
-- columns: Position.x, Position.y
-- types: FLOAT, FLOAT
--> 1.5 | 2
--> 10.5 | 0
--> -0.5 | 30
SELECT sum(Velocity), avg(Velocity * 3), arg_max(Position, length(Velocity)) FROM {Position, Velocity};
--> 0 | 4 | 0 | 4 | 1.5 | 2
SELECT Position - (SELECT arg_min(p, x) FROM Position p) FROM Position WHERE y = 0;
--> 11 | -30
SELECT CASE WHEN dx > 0 THEN Velocity WHEN dx < 0 THEN -Velocity END FROM Velocity ORDER BY entity;
--> 2 | 4
--> NULL | NULL
--> 2 | -0
SELECT a.entity, b.entity FROM Position a JOIN Position b ON length(a.Position - b.Position) < 10 AND a.x < b.x;
--> #1 | #2

UPDATE Position ADD Parent(parent = CASE entity WHEN #2 THEN #3 WHEN #3 THEN #1 END);
UPDATE {Position, Velocity, Parent} SET Position = coalesce(parent->Position, (0, 0)) + Velocity TOP DOWN BY parent;
SELECT Position FROM Position ORDER BY entity;
--> 2 | 4
--> 0 | 4
--> 0 | 4

-- Each operand is evaluated once, wherever the vector goes.
CREATE COMPONENT Mote (pos VEC2, dir VEC2);
INSERT INTO Mote SELECT (1, 1) * random(), normalize((random() + 1, random())) FROM range(300);
INSERT INTO Mote VALUES ((1, 1) * random(), normalize((random() + 1, 1))), ((2, 2) * random(), (0, 1));
INSERT INTO {Mote(pos = (1, 1) * random())} (dir) SELECT (1, 0) FROM range(20);
CREATE VIEW Sound AS
  SELECT bool_and(pos.x = pos.y), count(DISTINCT pos.x) > 300, bool_and(abs(length(dir) - 1) < 1e-6) AS unit FROM Mote;
SELECT * FROM Sound;
--> true | true | true
UPDATE Mote SET pos = pos * random(), dir = normalize(dir + (random(), random()));
UPDATE Mote m SET pos = m.pos * (random() + count(*)) FROM Position;
UPDATE Mote SET pos = CASE WHEN random() < 0.5 THEN pos ELSE pos + (1, 1) * random() END;
SELECT * FROM Sound;
--> true | true | true
SELECT s.x = s.y, s.x > 0 FROM (SELECT sum(pos * random()) AS s FROM Mote);
--> true | true
SELECT v.x = v.y FROM (SELECT sum(pos) * random() AS v FROM Mote);
--> true
SELECT count(*) FROM Mote WHERE cross((1, 1) * random(), (1, 1)) <> 0;
--> 0
SELECT (1, 1) * random() AS v FROM Mote GROUP BY v;
-- error: unsupported
CREATE COMPONENT Spark (dir VEC2 DEFAULT normalize((random(), 1)));
-- error: unsupported
SELECT (SELECT pos FROM Mote ORDER BY random() LIMIT 1);
-- error: unsupported

-- An arm that is not taken raises nothing, though its operand is shared.
SELECT CASE WHEN i = 0 THEN (1, 2) * (SELECT x FROM Position WHERE x > 0 OR i > 0) ELSE (0, 0) END,
       coalesce((i, i), (1, 1) * (SELECT x FROM Position))
FROM range(2) ORDER BY i;
--> 2 | 4 | 0 | 0
--> 0 | 0 | 1 | 1

-- Nesting costs no more than it is long.
SELECT normalize(normalize(normalize(normalize(normalize(normalize(normalize(normalize(normalize(
  normalize(normalize(normalize(normalize(normalize(normalize(normalize(Velocity))))))))))))))))
FROM Velocity WHERE dx < 0;
--> -1 | 0
