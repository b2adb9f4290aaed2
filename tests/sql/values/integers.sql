SELECT 1, 2147483648, 1 + 1, -2147483648, -9223372036854775808;
-- types: INT, BIGINT, BIGINT, INT, BIGINT
SELECT 2 + 3 * 4, (2 + 3) * 4, 10 - 3 - 2, 100 / 10 / 5, - + - 5, 2 * -3;
--> 14 | 20 | 5 | 2 | 5 | -6
SELECT 7 / 2, -7 / 2, 7 % 3, -7 % 3, 7 % -3, 1 / 0, 1 % 0;
--> 3 | -3 | 1 | -1 | 1 | NULL | NULL
SELECT 2147483647 + 1, 2147483647 * 2147483647, 9007199254740993 + 0, 9007199254740993 = 9007199254740992;
--> 2147483648 | 4611686014132420609 | 9007199254740993 | false

CREATE TABLE Edge (small INT, big BIGINT);
INSERT INTO Edge VALUES (0, 0), (-2147483648, -9223372036854775808);
SELECT small / -1, -small, abs(small), big % -1 FROM Edge WHERE small < 0;
--> 2147483648 | 2147483648 | 2147483648 | 0
SELECT big / -1 FROM Edge;
-- error: out_of_range
SELECT -big FROM Edge;
-- error: out_of_range
SELECT abs(big) FROM Edge;
-- error: out_of_range
SELECT big - 1 FROM Edge;
-- error: out_of_range
SELECT 9223372036854775807 + 1;
-- error: out_of_range
SELECT 4294967296 * 4294967296;
-- error: out_of_range
SELECT sum(9223372036854775807 - i) FROM range(2);
-- error: out_of_range

-- A store must fit its field.
UPDATE Edge SET small = small - 1;
-- error: out_of_range
-- message: -2147483649
INSERT INTO Edge (small) VALUES (2147483648);
-- error: out_of_range
INSERT INTO Edge (big) VALUES (9223372036854775808.0);
-- error: out_of_range
INSERT INTO Edge (small) VALUES (0.0 / 0.0);
-- error: out_of_range
INSERT INTO Edge (small) VALUES (1.0 / 0.0);
-- error: out_of_range
INSERT INTO Edge (small) VALUES (0.5), (1.5), (2.5), (-2.5), (2.51) RETURNING small;
--> 0
--> 2
--> 2
--> -2
--> 3
