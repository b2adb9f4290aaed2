-- FOR EACH gives each entity a turn, which sees all earlier turns.
CREATE COMPONENT Purse (id INT, coins INT CHECK (coins >= 0));
CREATE COMPONENT Rich;
CREATE TABLE Log (note TEXT);
INSERT INTO Purse SELECT i, 1 FROM range(4);

-- Each hands all to the next. At once, every purse would end with one coin.
FOR EACH Purse p ORDER BY id BEGIN ATOMIC
  UPDATE Purse SET coins = coins + p.coins WHERE id = (p.id + 1) % 4;
  UPDATE p SET coins = 0;
END;
-- changed: 8
SELECT id, coins FROM Purse ORDER BY id;
--> 0 | 4
--> 1 | 0
--> 2 | 0
--> 3 | 0

-- The alias reads present fields, and NULL once they have gone. It still stands for an entity that has left the pattern.
UPDATE Purse ADD Rich WHERE id < 2;
FOR EACH {Purse, Rich} p WHERE coins > 0 BEGIN ATOMIC
  LET before = coins;
  UPDATE p SET coins = coins + 1 REMOVE Rich;
  UPDATE p SET coins = coins + 1;
  INSERT INTO Log SELECT before || ' ' || q.coins FROM p q;
  DELETE FROM p;
  UPDATE p SET coins = 9;
  INSERT INTO Log VALUES (coalesce(p.coins::TEXT, 'a text that says it is gone'));
END;
SELECT note FROM Log;
--> 4 6
--> a text that says it is gone

-- The list is made first: those who leave the pattern lose their turn, and newcomers get none. WHERE is not asked again.
DELETE FROM Log;
FOR EACH Purse p WHERE coins = 0 ORDER BY id DESC BEGIN ATOMIC
  INSERT INTO Log VALUES (id::TEXT);
  UPDATE Purse SET coins = 5;
  DELETE FROM {Purse} WHERE id = p.id - 1;
  INSERT INTO Purse VALUES (p.id + 10, 0);
END;
SELECT note FROM Log;
--> 3
--> 1

-- It happens wholly or not at all.
SELECT sum(coins), count(*) FROM Purse;
--> 15 | 4
FOR EACH Purse p ORDER BY coins DESC BEGIN ATOMIC
  INSERT INTO Purse VALUES (99, 1);
  UPDATE p SET coins = coins - 1;
END;
-- error: constraint
-- message: in the turn of entity
SELECT sum(coins), count(*) FROM Purse;
--> 15 | 4

-- Loops nest, and an inner one sees the outer alias.
DELETE FROM Log;
FOR EACH Purse a WHERE id < 10 ORDER BY id BEGIN ATOMIC
  FOR EACH Purse b WHERE b.id > a.id AND b.id < 12 ORDER BY id BEGIN ATOMIC
    INSERT INTO Log VALUES (a.id || '-' || b.id);
  END;
END;
SELECT string_agg(note, ' ') FROM Log;
--> 1-3 1-11 3-11

-- Every order is as likely as any other, and so is every pick.
CREATE TABLE Three (n INT);
CREATE TABLE Seen (digits INT, pick INT);
CREATE SINGLETON Sofar (digits INT DEFAULT 0);
INSERT INTO Three VALUES (1), (2), (3);
CREATE SYSTEM shuffle AS BEGIN ATOMIC
  UPDATE Sofar SET digits = 0;
  FOR EACH Three t ORDER BY random() BEGIN ATOMIC
    UPDATE Sofar SET digits = digits * 10 + n;
    IF Sofar.digits > 100 THEN
      INSERT INTO Seen VALUES (Sofar.digits, (SELECT n FROM Three WHERE n <> 2 ORDER BY random() LIMIT 1));
    END IF;
  END;
END;
SET history = 10;
TICK 600;
SELECT count(*), min(n) > 60, max(n) < 140 FROM (SELECT count(*) AS n FROM Seen GROUP BY digits);
--> 6 | true | true
SELECT pick, abs(count(*) - 300) < 60 FROM Seen GROUP BY pick ORDER BY pick;
--> 1 | true
--> 3 | true

-- A run replays.
SNAPSHOT first_time;
RESTORE TICK 595;
TICK 5;
SELECT count(*) FROM (SELECT entity, * FROM Seen EXCEPT SELECT entity, * FROM Seen AS OF SNAPSHOT first_time);
--> 0
DROP SYSTEM shuffle;

-- What a cascade or a statement in batches changes is seen by later searches.
CREATE COMPONENT Node (k INT, parent ENTITY ON DELETE CASCADE, friend ENTITY ON DELETE SET NULL);
INSERT INTO Node (k) SELECT i FROM range(4);
UPDATE Node a SET parent = b.entity FROM Node b WHERE a.k = 3 AND b.k = 0;
UPDATE Node a SET friend = b.entity FROM Node b WHERE a.k = 2 AND b.k = 0;
DELETE FROM Log;
BEGIN ATOMIC
  LET root = (SELECT entity FROM Node WHERE k = 0);
  FOR EACH Node n WHERE k < 3 ORDER BY k BEGIN ATOMIC
    INSERT INTO Log SELECT (SELECT count(*) FROM Node WHERE k = 3) || ' ' || (SELECT count(*) FROM Node WHERE friend = root)
      || ' ' || (SELECT count(*) FROM Node WHERE k = 1);
    IF k = 0 THEN DELETE FROM n; ELSE CLONE n; END IF;
  END;
END;
SELECT note FROM Log;
--> 1 1 1
--> 0 0 1
--> 0 0 2

-- A key that fails for some row leaves the decision to the written condition.
CREATE TABLE Word (w TEXT, is_number BOOL);
INSERT INTO Word VALUES ('1', true), ('one', false), ('3', true);
DELETE FROM Log;
FOR EACH Three t BEGIN ATOMIC
  INSERT INTO Log SELECT w FROM Word WHERE is_number AND w::INT = t.n;
END;
SELECT note FROM Log ORDER BY note;
--> 1
--> 3

CREATE RELATION Likes;
FOR EACH Likes l BEGIN ATOMIC SELECT 1; END;
-- error: invalid_statement
FOR EACH Purse BEGIN ATOMIC SELECT 1; END;
-- error: syntax
-- message: needs an alias
FOR EACH Purse p BEGIN ATOMIC CREATE COMPONENT Other; END;
-- error: invalid_statement
FOR EACH Purse p BEGIN ATOMIC INSERT INTO Likes VALUES (p, p); END;
-- error: type_mismatch
FOR EACH Purse p BEGIN ATOMIC LET c = (SELECT coins FROM Purse); END;
-- error: cardinality

-- An alias that differs from a component's name only in case does not hide it.
CREATE COMPONENT Ox (n INT);
INSERT INTO Ox VALUES (0), (0);
FOR EACH Ox ox BEGIN ATOMIC UPDATE ox SET n = n + (SELECT count(*) FROM ox); UPDATE Ox SET n = n + 10; END;
SELECT n FROM Ox;
--> 22
--> 22
