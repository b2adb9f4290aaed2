-- skip file: no_optimizer
-- Comparing an integer with a float exactly costs no index, hash join or spatial join.
CREATE COMPONENT N (f FLOAT, d DOUBLE, big BIGINT);
INSERT INTO N SELECT i, i, i FROM range(100);
CREATE INDEX by_f ON N (f);
SELECT count(*) FROM N WHERE f = :n;
-- with: n = 7
-- plan has: uses index by_f
--> 1
SELECT count(*) FROM N a JOIN N b ON a.big = b.d;
-- plan has: Hash join
--> 100
SELECT count(*) FROM N a, N b WHERE distance((a.f, a.f), (b.f, b.f)) < a.big AND a.big = 2;
-- plan has: Spatial join
--> 3
