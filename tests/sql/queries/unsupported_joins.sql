-- A kind of join that Entable lacks does not pass for an alias.
CREATE TABLE t (id INT);
CREATE TABLE u (id INT);
INSERT INTO t VALUES (1), (2);
INSERT INTO u VALUES (2);
SELECT id FROM t ANTI JOIN u USING (id);
-- error: unsupported
-- message: ANTI JOIN
-- at: ANTI
SELECT * FROM (SELECT id FROM t) semi JOIN u USING (id);
-- error: unsupported
SELECT * FROM t ASOF LEFT JOIN u ON true;
-- error: unsupported
SELECT * FROM t a JOIN t ANTI JOIN u ON true ON true;
-- error: unsupported
SELECT * FROM t a SEMI JOIN u USING (id);
-- error: unsupported
SELECT * FROM t LEFT ANTI JOIN u USING (id);
-- error: unsupported

-- The words are still names.
SELECT anti.id FROM t anti JOIN u USING (id);
--> 2
SELECT id FROM t AS semi JOIN u USING (id);
--> 2
SELECT id FROM t "asof" JOIN u USING (id);
--> 2
CREATE TABLE anti (id INT);
SELECT count(*) FROM anti JOIN u USING (id);
--> 0
