SELECT abs(-3), abs(-2.5), sign(-9), floor(-1.5), ceil(1.2), round(2.4), round(1.256, 2), trunc(-1.7);
--> 3 | 2.5 | -1 | -2 | 2 | 2 | 1.26 | -1
SELECT sqrt(16), pow(2, 10), exp(0), ln(1), log10(1000), sin(0), cos(0), atan2(0, 1), round(pi(), 4);
--> 4 | 1024 | 1 | 0 | 3 | 0 | 1 | 0 | 3.1416
SELECT least(3, 1.5, 2), greatest('a', 'c', 'b'), clamp(15, 0, 10), clamp(-1, 0, 10), clamp(0.5, 0, 1);
--> 1.5 | c | 10 | 0 | 0.5
SELECT lerp(10, 20, 0.25), lerp(10, 20, 2), hypot(3, 4), ABS(-1);
--> 12.5 | 30 | 5 | 1

CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Aim (who ENTITY);
INSERT INTO Position VALUES (0, 0), (NULL, 1);
INSERT INTO {Position, Aim} VALUES (3, 4, #1);
SELECT distance((0, 0), (3, 4)), distance((1, 1, 1), (3, 4, 7));
--> 5 | 7
SELECT entity, distance(Position, (3, 0)) FROM Position;
-- types: ENTITY, FLOAT
--> #1 | 3
--> #2 | NULL
--> #3 | 4
SELECT distance(a.Position, who->Position) FROM {Position, Aim} a;
--> 5
SELECT a.entity, b.entity FROM Position a JOIN Position b
ON a.entity < b.entity AND distance(a.Position, b.Position) <= 5;
--> #1 | #3
SELECT distance((0, 0), (1, 2, 3));
-- error: type_mismatch

SELECT sqr(4);
-- error: unknown_name
-- hint: sqrt
SELECT sqrt('4');
-- error: type_mismatch
SELECT sqrt(1, 2);
-- error: type_mismatch
