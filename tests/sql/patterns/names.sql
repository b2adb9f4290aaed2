CREATE COMPONENT Position (x INT, y INT);
CREATE COMPONENT Goal (x INT, reward INT);
INSERT INTO {Position, Goal} (Position.x, y, Goal.x, reward) VALUES (1, 2, 3, 4);

SELECT y, Position.x, Goal.x, entity FROM {Position, Goal};
-- columns: y, x, x, entity
--> 2 | 1 | 3 | #1
SELECT e.y, e.Position.x, e.Goal.x, e.entity FROM {Position, Goal} e;
--> 2 | 1 | 3 | #1
SELECT Goal.* FROM {Position, Goal};
--> 3 | 4
SELECT e.* FROM {Goal, Position} AS e;
--> 3 | 4 | 1 | 2
UPDATE {Position, Goal} SET Position.x = Goal.x + 10 RETURNING Position.x;
--> 13

SELECT x FROM {Position, Goal};
-- error: ambiguous_name
-- at: x
UPDATE {Position, Goal} SET x = 1;
-- error: ambiguous_name
INSERT INTO {Position, Goal} (x) VALUES (1);
-- error: ambiguous_name
SELECT entity FROM Position a, Position b;
-- error: ambiguous_name
SELECT 1 FROM Position a, Goal a;
-- error: duplicate_name
SELECT * FROM Postion;
-- error: unknown_name
-- message: Postion
-- hint: Position
-- at: Postion
SELECT rewad FROM Goal;
-- error: unknown_name
-- hint: reward
-- at: rewad
SELECT Goal.x FROM Position;
-- error: unknown_name

-- An alias comes before a component.
SELECT Goal.x FROM Position Goal, {Goal} g;
--> 13

-- Case does not matter.
sElEcT POSITION.Y FrOm {position, GOAL};
--> 2

CREATE COMPONENT "Odd name, isn't it?" ("select" INT, "a ""b""" INT, "größe" INT);
INSERT INTO "Odd name, isn't it?" VALUES (1, 2, 3);
SELECT "select", "a ""b""", "größe" FROM {"Odd name, isn't it?"};
-- columns: select, a "b", größe
--> 1 | 2 | 3

-- Few words are reserved.
CREATE COMPONENT State (position INT, name INT, type INT, value INT, level INT, range INT,
                        source INT, target INT, state INT, tick INT, time INT, key INT);
INSERT INTO State VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
SELECT position + name + type + value + level + range + source + target + state + tick + time + key
FROM State;
--> 78
SELECT level value, target.key FROM State target;
-- columns: value, key
--> 5 | 12
SELECT "add".y FROM Position "add";
--> 2
SELECT y FROM Position remove;
-- error: syntax
SELECT y /* a comment; */ FROM Position -- and another;
WHERE y = 2;
--> 2
