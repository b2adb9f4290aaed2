-- Statements that parse but have no meaning, and what each is told.
CREATE COMPONENT A (n INT, t TEXT, who ENTITY);
CREATE SINGLETON S (d INT);
CREATE RELATION R;
CREATE BUNDLE Kit AS {A};
SELECT (1, 2) = (1, 2, 3);
-- error: type_mismatch
-- message: cannot compare 2 values with 3
SELECT (1, 2) < (1, 3);
-- error: unsupported
-- message: tuples cannot be compared with <
SELECT (1, 2) IN ((1, 2), 3);
-- error: type_mismatch
-- message: each item of this IN needs 2 values
SELECT (1, 2) + 1;
-- error: type_mismatch
-- message: a tuple is not a single value
SELECT 1 || 2;
-- error: type_mismatch
-- message: cannot apply ||
SELECT who->A FROM A;
-- error: type_mismatch
-- message: ->A is not a single value
SELECT a.S.d FROM A a;
-- error: unknown_name
-- message: a has no component S
SELECT ifnull(1);
-- error: type_mismatch
-- message: takes 2 arguments, not 1
SELECT abs(DISTINCT n) FROM A;
-- error: invalid_statement
-- message: abs is not an aggregate
SELECT count() FROM A;
-- error: type_mismatch
-- message: count needs an argument
SELECT max(n, 1) FROM A;
-- error: type_mismatch
-- message: takes one argument
SELECT distance(1, 2);
-- error: type_mismatch
-- message: distance needs points
SELECT string_agg(t, '' ORDER BY n), string_agg(t, '' ORDER BY t) FROM A;
-- error: unsupported
-- message: different ORDER BYs
SELECT * FROM public.A;
-- error: unknown_name
-- message: unknown schema public
SELECT * FROM range();
-- error: invalid_argument
-- message: one to three numbers
SELECT * FROM series(3);
-- error: unknown_name
-- message: unknown table function series
SELECT * FROM read_csv(1);
-- error: invalid_argument
-- message: takes a path
SELECT * FROM read_csv(upper('a.csv'));
-- error: unsupported
-- message: must be a literal
UPDATE S ADD A;
-- error: invalid_statement
-- message: whose rows are not entities
UPDATE A SET n = 1 HAVING n > 0;
-- error: invalid_statement
-- message: HAVING needs a FROM
DELETE FROM Kit;
-- error: invalid_statement
-- message: Kit is a bundle
WITH gone AS (DELETE FROM {A} RETURNING n) SELECT * FROM gone;
-- error: unsupported
-- message: no UPDATE or DELETE
SELECT * FROM (WITH made AS (INSERT INTO A (n) VALUES (1) RETURNING n) SELECT * FROM made) q;
-- error: invalid_statement
-- message: only the WITH that starts
CREATE COMPONENT Twice (n INT, N INT);
-- error: duplicate_name
-- message: has a field named N already
ALTER COMPONENT R DROP COLUMN target;
-- error: dependency
-- message: an end of the link
ALTER COMPONENT S SET STORAGE SPARSE;
-- error: invalid_statement
-- message: no choice of storage
