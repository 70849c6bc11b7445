-- No false negatives: seeded histories of every call, for each type of item.
\i test/lib/bloom.sql
SELECT setseed(0.75) \gset

-- Returns how many items were missing, after any step.  The array gives the type.
CREATE FUNCTION pg_temp.missing(pool anyarray) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    capacity int := ceil(200 ^ random());
    rate float8 := 0.5 * 1e-8 ^ random();
    filter stay.bloom := bloom_new(capacity, rate);
    used int := 0;
    batch pool%TYPE;
    missing int := 0;
BEGIN
    FOR step IN 1..20 LOOP
        batch := pool[used + 1 : used + ceil(100 ^ random())::int];
        CASE floor(random() * 7)
        WHEN 0 THEN
            batch := batch[1:1];
            filter := bloom_add(filter, batch[1]);
        WHEN 1 THEN filter := bloom_add_many(filter, batch);
        WHEN 2 THEN filter := bloom_union(filter, bloom_add_many(bloom_new(capacity, rate), batch));
        WHEN 3 THEN filter := bloom_union((SELECT bloom_agg(i, capacity, rate) FROM unnest(batch) i), filter);
        WHEN 4 THEN filter := (SELECT bloom_agg(i, capacity, rate) FROM unnest(pool[:used] || batch) i);
        WHEN 5 THEN filter := bloom_add_many(filter::text::bloom, batch);
        WHEN 6 THEN filter := bloom_add_many(pg_temp.receive(pg_temp.binary_of(filter)), batch);
        END CASE;
        used := used + cardinality(batch);
        missing := missing + (SELECT count(*) FROM unnest(pool[:used]) i WHERE bloom_contains(filter, i) IS NOT TRUE)
                           + cardinality(array_remove(bloom_contains_many(filter, pool[:used]), true));
    END LOOP;
    RETURN missing;
END $$;

SELECT count(*) AS histories, sum(pg_temp.missing(bigints)) AS bigint, sum(pg_temp.missing(texts)) AS text,
       sum(pg_temp.missing(byteas)) AS bytea, sum(pg_temp.missing(uuids)) AS uuid
FROM (SELECT array_agg(n) AS bigints, array_agg(repeat('é', i % 150) || n) AS texts,
             array_agg(int8send(n)) AS byteas, array_agg(md5(n::text)::uuid) AS uuids
      FROM (SELECT i, ((random() - 0.5) * 1.8e19)::bigint AS n FROM generate_series(1, 2000) i) r) pools,
     generate_series(1, 25);

-- An item is the same however it is stored.
CREATE TEMP TABLE long (compressed text, outside text);
ALTER TABLE long ALTER outside SET STORAGE external;
INSERT INTO long VALUES (repeat('ab', 9000), repeat('ab', 9000));
SELECT bloom_contains(filter, compressed) AS compressed, bloom_contains(filter, outside) AS outside
FROM long, bloom_add(bloom_new(100), repeat('ab', 9000)) filter;

-- So is a filter.  One call meets three of each kind, each with its own 20 ids.
CREATE TEMP TABLE stored (id int, kind text, filter bloom);
INSERT INTO stored
SELECT id, kind, bloom_add_many(bloom_new(capacity, 1e-6), pg_temp.ids(20 * id, 20 * id + 19))
FROM (VALUES (0, 'short', 20), (3, 'inline', 200), (6, 'outside', 5000)) v (first, kind, capacity),
     generate_series(first, first + 2) id;
ALTER TABLE stored ALTER filter SET STORAGE extended;
INSERT INTO stored
SELECT id, kind, bloom_add_many(bloom_new(capacity, 1e-6), pg_temp.ids(20 * id, 20 * id + 19))
FROM (VALUES (9, 'compressed', 2000), (12, 'compressed outside', 100000)) v (first, kind, capacity),
     generate_series(first, first + 2) id;
SELECT kind, pg_column_compression(filter) IS NOT NULL AS compressed, pg_column_size(filter) > 2000 AS outside, count(*)
FROM stored GROUP BY 1, 2, 3 ORDER BY min(id);

-- First filter by filter, and then with another filter on every row.
SELECT count(*) FILTER (WHERE bloom_contains(filter, item)) AS found,
       count(*) FILTER (WHERE bloom_contains(filter, item) <> (item / 20 = id)) AS wrong
FROM ((SELECT * FROM stored, generate_series(0, 299) item ORDER BY id, item) UNION ALL
      (SELECT * FROM stored, generate_series(0, 299) item ORDER BY item, id)) pairs;

-- A filter is fetched from its TOAST table once, however many rows it is asked about.
BEGIN;
SELECT pg_stat_get_xact_numscans(indexrelid) AS before, indexrelid AS toast_index
FROM pg_index JOIN pg_class ON indrelid = reltoastrelid WHERE pg_class.oid = 'stored'::regclass \gset
SELECT count(*) FROM generate_series(1, 10000) item WHERE bloom_contains((SELECT filter FROM stored WHERE id = 6), item);
SELECT pg_stat_get_xact_numscans(:toast_index) - :before AS fetches;
COMMIT;
