-- The type as a user meets it, with no privileges of any kind.
\i test/lib/error_of.sql
\pset null -
\set SHOW_CONTEXT never
CREATE ROLE regress_bloom_nobody;
SET ROLE regress_bloom_nobody;
SET search_path = stay;

CREATE TEMP TABLE seen (filter bloom);
INSERT INTO seen VALUES (bloom_new(5000));
SELECT bloom_contains(filter, 7), bloom_estimated_count(filter), bloom_estimated_error(filter) FROM seen;
UPDATE seen SET filter = bloom_add_many(bloom_add(filter, 7), ARRAY[8, 9, 9]);
SELECT bloom_contains(filter, 7), bloom_contains(filter, 9::smallint), bloom_contains(filter, 10),
       bloom_estimated_count(filter) FROM seen;

-- 5,000 items of 9.593 bits are 5,996 bytes, and the headers are 26.
SELECT bloom_size(filter), bloom_size(filter::text::bloom) FROM seen;

-- The answers have the shape of the items.
SELECT bloom_contains_many(filter, '[0:1][1:2]={{7,10},{NULL,8}}'::bigint[]),
       bloom_contains_many(filter, '{}'::bigint[]) FROM seen;

-- The other types of item.  An empty string is an item, and case counts.
SELECT bloom_contains_many(bloom_add_many(bloom_new(100), ARRAY['Ana', '']), ARRAY['Ana', 'ana', '']),
       bloom_contains(bloom_add(bloom_new(100), '\x00'::bytea), '\x0000'::bytea),
       bloom_contains(bloom_add(bloom_new(100), md5('a')::uuid), md5('a')::uuid);
SELECT bloom_contains(bloom_agg(name, 100), 'Ana'::varchar) FROM (VALUES ('Ana'::varchar)) v (name);

-- A NULL item adds nothing, and never costs the filter.
SELECT bloom_add(filter, NULL::bigint)::text = filter::text,
       bloom_add_many(filter, NULL::bigint[])::text = filter::text,
       bloom_add_many(filter, '{NULL}'::bigint[])::text = filter::text,
       bloom_union(filter, NULL)::text = filter::text,
       bloom_union(NULL, filter)::text = filter::text FROM seen;
SELECT bloom_contains(filter, NULL::bigint), bloom_contains(NULL, 7), bloom_union(NULL, NULL),
       bloom_contains_many(filter, NULL::bigint[]), bloom_size(NULL) FROM seen;
SELECT bloom_agg(1, 100) WHERE false;
SELECT bloom_agg(NULL::bigint, 100)::text = bloom_new(100)::text;

-- A filter keeps to the type of its first item, and an untyped parameter is text.
PREPARE has AS SELECT bloom_contains(filter, $1) FROM seen;
EXECUTE has(7);
SELECT bloom_add(filter, md5('a')::uuid) FROM seen;
SELECT bloom_union(filter, bloom_new(5000, 0.010000001)) FROM seen;

SELECT pg_temp.error_of(call) FROM (VALUES
    ($$bloom_add_many(filter, ARRAY['7']) FROM seen$$),
    ($$bloom_contains_many(filter, ARRAY['7'::bytea]) FROM seen$$),
    ($$bloom_union(filter, bloom_add(bloom_new(5000), '7')) FROM seen$$),
    ('bloom_union(filter, bloom_new(5001)) FROM seen'),
    ('bloom_add(NULL, 7)'), ('bloom_new(NULL)'), ('bloom_new(10, NULL)'), ('bloom_agg(7, NULL)'),
    ('bloom_new(0)'), ('bloom_new(100000001)'), ('bloom_agg(7, -9223372036854775808)'),
    ('bloom_new(10, 0)'), ('bloom_new(10, 0.51)'), ($$bloom_new(10, 'NaN')$$),
    ('bloom_new(100000000, 1e-9)'),
    ('bloom_agg(i, i) FROM generate_series(1, 2) i'),
    -- The first row is refused, so the second, which divides by zero, is never reached.
    ('bloom_agg(1 / i, 100000000, 1e-9) FROM generate_series(1, 0, -1) i')) v (call);

DROP TABLE seen;
RESET ROLE;
DROP ROLE regress_bloom_nobody;
