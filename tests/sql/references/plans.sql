-- References are followed, forwards and backwards, without a hash table or a scan.
-- skip file: no_optimizer
CREATE COMPONENT Position (x INT);
CREATE COMPONENT Aim (who ENTITY);
CREATE COMPONENT Child (parent ENTITY ON DELETE CASCADE);
INSERT INTO Position SELECT i FROM range(3000);
INSERT INTO {Aim, Child} SELECT entity, entity FROM Position;

SELECT sum(p.x) FROM Aim a JOIN Position p ON a.who = p.entity;
--> 4498500
-- plan has: Entity lookup join
-- plan lacks: Hash
SELECT entity FROM Child WHERE parent = #7;
--> #3007
-- plan has: index
SELECT entity FROM Aim WHERE who = #7;
-- plan lacks: index
CREATE INDEX by_who ON Aim (who);
SELECT entity FROM Aim WHERE who = #7;
--> #3007
-- plan has: by_who
