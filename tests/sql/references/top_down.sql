CREATE COMPONENT Node (name TEXT, parent ENTITY, step INT);
CREATE COMPONENT Total (total INT CHECK (total < 1000), old INT);
-- Children come before their parents in storage.
INSERT INTO {Node, Total} (name, step, total) VALUES ('c', 100, 0), ('b', 10, 0), ('a', 1, 0), ('lone', 5, 0);
UPDATE Node SET parent = CASE name WHEN 'c' THEN #2 WHEN 'b' THEN #3 END;

UPDATE {Node, Total} SET total = coalesce(parent->Total.total, 0) + step TOP DOWN BY parent;
-- changed: 4
-- plan has: top down by
SELECT name, total FROM {Node, Total} ORDER BY name;
--> a | 1
--> b | 11
--> c | 111
--> lone | 5

-- A parent that is not matched has its old value. All but the one step up reads the old world.
UPDATE {Node, Total}
SET total = parent->Total.total + 2 * step, old = parent->Node.parent->Total.total + total
WHERE parent->Total.total > 0 TOP DOWN BY parent;
-- changed: 2
SELECT name, total, old FROM {Node, Total} WHERE name <> 'lone' ORDER BY name;
--> a | 1 | NULL
--> b | 21 | NULL
--> c | 221 | 112

-- A matched parent that lacks the component hands on NULL.
UPDATE Node REMOVE Total WHERE name = 'b';
UPDATE {Node, OPTIONAL Total} SET total = coalesce(parent->Total.total, -1) + step TOP DOWN BY parent;
SELECT name, total FROM {Node, Total} WHERE name <> 'lone' ORDER BY name;
--> a | 0
--> c | 99

-- The reference may be any expression.
UPDATE Node SET step = coalesce((CASE WHEN name <> 'c' THEN parent END)->Node.step, 0) + 1
TOP DOWN BY CASE WHEN name <> 'c' THEN parent END;
SELECT name, step FROM Node WHERE name <> 'lone' ORDER BY name;
--> a | 1
--> b | 2
--> c | 1

UPDATE {Node, Total} SET total = 1000 TOP DOWN BY parent;
-- error: constraint
UPDATE Node SET step = coalesce(parent->Node.step, 1) * 100000 TOP DOWN BY parent;
-- error: out_of_range

UPDATE Node SET parent = #1 WHERE name = 'a';
UPDATE Node SET step = parent->Node.step TOP DOWN BY parent;
-- error: invalid_argument
-- message: is its own ancestor
-- at: parent
UPDATE Node SET step = parent->Node.step + 1 WHERE name <> 'a' TOP DOWN BY parent;
SELECT step FROM Node WHERE name = 'c';
--> 3
UPDATE Node SET parent = entity WHERE name = 'lone';
UPDATE Node SET step = 0 WHERE name = 'lone' TOP DOWN BY parent;
-- error: invalid_argument
-- message: #4

UPDATE Node SET step = 0 TOP DOWN BY step;
-- error: type_mismatch
UPDATE Node SET step = 0 REMOVE Total TOP DOWN BY parent;
-- error: invalid_statement
-- message: only SET and WHERE
UPDATE Node SET step = (SELECT parent->Node.step) TOP DOWN BY parent;
-- error: unsupported
UPDATE Node SET step = 0 TOP DOWN BY (SELECT #1);
-- error: invalid_statement
CREATE RELATION Link (n INT);
UPDATE Link SET n = 0 TOP DOWN BY source;
-- error: invalid_statement

-- Neither word is reserved.
CREATE COMPONENT Top (down ENTITY, top INT);
INSERT INTO Top VALUES (NULL, 1);
UPDATE Top top SET top = top.top + 1 WHERE top > 0 TOP DOWN BY down;
SELECT top down FROM Top;
--> 2

-- A chain that is deeper than any stack.
CREATE COMPONENT Chain (n INT, up ENTITY, depth INT);
INSERT INTO Chain (n) SELECT i FROM range(3000);
UPDATE Chain a SET up = b.entity FROM Chain b WHERE b.n = a.n + 1;
UPDATE Chain SET depth = coalesce(up->Chain.depth + 1, 0) TOP DOWN BY up;
SELECT count(*) FROM Chain WHERE depth = 2999 - n;
--> 3000
