-- What newcomers try first, and what they are told.
CREATE COMPONENT Shop (name TEXT, stock INT) TRACKED;
CREATE COMPONENT Heading (shop ENTITY);
CREATE COMPONENT Home;
CREATE RELATION Bought;

SELECT * FROM Home;
-- warning: SELECT entity
SELECT twice + 1, stock * 2 AS twice FROM Shop;
-- error: unknown_name
-- hint: repeat its expression
-- at: twice + 1
SELECT stok AS stok FROM Shop;
-- error: unknown_name
-- hint: did you mean stock?
SELECT 1 FROM Shop WHERE name = "the bakery";
-- error: unknown_name
-- hint: single quotes
SELECT shop->stock FROM Heading;
-- error: unknown_name
-- hint: ->Shop.stock
SELECT name FROM ONLY Shop;
-- error: unknown_name
-- hint: ONLY takes braces
SELECT 1 FROM {NOT CHANGED Shop};
-- error: syntax
-- message: one prefix
UPDATE Home ADD Bought(#1);
-- error: invalid_statement
-- hint: INSERT INTO Bought
UPDATE Home ADD Heading(#1);
-- error: invalid_statement
-- hint: Heading(field = value)
CREATE INDEX ON Shop (name);
-- error: syntax
-- message: needs a name

CREATE COMPONENT Gear (teeth INT CHECK (teeth > 0), driven ENTITY, "check" INT);
CREATE SINGLETON Motor (rpm INT);
ALTER COMPONENT Gear DROP CONSTRAINT positive;
-- error: unsupported
ALTER COMPONENT Gear DROP check;
SELECT teeth FROM Gear GROUP BY CUBE (teeth);
-- error: unsupported
SELECT * FROM Gear g AS OF TICK 1;
-- error: syntax
-- hint: before the alias
SELECT * FROM {REMOVED Gear};
-- error: syntax
-- hint: removed(
UPDATE Gear SET driven->Gear.teeth = 1;
-- error: syntax
-- hint: UPDATE ... FROM
UPDATE Gear SET teeth = avg(teeth);
-- error: invalid_statement
-- hint: subquery
SELECT current_tick;
-- error: unknown_name
-- hint: current_tick()
SELECT Motor.rpm FROM Gear Motor;
-- error: unknown_name
-- hint: alias hides
INSERT INTO Gear (teeth) VALUES (1);
CREATE SYSTEM wear AS UPDATE Gear SET teeth = teeth - 1;
TICK;
-- error: constraint
-- hint: history on

CREATE TABLE t (a FLAOT);
-- error: unknown_name
-- at: FLAOT
-- hint: did you mean FLOAT?
