CREATE COMPONENT Unit (id INT PRIMARY KEY, hp INT);
CREATE TABLE Hit (id INT);
INSERT INTO Unit SELECT i, 10 FROM range(300);
INSERT INTO Hit VALUES (3), (8);
CREATE SYSTEM hurt WHEN EXISTS (SELECT 1 FROM Hit) AS BEGIN ATOMIC UPDATE Unit SET hp = hp - 1 FROM Hit WHERE Hit.id = Unit.id; DELETE FROM Hit WHERE id = 3; END;

EXPLAIN RUN hurt;
-- columns: plan
SELECT sum(hp) FROM Unit;
--> 3000
-- With ANALYZE it is a RUN.
EXPLAIN ANALYZE RUN hurt;
SELECT sum(hp), (SELECT count(*) FROM Hit), (SELECT runs FROM sys.systems) FROM Unit;
--> 2998 | 1 | 1

RUN hurt;
-- plan has: uses index
-- skip: no_optimizer
EXPLAIN RUN heal;
-- error: unknown_name
-- at: heal

-- A run that fails is undone.
CREATE SYSTEM fail AS BEGIN ATOMIC UPDATE Unit SET hp = 0; UPDATE Unit SET hp = hp + 3000000000; END;
EXPLAIN ANALYZE RUN fail;
-- error: out_of_range
-- message: system fail
