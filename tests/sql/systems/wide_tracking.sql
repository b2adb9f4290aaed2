-- A change is noticed in any field of a wide component, and at any place in a page.
CREATE COMPONENT Wide (n INT, a BOOL, b BIGINT, c FLOAT, d DOUBLE, e INT, f INT, g INT, h INT, z INT) TRACKED;
CREATE INDEX by_z ON Wide (z);
INSERT INTO Wide SELECT i, TRUE, 1, 'NaN'::FLOAT, nullif(i % 2, 0), 1, 1, 1, 1, 0 FROM range(150);
TICK;
UPDATE Wide SET
  a = n <> 0, b = CASE n WHEN 63 THEN 2 ELSE b END, c = c, d = CASE n WHEN 64 THEN 0 ELSE d END,
  e = nullif(e, 66 - n), f = f, g = g, h = h, z = CASE WHEN n IN (127, 128, 129, 149) THEN 1 ELSE z END;
SELECT string_agg(n::TEXT, ' ' ORDER BY n) FROM {CHANGED Wide};
--> 0 63 64 65 127 128 129 149
SELECT string_agg(n::TEXT, ' ' ORDER BY n) FROM Wide WHERE z = 1;
--> 127 128 129 149
