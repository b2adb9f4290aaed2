-- A query about one entity runs without operators.
CREATE COMPONENT Health (hp INT, team INT);
CREATE COMPONENT Badge (code INT UNIQUE, name TEXT);
CREATE COMPONENT Target (who ENTITY);
INSERT INTO {Health, Badge} VALUES (10, 1, 7, 'a name too long to be inline'), (0, NULL, 8, NULL);
INSERT INTO {Health, Target} VALUES (30, 2, #1);
SELECT hp + 1, entity, hp, hp + 1 FROM Health WHERE entity = #1 AND team < 8;
--> 11 | #1 | 10 | 11
SELECT hp FROM Health WHERE entity = #2 AND team < 8;
-- rows: 0
SELECT 100 / hp FROM Health WHERE entity = #2 AND hp <> 0;
-- rows: 0
SELECT hp + 9223372036854775807 FROM Health WHERE entity = #1;
-- error: out_of_range
SELECT upper(name), team IS NULL FROM {Health, Badge} WHERE code = :code;
-- with: code = 7
--> A NAME TOO LONG TO BE INLINE | false
SELECT upper(name), team IS NULL FROM {Health, Badge} WHERE code = :code;
-- with: code = 8
--> NULL | true
SELECT name FROM Badge WHERE code = :code;
-- with: code = 7.5
-- rows: 0
SELECT coalesce(code, -1), who->Health.hp FROM {Health, OPTIONAL Badge, OPTIONAL Target} WHERE entity = #3;
--> -1 | 10
SELECT 1 FROM Health WHERE entity = #3 AND hp = (SELECT max(hp) FROM Health);
--> 1
SELECT 1 FROM Badge WHERE entity = #3;
-- rows: 0
