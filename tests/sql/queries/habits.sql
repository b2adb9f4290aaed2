-- What users of DuckDB and PostgreSQL type by habit.
CREATE TABLE sale (shop TEXT, item TEXT, n INT);
INSERT INTO sale VALUES ('a', 'x', 1), ('a', 'y', 2), ('b', 'x', 4), ('b', 'x', 8);

SELECT shop, sum(n) + 1, 7 FROM sale GROUP BY ALL;
--> a | 4 | 7
--> b | 13 | 7
SELECT shop, item, sum(n), count(*) FROM sale GROUP BY ROLLUP (shop, item);
--> a | x | 1 | 1
--> a | y | 2 | 1
--> b | x | 12 | 2
--> a | NULL | 3 | 2
--> b | NULL | 12 | 2
--> NULL | NULL | 15 | 4
SELECT item, upper(shop) AS s, count(DISTINCT n) FROM sale WHERE item = 'x' GROUP BY item, ROLLUP (s) HAVING sum(n) > 1;
--> x | B | 2
--> x | NULL | 3
SELECT shop, count(*), sum(1) FROM sale WHERE n > 100 GROUP BY ROLLUP (shop);
--> NULL | 0 | NULL
SELECT nullif(shop, 'a') AS s, count(*) FROM sale GROUP BY ROLLUP (1);
--> NULL | 2
--> b | 2
--> NULL | 4
SELECT DISTINCT ON (shop) shop, n FROM sale ORDER BY n DESC;
--> b | 8
--> a | 2

-- Aliases. A column of a source comes first.
SELECT n * 2 AS twice, twice + 1 AS more FROM sale WHERE more > 8;
--> 8 | 9
--> 16 | 17
SELECT -n AS n, n + 1 FROM sale WHERE n = 1;
--> -1 | 2
SELECT shop, sum(n) AS total, total * 2 FROM sale GROUP BY shop HAVING total > 5 ORDER BY -total;
--> b | 12 | 24
SELECT (n, 0) AS p, p.x + length(p) FROM sale WHERE n = 2;
--> 2 | 0 | 4
SELECT later, 1 AS later;
-- error: unknown_name
SELECT me + 1 AS me;
-- error: unknown_name
SELECT random() AS u, u < 0.5;
-- error: unsupported
-- message: would be drawn again
SELECT sum(n) AS total FROM sale WHERE total > 1;
-- error: invalid_statement
-- message: not allowed in WHERE

SELECT * EXCLUDE (shop, n) FROM sale WHERE n = 2;
--> y
SELECT * EXCLUDE (shpo) FROM sale;
-- error: unknown_name
-- hint: shop
CREATE VIEW brief AS SELECT s.* EXCLUDE item FROM sale s;
ALTER TABLE sale ADD note TEXT;
SELECT * FROM brief WHERE n = 1;
--> a | 1
DROP VIEW brief;

SELECT i FROM range(5) SEMI JOIN sale ON n = i;
--> 1
--> 2
--> 4
SELECT * FROM (VALUES (1), (3), (NULL)) v(n) ANTI JOIN sale USING (n);
--> 3
--> NULL
SELECT count(*) FROM sale a LEFT SEMI JOIN sale b ON b.shop = a.shop AND b.n > a.n JOIN sale b USING (item);
--> 6
SELECT shop FROM range(5) SEMI JOIN sale ON n = i;
-- error: unknown_name

SELECT if(n > 4, 'big', 'small'), if(n > 4, 1, 2.5) FROM sale WHERE shop = 'b';
--> small | 2.5
--> big | 1
SELECT TRY_CAST(t AS INT), TRY_CAST(TRY_CAST(t AS DOUBLE) AS INT) FROM (VALUES ('12'), ('x'), (NULL), ('3e9'), ('1.5')) v(t);
--> 12 | 12
--> NULL | NULL
--> NULL | NULL
--> NULL | NULL
--> NULL | 2
SELECT TRY_CAST(3000000000 AS INT), TRY_CAST('x' AS BOOL), TRY_CAST(i * 2000000000 AS INT) FROM range(1, 3);
--> NULL | NULL | 2000000000
--> NULL | NULL | NULL
SELECT TRY_CAST(CAST(shop AS INT) AS INT) FROM sale;
-- error: invalid_cast
SELECT sum(generate_series) FROM generate_series(1, 4);
--> 10
SELECT k FROM generate_series(6, 0, -3) g(k);
--> 6
--> 3
--> 0

-- Aggregates.
SELECT quantile_cont(n, 0.25), quantile_disc(n, 0.5), quantile_disc(item, 1), mode(item), mean(n), count_if(n > 1) FROM sale;
--> 1.75 | 2 | y | x | 3.75 | 3
SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY n DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY n DESC),
  mode() WITHIN GROUP (ORDER BY shop) FROM sale;
--> 5 | 4 | a
SELECT quantile_disc(i, 0.07), quantile_disc(i, 0), quantile_cont(i, NULL) FROM range(1, 101);
--> 7 | 1 | NULL
SELECT min_by(item, n), max_by(shop, n), first(n ORDER BY n DESC), last(n ORDER BY n DESC) FROM sale;
--> x | b | 8 | 1
SELECT first(x), any_value(x), last(x) FROM (VALUES (NULL), (2), (3), (NULL)) v(x);
--> NULL | 2 | NULL
SELECT corr(y, x), covar_pop(y, x), covar_samp(y, x), regr_slope(y, x), regr_intercept(y, x)
FROM (VALUES (7, 1), (3, 3), (NULL, 5), (9, NULL)) v(y, x);
--> -1 | -2 | -4 | -2 | 9
SELECT corr(n, 1), count_if(n > 0), mode(n), quantile_cont(n, 0.5) FROM sale WHERE false;
--> NULL | 0 | NULL | NULL
SELECT quantile_cont(n, 90) FROM sale;
-- error: invalid_argument
-- message: from 0 to 1, not 90
SELECT quantile_cont(n, n / 8.0) FROM sale;
-- error: invalid_argument
-- message: a literal or a parameter
SELECT percentile_cont(n, 0.5) FROM sale;
-- error: invalid_statement
-- message: WITHIN GROUP

-- Statements.
CREATE OR REPLACE TABLE sale AS SELECT shop, sum(n) AS n FROM sale GROUP BY shop;
DESCRIBE sale;
--> shop | TEXT
--> n | BIGINT
DESCRIBE SELECT 1.5 AS x;
--> x | DOUBLE
CREATE OR REPLACE TABLE sale (n INT CHECK (m > 0));
-- error: unknown_name
SHOW TABLES;
--> sale
TRUNCATE TABLE sale;
-- changed: 2

-- None of the new words is reserved.
CREATE TABLE window (over INT, partition INT, rows INT, range INT, groups INT, current INT, row INT, unbounded INT,
  preceding INT, following INT, exclude INT, qualify INT, within INT, semi INT, anti INT, try_cast INT, truncate INT,
  describe INT, show INT, tables INT, until INT, rollup INT, window INT);
INSERT INTO window (over, partition, rows, qualify, window, rollup) VALUES (1, 2, 3, 4, 5, 6);
SELECT max(over) over, max(rows) within, 1 qualify, 2 window, 3 exclude, 4 semi FROM window qualify GROUP BY rollup;
--> 1 | 3 | 1 | 2 | 3 | 4
SELECT a FROM (SELECT over FROM window window) qualify (a);
--> 1
SELECT sum(rows) OVER rows FROM window WINDOW rows AS (PARTITION BY partition ORDER BY range, rows ROWS CURRENT ROW) QUALIFY qualify = 4;
--> 3
