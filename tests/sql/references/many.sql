-- Enough references for the fields that they read to be packed by slot.
CREATE COMPONENT Spot (x FLOAT, n INT, far DOUBLE, big BIGINT, lit BOOL);
CREATE COMPONENT Aim (who ENTITY, seen INT);
CREATE COMPONENT Odd;
INSERT INTO Spot SELECT i, i, i * 0.5, i * 10000000000, i % 2 = 1 FROM range(600);
INSERT INTO Aim SELECT entity, 0 FROM Spot ORDER BY n DESC;
UPDATE Spot ADD Odd WHERE lit;
SELECT sum(who->Spot.n), sum(who->Spot.x), sum(who->Spot.far), max(who->Spot.big) FROM Aim;
--> 179700 | 179700 | 89850 | 5990000000000

-- A hundred targets die and their slots are used again, a hundred lose the component, and a
-- hundred references are NULL.
DELETE FROM {Spot} WHERE n < 100;
INSERT INTO Spot SELECT -1, -1, -1, -1, false FROM range(100);
UPDATE Spot REMOVE Spot WHERE n BETWEEN 100 AND 199;
UPDATE Aim SET who = NULL WHERE who->Spot.n >= 500;
-- changed: 100
SELECT count(who->Spot.n), min(who->Spot.x), max(who->Spot.n), count(*) FILTER (WHERE alive(who)) FROM Aim;
--> 300 | 200 | 499 | 400
SELECT count(who->Spot.far), min(who->Spot.far), min(who->Spot.big) FROM Aim;
--> 300 | 100 | 2000000000000
UPDATE Aim SET seen = who->Spot.n WHERE alive(who);
-- changed: 400
SELECT count(seen), sum(seen) FROM Aim;
--> 500 | 104850

-- The next statement sees what this one wrote, NULL included.
UPDATE Spot SET n = CASE WHEN n < 300 THEN 1 END;
SELECT count(who->Spot.n), sum(who->Spot.n) FROM Aim;
--> 100 | 100

-- An UPDATE reads the old values of the field that it writes.
CREATE COMPONENT Ring (n INT, next ENTITY DEFAULT #1);
INSERT INTO Ring (n) SELECT i FROM range(5000);
UPDATE Ring a SET next = b.entity FROM Ring b WHERE b.n = (a.n + 4999) % 5000;
UPDATE Ring SET n = next->Ring.n;
SELECT count(DISTINCT n), count(*) FILTER (WHERE next->Ring.n = (n + 4999) % 5000) FROM Ring;
--> 5000 | 5000
