-- LET and IF in a body.
CREATE TYPE Mood AS ENUM ('calm', 'wild');
CREATE COMPONENT Beast (pos VEC2, mood Mood, n INT);
CREATE TABLE Log (note TEXT);
INSERT INTO Beast VALUES ((1, 2), 'wild', 1), ((3, 4), 'calm', 2);

BEGIN ATOMIC
  LET middle = (SELECT avg(pos) FROM Beast), worst = (SELECT max(mood) FROM Beast);
  LET first = (SELECT n, pos FROM Beast ORDER BY n LIMIT 1), nobody = (SELECT n FROM Beast WHERE n > 5);
  UPDATE Beast SET pos = pos - middle, mood = worst;
  INSERT INTO Log VALUES (concat(middle.x, ' ', worst, ' ', first.n, ' ', first.pos.y, ' ', nobody IS NULL));
END;
-- changed: 3
SELECT note FROM Log;
--> 2 wild 1 2 true
SELECT pos, mood FROM Beast;
--> -1 | -1 | wild
--> 1 | 1 | wild

-- A field wins over a name. A later LET hides an earlier one, until its branch ends. NULL is not true.
DELETE FROM Log;
CREATE SYSTEM judge AS BEGIN ATOMIC
  LET n = 100, t = current_tick();
  IF t = 0 THEN
    LET n = n + 1;
    INSERT INTO Log SELECT n || ' ' || (SELECT max(n) FROM Beast);
  ELSEIF NULL THEN
    INSERT INTO Log VALUES ('never');
  ELSEIF t < 3 THEN
    IF t = 1 THEN INSERT INTO Log VALUES (CASE WHEN n = 100 THEN 'one' END); END IF;
  ELSE
    INSERT INTO Log VALUES ('late');
  END IF;
  INSERT INTO Log SELECT n::TEXT WHERE t = 0;
END;
TICK 4;
SELECT string_agg(note, ', ') FROM Log;
--> 101 2, 100, one, late
DROP COMPONENT Beast;
-- error: dependency
ALTER COMPONENT Beast RENAME TO Animal;
SELECT sql LIKE '%max(n) FROM Animal%END IF;%END' FROM sys.schema WHERE name = 'judge';
--> true

-- A value is drawn once, and a name keeps the precision of its value.
BEGIN ATOMIC
  LET r = random_uniform(), tiny = 1 + (SELECT min(n) FROM Animal) * 1e-12;
  IF r <> r OR tiny = 1::FLOAT THEN INSERT INTO Log VALUES ('wrong'); END IF;
END;
-- changed: 0

LET a = 1;
-- error: syntax
-- hint: BEGIN ATOMIC
BEGIN ATOMIC IF 1 THEN SELECT 1; END IF; END;
-- error: type_mismatch
BEGIN ATOMIC IF true THEN LET a = 1; END IF; SELECT a; END;
-- error: unknown_name
BEGIN ATOMIC LET speed = 1; SELECT sped; END;
-- error: unknown_name
-- hint: speed
CREATE VIEW v AS SELECT n FROM Animal;
BEGIN ATOMIC LET n = 7; INSERT INTO Log SELECT max(n)::TEXT FROM v; SELECT 1 / (SELECT n FROM v); END;
-- error: cardinality
SELECT count(*) FROM Log;
--> 4
