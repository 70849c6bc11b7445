-- Sizes and measured error rates.  Each rate is over 200,000 items that were never added.
\i test/lib/bloom.sql
SELECT setseed(0.25) \gset
CREATE TEMP TABLE strangers AS SELECT pg_temp.ids(1000001, 1200000) AS ids;
CREATE FUNCTION pg_temp.rate(filter bloom) RETURNS float8 LANGUAGE sql
RETURN (SELECT pg_temp.share(filter, ids) FROM strangers);

-- Full at 1%: one layer, at most 9.7 bits an item with the headers, and at most 1.1% wrong.
SELECT capacity, kind, pg_temp.layers(filter), 8.0 * bloom_size(filter) / capacity <= 9.7 AS small,
       pg_temp.rate(filter) BETWEEN 0.009 AND 0.011 AS rate_ok,
       abs(bloom_estimated_count(filter)::float8 / capacity - 1) < 0.02 AS count_ok
FROM unnest('{3000,5000,100000}'::int[]) capacity, unnest('{sequential,strided,random}'::text[]) kind,
     LATERAL (SELECT bloom_agg(CASE kind WHEN 'sequential' THEN i WHEN 'strided' THEN i::bigint << 32
                               ELSE (random() * -9e18)::bigint END, capacity) AS filter
              FROM generate_series(1, capacity) i) f
ORDER BY 1, 2;

-- The same for the other types, with items that differ in their last bytes alone.
WITH item AS (SELECT i <= 5000 AS added, 'guest' || i AS t, int4send(i) AS b, lpad(to_hex(i), 32, '0')::uuid AS u
              FROM generate_series(1, 205000) i),
     filter AS (SELECT bloom_agg(t, 5000) AS t, bloom_agg(b, 5000) AS b, bloom_agg(u, 5000) AS u FROM item WHERE added)
SELECT avg(bloom_contains(filter.t, item.t)::int) BETWEEN 0.009 AND 0.011 AS text,
       avg(bloom_contains(filter.b, item.b)::int) BETWEEN 0.009 AND 0.011 AS bytea,
       avg(bloom_contains(filter.u, item.u)::int) BETWEEN 0.009 AND 0.011 AS uuid
FROM filter, item WHERE NOT added;

-- Tiny filters and other rates keep their promise too, and know their own rate.
-- A measurement may be off by four standard deviations.
SELECT capacity, asked, pg_temp.layers(filter), estimate <= 1.1 * asked AS within,
       abs(pg_temp.rate(filter) - estimate) <= 4 * sqrt(estimate / 200000) AS estimate_ok
FROM (VALUES (1, 0.01), (10, 0.01), (100, 0.01), (10, 0.0001), (5000, 0.5), (5000, 0.001), (5000, 1e-9)) v (capacity, asked),
     bloom_add_many(bloom_new(capacity, asked), pg_temp.ids(1, capacity)) filter,
     bloom_estimated_error(filter) estimate;

-- Layers hold 1, 2, 4... times the capacity, and are never wrong more than 1.65% in all.
SELECT items, pg_temp.layers(filter), pg_temp.share(filter, pg_temp.ids(1, items)) AS found,
       estimate <= 0.0165 AS within,
       abs(pg_temp.rate(filter) - estimate) <= 4 * sqrt(estimate / 200000) AS estimate_ok,
       abs(bloom_estimated_count(filter)::float8 / items - 1) < 0.02 AS count_ok
FROM unnest('{1000,1200,2900,3300,14000,250000}'::int[]) items,
     bloom_add_many(bloom_new(1000), pg_temp.ids(1, items)) filter, bloom_estimated_error(filter) estimate;

-- Repeats use no room, even in a full filter.
SELECT bloom_add_many(filter, pg_temp.ids(1, 5000))::text = filter::text AS unchanged
FROM bloom_add_many(bloom_new(1000), pg_temp.ids(1, 5000)) filter;

-- Unions.  Layers merge while they have room, and else stand side by side.
CREATE FUNCTION pg_temp.filter_of(low int, high int) RETURNS bloom LANGUAGE sql
RETURN bloom_add_many(bloom_new(1000), pg_temp.ids(low, high));

SELECT bloom_union(pg_temp.filter_of(1, 600), pg_temp.filter_of(401, 1000))::text
       = pg_temp.filter_of(1, 1000)::text AS as_if_added;

SELECT name, pg_temp.layers(filter), pg_temp.share(filter, pg_temp.ids(1, high)) AS found,
       pg_temp.rate(filter) <= bound AS within,
       abs(bloom_estimated_count(filter)::float8 / high - 1) < 0.03 AS count_ok,
       bloom_union(filter, a)::text = filter::text AND bloom_union(filter, b)::text = filter::text
       AND bloom_union(filter, filter)::text = filter::text AS absorbs
FROM (VALUES ('empty and layered', 0, 2500, 0.0165), ('layered and empty', 2500, 2500, 0.0165),
             ('full and full', 1000, 2000, 0.022), ('full and layered', 1000, 7000, 0.0275),
             ('second layers merge', 1500, 3000, 0.033), ('layered and layered', 6500, 13000, 0.033))
         v (name, middle, high, bound),
     pg_temp.filter_of(1, middle) a, pg_temp.filter_of(middle + 1, high) b, bloom_union(a, b) filter;

-- The thousandth layer is the last.
DO $$
DECLARE
    filter stay.bloom := bloom_new(50);
BEGIN
    FOR i IN 1..1001 LOOP
        filter := bloom_union(filter, bloom_add_many(bloom_new(50), pg_temp.ids(50 * i, 50 * i + 49)));
    END LOOP;
EXCEPTION WHEN program_limit_exceeded THEN
    RAISE NOTICE '%; it has %', SQLERRM, pg_temp.layers(filter::text::bloom);
END $$;
