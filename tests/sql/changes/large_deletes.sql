-- A DELETE of many entities sets off the rules of the few that anything refers to.
CREATE COMPONENT Item (n INT);
CREATE COMPONENT Tag (item ENTITY ON DELETE CASCADE);
CREATE COMPONENT Note (item ENTITY ON DELETE SET NULL);
CREATE RELATION Near;
INSERT INTO Item SELECT i FROM range(500);
INSERT INTO Tag SELECT entity FROM Item WHERE n IN (3, 250, 499);
INSERT INTO Tag SELECT entity FROM Tag WHERE item->Item.n = 250;
INSERT INTO Note SELECT entity FROM Item WHERE n IN (0, 498, 499);
INSERT INTO Near SELECT a.entity, b.entity FROM Item a, Item b WHERE (a.n, b.n) IN ((7, 499), (499, 8), (499, 499));

-- These name an entity that never lived, and one that has the slot of a doomed one.
INSERT INTO Note VALUES (#4000000), (#5v1);

DELETE FROM Item WHERE n < 499;
SELECT item->Item.n FROM Tag;
--> 499
SELECT item FROM Note WHERE item IS NOT NULL ORDER BY item;
--> #5v1
--> #500
--> #4000000
SELECT source, target FROM Near;
--> #500|#500
