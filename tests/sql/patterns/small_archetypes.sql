-- Small archetypes are scanned together, and their partial results are kept together.
CREATE COMPONENT Item (n INT, name TEXT, weight DOUBLE);
INSERT INTO Item SELECT i, 'an item with the number ' || i, CASE WHEN i % 256 <> 7 THEN 1 END FROM range(20480);
CREATE COMPONENT Bit0 (at INT DEFAULT 2);
UPDATE Item ADD Bit0 WHERE n / 1 % 2 = 1;
CREATE COMPONENT Bit1;
UPDATE Item ADD Bit1 WHERE n / 2 % 2 = 1;
CREATE COMPONENT Bit2;
UPDATE Item ADD Bit2 WHERE n / 4 % 2 = 1;
CREATE COMPONENT Bit3;
UPDATE Item ADD Bit3 WHERE n / 8 % 2 = 1;
CREATE COMPONENT Bit4;
UPDATE Item ADD Bit4 WHERE n / 16 % 2 = 1;
CREATE COMPONENT Bit5;
UPDATE Item ADD Bit5 WHERE n / 32 % 2 = 1;
CREATE COMPONENT Bit6;
UPDATE Item ADD Bit6 WHERE n / 64 % 2 = 1;
CREATE COMPONENT Bit7;
UPDATE Item ADD Bit7 WHERE n / 128 % 2 = 1;
SELECT count(*), sum(n), count(weight), sum(at), max(name) FROM {Item, OPTIONAL Bit0};
--> 20480 | 209704960 | 20400 | 20480 | an item with the number 9999
UPDATE Item SET weight = NULL, name = 'the last by name' WHERE n = 12345;
SELECT count(*), sum(n), count(weight), sum(at), max(name) FROM {Item, OPTIONAL Bit0};
--> 20480 | 209704960 | 20399 | 20480 | the last by name
DELETE FROM {Item} WHERE n % 256 = 0;
-- changed: 80
SELECT count(*), sum(n), count(weight), sum(at), max(name) FROM {Item, OPTIONAL Bit0};
--> 20400 | 208896000 | 20319 | 20480 | the last by name
UPDATE Item REMOVE Bit0 WHERE n = 12345;
SELECT count(*), sum(n), count(weight), sum(at), max(name) FROM {Item, OPTIONAL Bit0};
--> 20400 | 208896000 | 20319 | 20478 | the last by name
