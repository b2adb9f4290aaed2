-- file: level.json
--| {"width": 2, "tilesets": [{"firstgid": 1}], "layers": [
--|   {"name": "ground", "data": [1, 2]},
--|   {"name": "things", "objects": [{"id": 1, "x": 8}, {"id": 2, "x": 24}]},
--|   {"name": "more", "objects": [{"id": 3, "x": 0.5}]}]}
SELECT id, x FROM read_json('level.json', path = 'layers.objects');
-- warnings: 0
--> 1 | 8
--> 2 | 24
--> 3 | 0.5
SELECT id FROM read_json('level.json', path = '$.layers[-1]."objects"');
--> 3
CREATE COMPONENT Thing (id INT, x FLOAT);
COPY Thing FROM 'level.json' (path = 'layers.objects');
-- changed: 3
SELECT width FROM 'level.json';
-- warning: give path = 'tilesets' or 'layers'
--> 2
SELECT * FROM read_json('level.json', path = 'layer');
-- error: bad_file
-- message: nothing at that path
SELECT * FROM read_json('level.json', path = 'layers.data');
-- error: bad_file
-- message: not an object
SELECT * FROM read_json('level.json', path = 'layers[');
-- error: invalid_argument
SELECT * FROM read_csv('level.json', path = 'layers');
-- error: invalid_argument

-- file: points.geojson
--| {"type": "FeatureCollection", "features": [{"properties": {"n": 1}, "geometry": {"coordinates": [4.5, 52.1]}}]}
SELECT properties_n, json_extract(geometry_coordinates, '$[1]')::DOUBLE FROM 'points.geojson';
--> 1 | 52.1
SELECT json_extract('{"a": [1, {"b c": "é\n"}], "n": null}', p)
FROM (VALUES ('$.a[0]'), ('$.a[-1]."b c"'), ('a[1]'), ('$.a[2]'), ('$.a[-3]'), ('$.n'), ('$.a.b'), (NULL)) v(p);
-- types: TEXT
--> 1
--> é\n
--> {"b c":"é\n"}
--> NULL
--> NULL
--> NULL
--> NULL
--> NULL
SELECT json_extract('{', '$');
-- error: invalid_argument
SELECT json_extract('', '$');
-- error: invalid_argument
SELECT json_extract(repeat('[', 5000) || repeat(']', 5000), '$');
-- error: invalid_argument
SELECT json_extract('{}', '$.*');
-- error: invalid_argument

-- An object for each column, as pandas writes.
-- file: frame.json
--| {"x": {"0": 1.5, "1": 2.5}, "y": {"0": 3, "1": null}}
SELECT * FROM 'frame.json';
-- columns: x, y
--> 1.5 | 3
--> 2.5 | NULL
-- file: filtered.json
--| {"x": {"4": 1.5, "7": 2.5}}
SELECT key + 1, x FROM 'filtered.json';
--> 5 | 1.5
--> 8 | 2.5

-- An object for each row.
-- file: keyed.json
--| {"orc": {"hp": 10}, "elf": {"hp": "7"}}
SELECT orc_hp FROM 'keyed.json';
-- warning: give path = '*'
-- warning: give types = 'elf_hp BIGINT'
SELECT * FROM read_json('keyed.json', path = '*', types = 'hp INT');
-- columns: key, hp
-- types: TEXT, INT
--> orc | 10
--> elf | 7
SELECT * FROM read_json('keyed.json', path = '*', types = 'hp ENTITY');
-- error: bad_file
-- message: line 1, column 16

-- A key keeps its own name.
-- file: clash.json
--| [{"pos": {"x": 1}, "pos_x": 2}]
SELECT pos_x, pos_x_2 FROM 'clash.json';
-- warning: 'pos_x' became 'pos_x_2'
--> 2 | 1
CREATE COMPONENT Flat (pos_x INT);
COPY Flat FROM 'clash.json';
-- warning: the key 'x' in 'pos' was left out
SELECT pos_x FROM Flat;
--> 2
