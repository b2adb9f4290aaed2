-- sys.schema lists each thing after those that it needs.
CREATE COMPONENT Early (a INT CHECK (Early.a > 0));
CREATE SINGLETON Middle (m INT DEFAULT 2 CHECK (Middle.m > 0));
CREATE SINGLETON Late (n INT DEFAULT 3);
ALTER COMPONENT Early ADD COLUMN b INT DEFAULT Middle.m;
ALTER SINGLETON Middle ADD COLUMN k INT DEFAULT Late.n;
CREATE VIEW Low AS SELECT 1 AS n;
CREATE VIEW High AS SELECT n FROM Low;
CREATE VIEW Base AS SELECT 2 AS n;
CREATE OR REPLACE VIEW Low AS SELECT n FROM Base;
SELECT string_agg(name, ' ') FROM sys.schema;
--> Late Middle Early Base Low High

-- So defaults cannot go round in a circle.
ALTER SINGLETON Late ADD COLUMN again INT DEFAULT Late.n;
-- error: dependency
-- at: Late.n
ALTER SINGLETON Late ADD COLUMN round INT DEFAULT #1->Early.a;
-- error: dependency
