-- A kind of join that Entable lacks does not pass for an alias.
CREATE TABLE t (id INT);
CREATE TABLE u (id INT);
INSERT INTO t VALUES (1), (2);
INSERT INTO u VALUES (2);
SELECT * FROM t ASOF LEFT JOIN u ON true;
-- error: unsupported
-- message: ASOF JOIN
-- at: ASOF

-- Nor does one that it has.
SELECT id FROM t ANTI JOIN u USING (id);
--> 1
SELECT * FROM (SELECT id FROM t) semi JOIN u USING (id);
--> 2
SELECT * FROM t a JOIN t ANTI JOIN u ON true ON true;
-- rows: 0
SELECT * FROM t LEFT ANTI JOIN u USING (id);
--> 1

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
