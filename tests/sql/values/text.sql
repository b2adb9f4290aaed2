SELECT 'it''s', '', 'a' || 'b' || 'c', 'a;b -- c';
--> it's | '' | abc | a;b -- c
SELECT length('héllo'), length(''), upper('abc'), lower('ABC'), trim('  a b ') || '.';
--> 5 | 0 | ABC | abc | a b.
SELECT substr('héllo', 2, 3), substr('hello', 4), substr('hello', 0, 2), substr('hello', 9);
--> éll | lo | h | ''
SELECT replace('banana', 'an', 'o'), replace('abc', '', 'x'), strpos('héllo', 'l'), strpos('a', 'z');
--> booa | abc | 3 | 0

SELECT 'abc' LIKE 'a%', 'abc' LIKE '_b_', 'abc' LIKE 'A%', 'abc' ILIKE 'A%', 'abc' NOT LIKE '%d', 'abc' LIKE 'ab';
--> true | true | false | true | true | false
SELECT '' LIKE '%', '' LIKE '_', 'é' LIKE '_', 'abcbd' LIKE '%b_', 'a.c' LIKE 'a.c', 'abc' LIKE 'a.c';
--> true | false | true | true | true | false
SELECT '5%' LIKE '5\%', '55' LIKE '5\%', 'a_' LIKE 'a!_' ESCAPE '!', 'ab' LIKE 'a!_' ESCAPE '!';
--> true | false | true | false
SELECT repeat('a', 3000) LIKE '%a%a%a%a%a%a%a%a%a%a%a%a%b';
--> false

-- Long texts that share a prefix, through moves and overwrites.
CREATE COMPONENT Note (body TEXT);
CREATE COMPONENT Read;
INSERT INTO Note SELECT 'the same long beginning, then ' || i::TEXT FROM range(20);
UPDATE Note ADD Read WHERE body LIKE '%1_';
UPDATE {Note, Read} SET body = body || '!';
DELETE FROM {Note} WHERE body LIKE '%9%';
SELECT count(DISTINCT body), min(body), max(body) FROM Note;
--> 18 | the same long beginning, then 0 | the same long beginning, then 8
SELECT entity FROM Note WHERE body = 'the same long beginning, then 12!';
--> #13

-- Case covers all of Unicode, and may change the number of bytes.
SELECT upper('ἀθῆναι ɐɐɐɐɐɐ ǆ'), lower('ȺȺȺȺȺȺ Ⅷ 𐐀'), 'ȺB' ILIKE 'ⱥ_';
--> ἈΘῆΝΑΙ ⱯⱯⱯⱯⱯⱯ Ǆ | ⱥⱥⱥⱥⱥⱥ ⅷ 𐐨 | true
