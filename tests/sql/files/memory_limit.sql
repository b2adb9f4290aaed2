-- A file counts while it is read, however few of its bytes end up in rows.
COPY (SELECT i AS an_uncommonly_long_name_for_a_column_of_small_numbers FROM range(12000)) TO 'wordy.json';
SET memory_limit = '2MB';
SELECT count(*) FROM 'wordy.json';
-- error: out_of_memory
SET memory_limit = '16MB';
SELECT count(*) FROM 'wordy.json';
--> 12000
