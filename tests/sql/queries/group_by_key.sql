-- Grouping by the entity or by a whole primary key settles the other fields.
CREATE COMPONENT Team (league INT, number INT, name TEXT UNIQUE, PRIMARY KEY (league, number));
CREATE COMPONENT Colour (colour TEXT);
INSERT INTO {Team, Colour} VALUES (1, 1, 'ants', 'red'), (1, 2, 'bees', 'gold');
INSERT INTO Colour VALUES ('grey'), ('pink');

SELECT name, count(*) FROM Team t CROSS JOIN range(t.number) GROUP BY entity;
--> ants | 1
--> bees | 2
SELECT name, colour, count(*) FROM {Team, Colour} t CROSS JOIN range(t.number) GROUP BY number, league;
--> ants | red | 1
--> bees | gold | 2

SELECT name FROM Team GROUP BY league;
-- error: invalid_statement
SELECT league FROM Team GROUP BY name;
-- error: invalid_statement
SELECT b.name FROM Team a CROSS JOIN Team b GROUP BY a.league, a.number;
-- error: invalid_statement
-- All that lack the component would share one group.
SELECT colour FROM {OPTIONAL Team, Colour} GROUP BY league, number;
-- error: invalid_statement

CREATE VIEW Names AS SELECT name FROM Team GROUP BY league, number;
DROP INDEX Team_pkey;
-- error: dependency
