-- A million rows, each with a member of each filter and an id that is in none.
CREATE TABLE item AS
SELECT 1 + i % 500 AS member_of_small, 1 + i % 5000 AS member_of_usual, i AS member_of_large,
       -i AS stranger
FROM generate_series(1::bigint, 1000000) i;

-- Of 0.6 kB, which stays in its row; of 6 kB; and of 12 MB.  All are full.
CREATE TABLE seen AS
SELECT name, (SELECT stay.bloom_agg(i, capacity) FROM generate_series(1, capacity) i) AS filter
FROM (VALUES ('small', 500), ('usual', 5000), ('large', 10000000)) v (name, capacity);

VACUUM (FREEZE, ANALYZE) item, seen;
