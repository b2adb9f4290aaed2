-- Definitions give the schema, and are not entities.
-- file: defined.json
--| {"results": [
--|  {"parent": "game", "name": "Vec", "id": 1, "components": {"flecs.core.Component": {"size": 8},
--|   "flecs.meta.struct": {"members": [{"name": "x", "type": "flecs.meta.f32", "count": 0}, {"name": "y", "type": "flecs.meta.f32"}]}}},
--|  {"parent": "game", "name": "Ship", "id": 2, "components": {"flecs.core.Component": null,
--|   "flecs.meta.struct": {"members": [{"name": "at", "type": "game.Vec"}, {"name": "mode", "type": "game.Mode"},
--|    {"name": "seed", "type": "flecs.meta.i64"}, {"name": "entity", "type": "flecs.meta.entity"},
--|    {"name": "ammo", "type": "flecs.meta.u8", "count": 2}, {"name": "mask", "type": "flecs.meta.u64"}]}}},
--|  {"parent": "game", "name": "Mode", "id": 3, "components": {"flecs.core.Component": null, "flecs.meta.enum": {}}},
--|  {"parent": "game.Mode", "name": "Idle", "id": 4, "components": {"(flecs.core.constant,flecs.meta.u32)": 0}},
--|  {"name": "fleet", "id": 10, "tags": ["flecs.core.Prefab"], "components": {"game.Mesh": null}},
--|  {"parent": "fleet", "name": "a.b", "id": 11, "pairs": {"game.Likes": ["#12", "fleet"]}, "components": {
--|   "game.Ship": {"at": {"x": "6e4", "y": "-Inf"}, "mode": "Idle", "seed": "9007199254740993", "entity": "#12", "ammo": [1, 2], "mask": 1}}},
--|  {"parent": "fleet", "name": "#12", "id": 12, "version": 3, "components": {"(game.Owes,fleet.a\\.b)": {"amount": 5},
--|   "game.Ship": {"at": {"x": 0.1, "y": "NaN"}, "mode": "Idle", "seed": 1, "entity": "#0", "ammo": [3, 4], "mask": "18446744073709551615"}}},
--|  {"parent": "#12", "name": "turret", "id": 13, "components": {"game.Ship": null}}
--| ]}
IMPORT FLECS 'defined.json';
-- changed: 4
-- warning: Ship.mask that do not fit BIGINT, so it became TEXT
-- warning: guessed from the values: Owes.amount BIGINT;
-- warnings: 2
SELECT name, kind, entities FROM sys.components;
--> Name | component | 4
--> Parent | component | 3
--> Mesh | component | 1
--> Prefab | component | 1
--> Ship | component | 3
--> Likes | relation | 2
--> Owes | relation | 1
SELECT * FROM Ship;
-- columns: at_x, at_y, mode, seed, entity_2, ammo_0, ammo_1, mask
-- types: FLOAT, FLOAT, TEXT, BIGINT, ENTITY, INT, INT, TEXT
--> 60000 | -Infinity | Idle | 9007199254740993 | #3 | 1 | 2 | 1
--> 0.1 | NaN | Idle | 1 | NULL | 3 | 4 | 18446744073709551615
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT name, path, parent->Name.name FROM {Name, OPTIONAL Parent};
--> fleet | fleet | NULL
--> a.b | fleet.a\.b | fleet
--> #12 | #12 | fleet
--> turret | #12.turret | #12
SELECT source->Name.name, target->Name.name, amount FROM Owes;
--> #12 | a.b | 5

-- A second import adds to the first, and its references stay within itself.
IMPORT FLECS 'defined.json';
SELECT source, target FROM Owes;
--> #3 | #2
--> #7 | #6
DELETE FROM {};

-- Without definitions, all the values decide.
-- file: inferred.json
--| {"results": [
--|  {"name": "a", "components": {"m.T": {"n": 1, "f": 1, "big": 1, "code": "007", "who": "#0", "word": "a", "ok": true, "list": [1, 2]}, "m.State": "On"}},
--|  {"name": "#2", "id": 2, "components": {"m.T": {"n": 2, "f": "1e-7", "big": "4294967296", "code": "12", "who": "a", "word": "a", "late": 0.5}}}
--| ]}
IMPORT FLECS 'inferred.json';
-- warning: guessed from the values
-- warnings: 1
SELECT n, f, big, code, who->Name.name, word, ok, list, late FROM T;
-- types: BIGINT, DOUBLE, BIGINT, TEXT, TEXT, TEXT, BOOL, TEXT, DOUBLE
--> 1 | 1 | 1 | 007 | NULL | a | true | [1,2] | NULL
--> 2 | 1e-07 | 4294967296 | 12 | a | a | NULL | NULL | 0.5
SELECT value FROM State;
--> On

-- What is renamed, skipped or unresolved is reported.
-- file: odd.json
--| {"results": [
--|  {"name": "Clock", "components": {"flecs.core.Component": null, "Clock": {"dt": 1}}},
--|  {"parent": "gone", "name": "e", "tags": ["a.Dup", "b.dup", "my.Name", "Both", "Both"],
--|   "pairs": {"Both": ["gone.e", "gone.e"], "Eats": "#98"}, "components": {"Aim": {"at": "#99"}}}
--| ]}
IMPORT FLECS 'odd.json';
-- changed: 1
-- warning: on the definition of
-- warning: left out pairs of
-- warning: left out their children's Parent
-- warning: made Aim.at NULL there
-- warning: which became a_Dup
SELECT path, at FROM {Name, Aim, a_Dup, b_dup, my_Name, "Both", Both_pair(*)};
--> gone.e | NULL

-- A component that exists must suit the file, and keeps its defaults and constraints.
-- file: health.json
--| {"results": [{"name": "h", "tags": ["Fresh"], "components": {"Health": {"hp": 7}}}]}
CREATE COMPONENT Health (hp TEXT);
IMPORT FLECS 'health.json';
-- error: duplicate_name
-- message: its field hp is BIGINT in the file, and TEXT here
-- at: 'health.json'
ALTER COMPONENT Health RENAME COLUMN hp TO life;
IMPORT FLECS 'health.json';
-- error: duplicate_name
-- message: missing here
DROP COMPONENT Health;
CREATE RELATION Health;
IMPORT FLECS 'health.json';
-- error: duplicate_name
-- message: a component in the file, and a relation here
DROP RELATION Health;
CREATE COMPONENT Health (hp INT CHECK (hp > 7));
IMPORT FLECS 'health.json';
-- error: constraint
-- at: 'health.json'
DROP COMPONENT Health;
CREATE COMPONENT Health (armor INT NOT NULL DEFAULT 3, HP FLOAT);
IMPORT FLECS 'health.json';
SELECT * FROM {Health, Fresh};
--> 3 | 7

-- Bad files.
IMPORT FLECS 'absent.json';
-- error: io
-- file: cut.json
--| {"results": [{"name": "a"
IMPORT FLECS 'cut.json';
-- error: bad_file
-- file: other.json
--| [{"x": 1}]
IMPORT FLECS 'other.json';
-- error: bad_file
-- message: is not a Flecs world
-- file: tags.json
--| {"results": [{"name": "a"}, {"name": "b", "tags": [7]}]}
IMPORT FLECS 'tags.json';
-- error: bad_file
-- message: entry 2
-- file: twice.json
--| {"results": [{"name": "a", "id": 5}, {"name": "b", "id": 5}]}
IMPORT FLECS 'twice.json';
-- error: bad_file
-- message: an earlier entity
-- file: pair.json
--| {"results": [{"name": "a", "components": {"(": 1}}]}
IMPORT FLECS 'pair.json';
-- error: bad_file
-- file: loop.json
--| {"results": [{"name": "a", "tags": ["L"]}, {"name": "L", "components": {"flecs.core.Component": null,
--|  "flecs.meta.struct": {"members": [{"name": "next", "type": "L"}]}}}]}
IMPORT FLECS 'loop.json';
-- error: bad_file
-- message: contains itself
-- file: empty.json
--| {"results": []}
IMPORT FLECS 'empty.json';
-- changed: 0
