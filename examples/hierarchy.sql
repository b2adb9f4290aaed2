-- A transform hierarchy: each body is placed relative to its parent, and spins its children round.

CREATE COMPONENT Name (name TEXT UNIQUE);
CREATE COMPONENT Parent (parent ENTITY NOT NULL ON DELETE CASCADE);
CREATE COMPONENT Local (radius DOUBLE DEFAULT 0, turn DOUBLE DEFAULT 0, spin DOUBLE DEFAULT 0);
CREATE COMPONENT Global (x DOUBLE DEFAULT 0, y DOUBLE DEFAULT 0, angle DOUBLE DEFAULT 0);

INSERT INTO {Name, Local, Global} (name, radius, spin)
VALUES ('sun', 0, 1), ('planet', 100, 2), ('moon', 10, 4), ('probe', 1, 0), ('comet', 300, 0);

UPDATE Name child ADD Parent(parent = p.entity)
FROM (VALUES ('planet', 'sun'), ('moon', 'planet'), ('probe', 'moon'), ('comet', 'sun')) pair (child, parent)
JOIN Name p ON p.name = pair.parent
WHERE child.name = pair.child;

CREATE SYSTEM spin AS UPDATE Local SET turn = turn + radians(spin);

CREATE SYSTEM place_roots AS UPDATE {Global, Local, NOT Parent} SET x = radius, angle = turn;

-- Each body is placed after its parent, however deep the tree is.
CREATE SYSTEM place AS
  UPDATE {Global, Local, Parent}
  SET x = parent->Global.x + radius * cos(parent->Global.angle),
      y = parent->Global.y + radius * sin(parent->Global.angle),
      angle = parent->Global.angle + turn
  TOP DOWN BY parent;

TICK 90;

SELECT name, parent->Name.name AS orbits, round(x)::INT AS x, round(y)::INT AS y
FROM {Name, Global, OPTIONAL Parent} ORDER BY entity;
--> sun | NULL | 0 | 0
--> planet | sun | 0 | 100
--> moon | planet | 0 | 90
--> probe | moon | 0 | 89
--> comet | sun | 0 | 300

-- Destroying a body takes all that hangs from it.
DELETE FROM {Name} WHERE name = 'planet';
SELECT name FROM Name ORDER BY name;
--> comet
--> sun
