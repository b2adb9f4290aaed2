-- Enough groups that pages are not aggregated apart, and a join whose groups need no merging.
CREATE COMPONENT Coin (purse INT, worth DOUBLE, big BIGINT);
INSERT INTO Coin
SELECT i % 3000, CASE WHEN i % 7 <> 0 THEN i / 4.0 END, (i % 2 * 2 - 1) * 9000000000000000000 + i
FROM range(9000);
SELECT count(*), sum(total), max(total), sum(n)
FROM (SELECT sum(worth) AS total, count(*) AS n FROM Coin GROUP BY purse);
--> 3000 | 8677928.75 | 4498.5 | 9000
SELECT sum(big), sum(CASE WHEN worth IS NOT NULL THEN big / 1000000 END) FROM Coin;
--> 40495500 | 3857

CREATE COMPONENT Purse (number INT, total DOUBLE);
INSERT INTO Purse SELECT i, -1 FROM range(2990, 3010);
UPDATE Purse p SET total = p.total + sum(c.worth) FROM Coin c WHERE c.purse = p.number;
-- changed: 10
SELECT count(*), sum(total) FROM Purse;
--> 20 | 38943.25
SELECT count(*), sum(n) FROM (
  SELECT count(DISTINCT c.purse) AS n FROM Purse p LEFT JOIN Coin c ON c.purse = p.number
  GROUP BY p.entity);
--> 20 | 10
