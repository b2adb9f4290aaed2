CREATE COMPONENT Name (name TEXT);
CREATE COMPONENT Position (x INT);
CREATE COMPONENT Target (who ENTITY);
INSERT INTO {Name, Position} VALUES ('a', 10);
INSERT INTO {Name, Position, Target} VALUES ('b', 20, #1);
INSERT INTO {Name, Target} VALUES ('c', #2), ('d', #3), ('e', NULL), ('f', #999);

SELECT name, who->Position.x, who->Target.who->Name.name, alive(who), who HAS Position FROM {Name, Target};
--> b | 10 | NULL | true | true
--> c | 20 | a | true | true
--> d | NULL | b | true | false
--> e | NULL | NULL | NULL | NULL
--> f | NULL | NULL | false | false
SELECT -t.who->Position.x * 2, #1->Name.name, entity->Name.name FROM Target t WHERE who->Position.x > 15;
--> -40 | a | c
SELECT who->Position.x IS NULL, count(*) FROM Target GROUP BY 1 ORDER BY 1;
--> false | 2
--> true | 3
SELECT t.name, p.x FROM {Name, Target} t JOIN Position p ON t.who = p.entity;
--> b | 10
--> c | 20
SELECT count(*), count(p.entity) FROM Target t LEFT JOIN Position p ON t.who = p.entity;
--> 5 | 2

-- An update follows references into the world as it was.
UPDATE {Name, Target} SET name = who->Name.name WHERE alive(who);
SELECT entity, name FROM Name WHERE entity < #5;
--> #1 | a
--> #2 | a
--> #3 | b
--> #4 | c

-- A dead reference keeps its value, and never names the next entity in its slot.
DELETE FROM {Name} WHERE entity = #1;
INSERT INTO {Name, Position} VALUES ('new', 99) RETURNING entity;
--> #1v1
SELECT who, who->Position.x, alive(who), who HAS Name FROM Target WHERE entity = #2;
--> #1 | NULL | false | false
SELECT t.entity FROM Target t JOIN Position p ON t.who = p.entity;
--> #3

SELECT name->Position.x FROM Name;
-- error: type_mismatch
SELECT who->Missing.x FROM Target;
-- error: unknown_name
SELECT who->Position.z FROM Target;
-- error: unknown_name
