-- bloom_agg gives the same filter whatever the plan and the order of the rows.
\i test/lib/bloom.sql
CREATE TABLE public.visit WITH (parallel_workers = 2) AS
SELECT i % 3 AS page, (i % 30000)::bigint AS guest FROM generate_series(1, 90000) i;
ANALYZE visit;

-- Within its capacity it is the filter that adding makes.
SELECT bloom_agg(guest, 30000, 0.001)::text
       = bloom_add_many(bloom_new(30000, 0.001), pg_temp.ids(0, 29999))::text AS as_if_added
FROM visit;

-- Past it, it grows: 1 + 2 + 4 + 8 + 16 thousand.
SELECT bloom_agg(guest, 1000 ORDER BY guest DESC) AS serial FROM visit \gset
SELECT pg_temp.layers(:'serial'), pg_temp.share(:'serial', pg_temp.ids(0, 29999)) AS found,
       bloom_estimated_error(:'serial') <= 0.0165 AS within;

-- A running window ends the state many times, and a moving one starts it again.
SELECT i, bloom_contains_many(bloom_agg(i, 100) OVER (ORDER BY i), '{1,2,3,4}'::bigint[]) AS running,
       bloom_contains_many(bloom_agg(i, 100) OVER (ORDER BY i ROWS 1 PRECEDING), '{1,2,3,4}'::bigint[]) AS moving
FROM generate_series(1, 4) i;

-- In parallel.  The leader reads no rows, so each has been through a worker.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
CREATE FUNCTION pg_temp.plan_of(query text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    RETURN plan->0->'Plan';
END $$;
SELECT plan->>'Partial Mode' AS mode, plan->'Plans'->0->'Workers Launched' AS workers
FROM pg_temp.plan_of('SELECT bloom_agg(guest, 1000) FROM visit') plan;
SELECT bloom_agg(guest, 1000)::text = :'serial' AS same,
       bloom_agg(guest, 1000) FILTER (WHERE guest < 0) AS of_no_rows,
       bloom_agg(nullif(guest, guest), 1000)::text = bloom_new(1000)::text AS of_nulls
FROM visit;

SELECT pg_temp.plan_of('SELECT page, bloom_agg(guest::text, 10000) FROM visit GROUP BY page')->>'Partial Mode' AS mode;
CREATE TABLE public.per_page AS SELECT page, bloom_agg(guest::text, 10000) AS filter FROM visit GROUP BY page;
SELECT page, filter::text = bloom_add_many(bloom_new(10000),
                                ARRAY(SELECT generate_series(page, 29999, 3)::text))::text AS as_if_added
FROM per_page ORDER BY page;
