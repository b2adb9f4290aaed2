CREATE COMPONENT Health (hp INT);
CREATE COMPONENT Hit (victim ENTITY, damage INT);
CREATE COMPONENT Dazed (blows INT);
INSERT INTO Health VALUES (100), (100), (100);
INSERT INTO Hit VALUES (#1, 10), (#1, 25), (#2, 5);

-- An aggregate ranges over the rows that match each entity. #3 has none, and is left alone.
UPDATE Health h SET hp = hp - sum(damage) FROM Hit WHERE victim = h.entity;
-- changed: 2
SELECT entity, hp FROM Health;
--> #1 | 65
--> #2 | 95
--> #3 | 100
UPDATE Health h ADD Dazed(blows = count(*)) FROM Hit WHERE victim = h.entity HAVING max(damage) > 20;
SELECT entity, blows FROM Dazed;
--> #1 | 2

-- Outside an aggregate, a FROM column needs a single match.
UPDATE Health h SET hp = damage FROM Hit WHERE victim = h.entity;
-- error: cardinality
-- message: #1
UPDATE Health h SET hp = damage + count(*) FROM Hit WHERE victim = h.entity;
-- error: cardinality
UPDATE Health h SET hp = hp + damage FROM Hit WHERE victim = h.entity AND damage < 20 RETURNING h.entity, hp;
--> #1 | 75
--> #2 | 100

-- If none is read, several matches change the entity once.
UPDATE Health h SET hp = hp + 1 FROM Hit WHERE victim = h.entity RETURNING hp;
--> 76
--> 101

UPDATE Health h SET hp = v.amount FROM (VALUES (#3, 7), (#99, 8)) v(who, amount) WHERE v.who = h.entity;
-- changed: 1

-- Both sides of a self-join are read as they were.
CREATE COMPONENT Position (x FLOAT, y FLOAT);
CREATE COMPONENT Collider (r FLOAT);
INSERT INTO {Position, Collider} VALUES (0, 0, 1), (1, 0, 1), (2.5, 0, 1), (50, 50, 1);
UPDATE {Position, Collider} a
SET x = a.x + sum((a.x - b.x) * 0.5), y = a.y + sum((a.y - b.y) * 0.5)
FROM {Position, Collider} b
WHERE a.entity <> b.entity AND distance(a.Position, b.Position) < a.r + b.r;
-- changed: 3
SELECT x, y FROM Position ORDER BY entity;
--> -0.5 | 0
--> 0.75 | 0
--> 3.25 | 0
--> 50 | 50
