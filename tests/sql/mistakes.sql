-- What newcomers try first, and what they are told.
CREATE COMPONENT Shop (name TEXT, stock INT) TRACKED;
CREATE COMPONENT Heading (shop ENTITY);
CREATE COMPONENT Home;
CREATE RELATION Bought;

SELECT * FROM Home;
-- warning: SELECT entity
SELECT stock * 2 AS twice FROM Shop WHERE twice > 5;
-- error: unknown_name
-- hint: repeat its expression
-- at: twice > 5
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
