CREATE COMPONENT Node (name TEXT, offset_x INT) STORAGE ARCHETYPE;
CREATE RELATION ChildOf STORAGE ARCHETYPE;
INSERT INTO Node VALUES ('sun', 100), ('earth', 10), ('mars', 20), ('moon', 1), ('phobos', 2), ('deimos', 3);
INSERT INTO ChildOf VALUES (#2, #1), (#3, #1), (#4, #2), (#5, #3), (#6, #3);

WITH RECURSIVE placed(node, x, depth) AS (
  SELECT entity, offset_x, 0 FROM {Node, NOT ChildOf(*)}
  UNION ALL
  SELECT source, x + source->Node.offset_x, depth + 1 FROM placed JOIN ChildOf ON target = node)
SELECT node->Node.name, x, depth FROM placed;
--> sun | 100 | 0
--> earth | 110 | 1
--> mars | 120 | 1
--> moon | 111 | 2
--> phobos | 122 | 2
--> deimos | 123 | 2

-- Each target has its own archetype, which ONLY sees through.
SELECT entities FROM sys.archetypes WHERE entities > 0;
--> 1
--> 2
--> 1
--> 2
SELECT count(*) FROM ONLY {Node};
--> 6
SELECT name FROM {Node, ChildOf(#3)};
--> phobos
--> deimos

UPDATE ChildOf SET target = #2 WHERE source = #6;
UPDATE {Node, ChildOf(#2)} SET offset_x = 0 RETURNING name;
--> moon
--> deimos

-- With two targets an entity still comes once.
INSERT INTO ChildOf VALUES (#4, #1);
SELECT count(*) FROM {Node, ChildOf(*)};
--> 5

DELETE FROM {Node} WHERE name = 'earth';
SELECT name, offset_x FROM {Node, NOT ChildOf(*)};
--> sun | 100
--> deimos | 0
SELECT source, target FROM ChildOf;
--> #3 | #1
--> #4 | #1
--> #5 | #3
