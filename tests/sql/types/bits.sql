SELECT 0x0F & 0x3C, 1 | 4, ~0, 1 << 4, -16 >> 2, xor(5, 1), bit_count(255), bit_count(-1), bit_count(-1::BIGINT);
--> 12 | 5 | -1 | 16 | -4 | 4 | 8 | 32 | 64
SELECT 1 | 2 = 3, 1 << 2 + 1, 6 & ~2, NULL & 1, 0xFFFFFFFF;
--> true | 8 | 4 | NULL | 4294967295
SELECT 1 << 64;
-- error: out_of_range
SELECT 1.5 & 1;
-- error: type_mismatch

CREATE COMPONENT Unit (flags INT, shift INT, bag BLOB);
INSERT INTO Unit SELECT i, i % 31, NULL FROM range(100);
UPDATE Unit SET flags = (flags | 0x100) & ~1 WHERE flags & 3 = 3;
SELECT count(*), sum(flags), sum(flags >> 2), sum(1 << shift) FROM Unit WHERE flags & 0x100 <> 0;
--> 25 | 7650 | 1900 | 1002159103
UPDATE Unit SET flags = flags << 31;
-- error: out_of_range

-- Equal numbers hash alike, whatever their types.
SELECT hash(1) = hash(1.0), hash(1) = hash('1'), hash(1, 2) = hash(2, 1), hash((1, 2)) = hash(1, 2), hash(NULL) IS NULL;
--> true | false | false | true | false
-- These are fixed for good.
SELECT hash(0), hash('abc'), hash(0.5, #1, true, NULL, x'00');
--> -7038654058147714724 | -4568687381031620704 | -6979121488914735892

SELECT x'00ff', octet_length(x'00ff'), x'00' < x'0000', x'01' || x'02', 'ab'::BLOB, '\x61'::BLOB, x''::TEXT;
-- types: BLOB, BIGINT, BOOL, BLOB, BLOB, BLOB, TEXT
--> \x00ff | 2 | true | \x0102 | \x6162 | \x61 | \x
SELECT x'0';
-- error: syntax
SELECT x'61' = 'a';
-- error: type_mismatch
UPDATE Unit SET bag = CASE WHEN shift = 0 THEN x'ff00fe0102030405060708090a0b0c0d' ELSE '\x01'::BLOB END WHERE shift < 2;
CREATE INDEX by_bag ON Unit (bag);
COPY (SELECT bag FROM Unit WHERE bag > x'01') TO 'bags.json';
COPY Unit FROM 'bags.json';
COPY (SELECT bag FROM Unit WHERE bag = x'01') TO 'bags.csv';
COPY Unit FROM 'bags.csv';
SAVE 'units.entable';
LOAD 'units.entable';
SELECT bag, count(*) FROM Unit WHERE bag IS NOT NULL GROUP BY bag ORDER BY bag;
--> \x01 | 8
--> \xff00fe0102030405060708090a0b0c0d | 8
