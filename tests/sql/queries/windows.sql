CREATE TYPE Mood AS ENUM ('idle', 'hunt');
CREATE COMPONENT Unit (name TEXT, team INT, hp INT, pos VEC2, mood Mood, place INT);
INSERT INTO Unit (name, team, hp, pos, mood) VALUES ('ann', 1, 30, (0, 0), 'hunt'), ('bob', 1, 10, (3, 4), 'idle'),
  ('cat', 2, 30, (6, 8), 'idle'), ('dan', 2, NULL, (1, 1), NULL);

-- Over groups, in ORDER BY and in QUALIFY.
SELECT team, sum(hp), rank() OVER (ORDER BY sum(hp) DESC), sum(sum(hp)) OVER () FROM Unit GROUP BY team;
--> 1 | 40 | 1 | 70
--> 2 | 30 | 2 | 70
SELECT name FROM Unit ORDER BY row_number() OVER (PARTITION BY team ORDER BY name DESC), name LIMIT 2;
--> bob
--> dan
SELECT name, rank() OVER (ORDER BY hp DESC NULLS LAST) AS r FROM Unit QUALIFY r = 1;
--> ann | 1
--> cat | 1
SELECT count(*), max(n) FROM (SELECT row_number() OVER (ORDER BY random()) AS n FROM Unit QUALIFY n <= 2);
--> 2 | 2
SELECT bool_and(a = b) FROM (SELECT row_number() OVER w AS a, count(*) OVER (w ROWS UNBOUNDED PRECEDING) AS b
  FROM range(100) WINDOW w AS (ORDER BY random_uniform()));
--> true

-- A filter above a window does not change what the window sees.
SELECT n FROM (SELECT name, count(*) OVER () AS n FROM Unit) WHERE name = 'bob';
--> 4
SELECT name FROM Unit u WHERE 2 IN (SELECT row_number() OVER () FROM Unit WHERE team = u.team AND hp > 0);
--> ann
--> bob
SELECT name FROM (SELECT name, rank() OVER (ORDER BY hp) FROM Unit) WHERE name = 'ann';
--> ann
-- plan lacks: Window
SELECT rank() OVER (PARTITION BY team ORDER BY hp), lag(name) OVER (PARTITION BY team ORDER BY hp) FROM Unit WHERE false;
-- rows: 0
SELECT rank() OVER w, lag(name) OVER w FROM Unit WINDOW w AS (PARTITION BY team ORDER BY hp DESC);
-- plan has: Window rank(), lag(name) for each team in order of hp DESC

-- Vectors, enums and NULLs.
SELECT name, distance(pos, lag(pos, 1, pos) OVER w), lead(mood, 1, 'idle') OVER w, max(mood) OVER w FROM Unit
WHERE hp > 0 WINDOW w AS (ORDER BY name);
--> ann | 0 | idle | hunt
--> bob | 5 | idle | hunt
--> cat | 5 | idle | hunt
SELECT avg(pos * (1 + 0 * random())) OVER (PARTITION BY team) FROM Unit WHERE team = 1;
--> 1.5 | 2
--> 1.5 | 2
SELECT lag(NULL) OVER (), lag(1, NULL, 2) OVER (), ntile(NULL) OVER (), rank() OVER (PARTITION BY NULL ORDER BY NULL);
--> NULL | NULL | NULL | 1
SELECT lead(i, -1) OVER (), lag(i, 9223372036854775807) OVER (),
  count(*) OVER (ORDER BY i RANGE BETWEEN 9223372036854775807 PRECEDING AND 9223372036854775807 FOLLOWING) FROM range(2);
--> NULL | NULL | 2
--> 0 | NULL | 2

-- A value that has left the frame leaves no trace.
SELECT sum(x) OVER (ROWS 1 PRECEDING) FROM (VALUES (1e300), (1.0), (2.0), ('NaN'::DOUBLE), (4.0), (8.0)) t(x);
--> 1e+300
--> 1e+300
--> 3
--> NaN
--> NaN
--> 12

-- Many batches, and partitions that straddle them.
SELECT sum(r), sum(m), sum(l) FROM (SELECT rank() OVER (PARTITION BY i % 3 ORDER BY i / 6) AS r,
  max(i) OVER (ORDER BY i ROWS BETWEEN 5000 PRECEDING AND 1 PRECEDING) AS m,
  lag(i) OVER (PARTITION BY i / 10 ORDER BY i) AS l FROM range(30000));
--> 150000000 | 449955001 | 404973000

-- In writes and systems.
CREATE SYSTEM Standings AS UPDATE Unit SET place = rank() OVER (PARTITION BY team ORDER BY hp DESC) WHERE hp > 0;
TICK;
SELECT name, place FROM Unit;
--> ann | 1
--> bob | 2
--> cat | 1
--> dan | NULL
UPDATE Unit u SET place = rank() OVER (ORDER BY count(*) DESC) FROM Unit o WHERE o.name > u.name RETURNING u.name, u.place;
--> ann | 1
--> bob | 2
--> cat | 3

-- Mistakes.
SELECT rank() FROM Unit;
-- error: invalid_statement
-- message: needs OVER
SELECT abs(hp) OVER () FROM Unit;
-- error: invalid_statement
-- message: takes no OVER
SELECT name FROM Unit WHERE rank() OVER () = 1;
-- error: invalid_statement
-- hint: QUALIFY
SELECT rank() OVER () AS r FROM Unit GROUP BY team HAVING r = 1;
-- error: invalid_statement
-- message: not allowed in HAVING
SELECT sum(rank() OVER ()) FROM Unit;
-- error: invalid_statement
-- message: not allowed in an aggregate
SELECT rank() OVER w FROM Unit WINDOW w AS (ORDER BY rank() OVER w);
-- error: invalid_statement
-- message: another window function
SELECT rank() OVER (ORDER BY hp) FROM Unit GROUP BY team;
-- error: invalid_statement
-- message: hp must be in GROUP BY
SELECT rank() OVER w FROM Unit;
-- error: unknown_name
SELECT rank() OVER (w ORDER BY hp) FROM Unit WINDOW w AS (ORDER BY name);
-- error: invalid_statement
-- message: cannot replace the ORDER BY
SELECT count(DISTINCT hp) OVER () FROM Unit;
-- error: unsupported
SELECT sum(hp) OVER (ROWS -1 PRECEDING) FROM Unit;
-- error: invalid_argument
-- message: from 0 up, not -1
-- at: sum(hp)
SELECT sum(hp) OVER (ROWS NULL PRECEDING) FROM Unit;
-- error: invalid_argument
SELECT sum(hp) OVER (ROWS 1 FOLLOWING) FROM Unit;
-- error: invalid_statement
-- message: ends before it starts
SELECT sum(hp) OVER (ORDER BY name RANGE 1 PRECEDING) FROM Unit;
-- error: invalid_statement
-- message: one number
SELECT ntile(0) OVER () FROM Unit;
-- error: invalid_argument
SELECT lag() OVER () FROM Unit;
-- error: type_mismatch
UPDATE Unit SET place = sum(9223372036854775807) OVER ();
-- error: out_of_range
