-- Flecs 4.0 has an entity for each member, in no particular order.
-- file: members.json
--| {"results": [
--|  {"parent": "Body", "name": "v", "id": 6, "components": {"flecs.meta.member": {"type": "flecs.meta.f32", "count": 2, "offset": 4}}},
--|  {"name": "Body", "id": 1, "components": {"flecs.core.Component": {"size": 12}, "flecs.meta.struct": null}},
--|  {"parent": "Body", "name": "mass", "id": 5, "components": {"flecs.meta.member": {"type": "flecs.meta.f32", "count": 1, "offset": 0}}},
--|  {"name": "a", "id": 9, "components": {"Body": {"mass": 1, "v": [2, 3]}}}]}
IMPORT FLECS 'members.json';
-- changed: 1
-- warnings: 0
SELECT * FROM Body;
-- columns: mass, v_0, v_1
-- types: FLOAT, FLOAT, FLOAT
--> 1 | 2 | 3
DELETE FROM {};

-- Flecs 4.1.6 gives no types.
-- file: untyped.json
--| {"results": [
--|  {"name": "Path", "id": 1, "components": {"flecs.core.Component": {"size": 12}, "flecs.meta.struct": null}},
--|  {"name": "a", "id": 9, "components": {"Path": {"at": "-.6e5", "stops": [{"x": 1}, {"x": 2}]}}}]}
BEGIN;
IMPORT FLECS 'untyped.json';
-- warning: guessed from the values: Path.at DOUBLE, Path.stops TEXT
SELECT at FROM Path;
--> -60000
ROLLBACK;
CREATE COMPONENT Path (at FLOAT, stops_0_x FLOAT, stops_1_x FLOAT);
IMPORT FLECS 'untyped.json';
-- warnings: 0
SELECT * FROM Path;
--> -60000 | 1 | 2
DELETE FROM {};

-- Constants and types as targets, in the file or in a module; names with commas and brackets.
-- file: pairs.json
--| {"results": [
--|  {"name": "Apples", "id": 1, "components": {"flecs.core.Component": {"size": 0}}},
--|  {"parent": "State", "name": "Run", "id": 2, "components": {"(flecs.core.constant,flecs.meta.i32)": 1}},
--|  {"name": "Smith, J", "id": 3}, {"name": "hp < 0.5", "id": 4}, {"name": "Owes, really", "id": 5},
--|  {"parent": "hp < 0\\.5", "name": "a", "id": 6, "pairs": {"State": "State.Run", "Eats": ["Apples", "food.Pears"]},
--|   "components": {"(Amount,Apples)": {"n": 3}, "(Amount,Smith, J)": {"n": 4}, "(Owes, really,Smith, J)": null}}]}
IMPORT FLECS 'pairs.json';
-- changed: 7
-- warnings: 1
SELECT source->Name.name, target->Name.name, target->Name.path FROM State;
--> a | Run | State.Run
SELECT target->Name.name FROM Eats;
--> Apples
--> Pears
SELECT target->Name.name, n FROM Amount;
--> Apples | 3
--> Smith, J | 4
SELECT target->Name.name, source->Parent.parent->Name.name FROM "Owes, really";
--> Smith, J | hp < 0.5
DELETE FROM {};

-- What Flecs keeps for itself is left out.
-- file: internals.json
--| {"results": [
--|  {"name": "p", "id": 1, "tags": ["auto_override|Body", "toggle|Body"]},
--|  {"parent": "p", "name": "c", "id": 2, "pairs": {"flecs.core.ParentDepth": "@1"},
--|   "components": {"flecs.core.Parent": {"value": "p"}, "(flecs.core.Identifier,flecs.core.Symbol)": {"value": "c"}}}]}
IMPORT FLECS 'internals.json';
-- changed: 2
-- warnings: 0
SELECT name FROM sys.components WHERE entities > 0;
--> Name
--> Parent
