SELECT random();
-- types: FLOAT
SELECT min(r) >= 0, max(r) < 1, abs(avg(r) - 0.5) < 0.02, count(DISTINCT r) > 9900
FROM (SELECT random() AS r FROM range(10000)) q;
--> true | true | true | true

-- One draw a row, however often it is used.
SELECT count(*) FROM (SELECT random() AS r FROM range(1000)) q WHERE r = r AND r - r = 0;
--> 1000
SELECT max(r) < 0.5 FROM (SELECT random() AS r FROM range(1000)) q WHERE r < 0.5;
--> true
SELECT count(*) BETWEEN 1 AND 500 FROM range(10000) WHERE random() BETWEEN 0.5 AND 0.51;
--> true
SELECT count(*) FROM range(1000) WHERE CASE floor(random() * 2) WHEN 0 THEN true WHEN 1 THEN true END;
--> 1000

-- It is drawn after the join. Pushed down, it would keep or drop whole rows of one side.
SELECT count(DISTINCT a.i), count(DISTINCT b.i) FROM range(60) a CROSS JOIN range(60) b WHERE random() < 0.5;
--> 60 | 60

-- A seed replays, and reading in between changes nothing.
CREATE TABLE Draw (run INT, n INT, r FLOAT);
SET seed = 7;
INSERT INTO Draw SELECT 1, i, random() FROM range(30);
INSERT INTO Draw SELECT 2, i, random() FROM range(30);
SET seed = 7;
SELECT sum(random()) FROM range(100);
INSERT INTO Draw SELECT 3, i, random() FROM range(30);
SET seed = 8;
INSERT INTO Draw SELECT 4, i, random() FROM range(30);
SELECT b.run, count(*) FROM Draw a JOIN Draw b USING (n, r) WHERE a.run = 1 GROUP BY 1;
--> 1 | 30
--> 3 | 30

UPDATE Draw SET r = random();
SELECT count(DISTINCT r) > 110 FROM Draw;
--> true
