-- A file counts while it is read, however few of its bytes end up in rows.
COPY (SELECT i AS an_uncommonly_long_name_for_a_column_of_small_numbers FROM range(12000)) TO 'wordy.json';
SET memory_limit = '2MB';
SELECT count(*) FROM 'wordy.json';
-- error: out_of_memory
SET memory_limit = '16MB';
SELECT count(*) FROM 'wordy.json';
--> 12000

-- A compressed one counts as it unpacks.
COPY (SELECT repeat('a', 3000000) AS t) TO 'bomb.csv.gz';
COPY (SELECT repeat('a', 3000000) AS t) TO 'bomb.csv.zst';
SET memory_limit = '2MB';
SELECT count(*) FROM read_csv('bomb.csv.gz', skip = 2);
-- error: out_of_memory
SELECT count(*) FROM read_csv('bomb.csv.zst', skip = 2);
-- error: out_of_memory
