CREATE COMPONENT Health (hp INT, note TEXT) TRACKED;
CREATE COMPONENT Hero TRACKED;
CREATE COMPONENT Plain (n INT);
INSERT INTO Health (hp) SELECT i FROM range(1, 7);
SELECT count(*) FROM {ADDED Health};
--> 6

-- Outside a system: since the last tick began.
TICK;
SELECT count(*) FROM {CHANGED Health};
--> 0
UPDATE Health SET hp = least(hp, 5), note = NULL;
UPDATE Health SET note = 'a text that is too long for its cell' WHERE hp = 2;
UPDATE Health ADD Hero, Plain WHERE hp = 3;
UPDATE Health REMOVE Health WHERE hp = 4;
DELETE FROM {Health} WHERE hp = 1;
INSERT INTO Health (hp) VALUES (70);
SELECT entity, hp FROM {CHANGED Health};
--> #1v1 | 70
--> #2 | 2
--> #6 | 5
-- plan has: CHANGED Health
SELECT entity FROM {ADDED Health};
--> #1v1
SELECT entity, alive(entity) FROM removed(Health);
--> #1 | false
--> #4 | true
SELECT hp FROM {Health, ADDED Hero};
--> 3
SELECT count(*) FROM {CHANGED Health, ADDED Hero};
--> 0
SELECT hp FROM {CHANGED Health} WHERE entity IN (#2, #3);
--> 2

-- The terms survive joins on entity.
SELECT a.entity FROM Health a WHERE NOT EXISTS (SELECT 1 FROM {CHANGED Health} b WHERE b.entity = a.entity);
--> #3
--> #5
SELECT count(*), count(b.entity) FROM Health a LEFT JOIN {ADDED Health} b ON a.entity = b.entity;
--> 5 | 1
SELECT count(*) FROM Health JOIN {CHANGED Health} b USING (entity);
--> 3

-- Neither a change of storage nor what is rolled back is a change.
TICK;
ALTER COMPONENT Health SET STORAGE SPARSE;
ALTER COMPONENT Health SET STORAGE ARCHETYPE;
BEGIN;
DELETE FROM {Hero};
UPDATE Health SET hp = 0;
ROLLBACK;
UPDATE Health SET note = 'a text that is too long for its cell' WHERE hp = 2;
UPDATE Health ADD Health;
SELECT (SELECT count(*) FROM {CHANGED Health}), (SELECT count(*) FROM removed(Health));
--> 0 | 0

-- A system does not see its own writes, nor what happened while it was disabled.
CREATE SYSTEM double AS UPDATE {CHANGED Health} SET hp = hp * 2;
UPDATE Health SET hp = 10 WHERE entity = #2;
TICK 3;
-- changed: 1
ALTER SYSTEM double DISABLE;
UPDATE Health SET hp = hp + 1 WHERE entity = #2;
ALTER SYSTEM double ENABLE;
TICK;
SELECT hp FROM Health WHERE entity = #2;
--> 21

-- Delete rules write like anything else.
CREATE COMPONENT Aim (at ENTITY ON DELETE SET NULL) TRACKED;
CREATE COMPONENT Part (of_what ENTITY ON DELETE CASCADE) TRACKED;
INSERT INTO Aim VALUES (#2);
INSERT INTO Part VALUES (#2);
TICK;
DELETE FROM {Health} WHERE entity = #2;
SELECT (SELECT count(*) FROM {CHANGED Aim}), (SELECT count(*) FROM removed(Part));
--> 1 | 1

SELECT * FROM {CHANGED Plain};
-- error: invalid_statement
-- hint: SET TRACKED
SELECT * FROM removed(Plain);
-- error: invalid_statement
SELECT * FROM removed(1);
-- error: invalid_argument
ALTER COMPONENT Plain SET TRACKED;
SELECT count(*) FROM {CHANGED Plain};
--> 0
UPDATE Plain SET n = 1;
SELECT (SELECT count(*) FROM {CHANGED Plain}), (SELECT count(*) FROM {ADDED Plain});
--> 1 | 0
DROP COMPONENT Hero;
