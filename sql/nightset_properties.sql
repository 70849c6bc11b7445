-- Every operator and function agrees with datemultirange, on seeded random sets.
-- Each query counts disagreements, so the right answers are zeros.
\pset format unaligned
SET jit = off;
SELECT setseed(0.25);

-- Bounds crowd around the edges of words, on both sides of 2000-01-01.
CREATE FUNCTION random_day() RETURNS date LANGUAGE sql RETURN
    date '2000-01-01' + 64 * (floor(random() * 7)::int - 3) +
    floor(CASE WHEN random() < 0.7 THEN random() * 3 - 1 ELSE random() * 64 END)::int;
CREATE FUNCTION random_range() RETURNS daterange LANGUAGE sql RETURN (
    SELECT daterange(day, day + (ARRAY[0, 1, 1, 2, 5, 63, 64, 65, 130])[1 + floor(random() * 9)])
    FROM random_day() day);

CREATE TABLE sets (m datemultirange, n stay.nightset GENERATED ALWAYS AS (m::stay.nightset) STORED);
INSERT INTO sets
SELECT (SELECT range_agg(random_range()) FROM generate_series(0, i % 6))
FROM generate_series(1, 200) i;

-- Empty, far away, and large enough to be toasted.
INSERT INTO sets VALUES ('{}'), ('{[1905-01-01,1905-01-03)}'), ('{[1930-01-01,2090-01-01)}');
INSERT INTO sets
SELECT range_agg(daterange(date '1950-01-01' + i, date '1950-01-01' + i + 1))
FROM generate_series(0, 30000) i WHERE random() < 0.01;

CREATE TABLE ranges AS
SELECT random_range() AS r FROM generate_series(1, 150)
UNION ALL
SELECT unnest('{empty, "(,)", "(,2000-01-01)", "[2000-01-01,)", "[-infinity,infinity]",
                "(-infinity,2000-01-01)", "[2000-01-01,infinity)", "[infinity,infinity]",
                "[-infinity,-infinity]", "(infinity,)", "(,-infinity)"}'::daterange[]);

CREATE TABLE days AS
SELECT date '2000-01-01' + i AS d FROM generate_series(-200, 200) i
UNION ALL VALUES (date 'infinity'), ('-infinity'), ('4714-11-24 BC'), ('5874897-12-31');

-- The same nights, and the same bytes as a set that was made afresh.
CREATE FUNCTION same(n stay.nightset, m datemultirange) RETURNS boolean LANGUAGE sql RETURN
    n::datemultirange = m AND record_image_eq(ROW(n), ROW(m::stay.nightset));

-- Counts a test's wrong answers, and checks that the data calls for both answers.
CREATE FUNCTION check_test(
    tables text, ours text, theirs text, OUT wrong bigint, OUT varied boolean)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT count(*) FILTER (WHERE (%s) IS DISTINCT FROM (%s)),
                           bool_or(%2$s) AND NOT bool_and(%2$s) FROM %s', ours, theirs, tables)
    INTO wrong, varied;
END
$$;

SELECT op, c.* FROM unnest('{&&,@>,<@,=,<>,<,<=,>,>=}'::text[]) op,
    check_test('sets a, sets b', 'a.n' || op || 'b.n', 'a.m' || op || 'b.m') c;
SELECT format(test, 'n') AS test, c.*
FROM unnest('{%s && r, %s @> r, %s <@ r, r && %s, r @> %s, r <@ %s}'::text[]) test,
    check_test('sets, ranges', format(test, 'n'), format(test, 'm')) c;
SELECT format(test, 'n') AS test, c.* FROM unnest('{%s @> d, d <@ %s}'::text[]) test,
    check_test('sets, days', format(test, 'n'), format(test, 'm')) c;

SELECT count(*) FILTER (WHERE NOT same(a.n + b.n, a.m + b.m)) AS plus,
       count(*) FILTER (WHERE NOT same(a.n * b.n, a.m * b.m)) AS times,
       count(*) FILTER (WHERE NOT same(a.n - b.n, a.m - b.m)) AS minus
FROM sets a, sets b;

SELECT count(*) FILTER (WHERE n::text <> m::text) AS output,
       count(*) FILTER (WHERE NOT same(m::text::stay.nightset, m)) AS input,
       count(*) FILTER (WHERE n::date[] <> dates) AS to_array,
       count(*) FILTER (WHERE NOT same(dates::stay.nightset, m)) AS from_array,
       count(*) FILTER (WHERE ARRAY(SELECT stay.nightset_unnest(n)) <> dates) AS unnest,
       count(*) FILTER (WHERE stay.nightset_count(n) <> cardinality(dates)) AS count,
       count(*) FILTER (WHERE stay.nightset_bounds(n) <> range_merge(m)) AS bounds
FROM sets, LATERAL (SELECT ARRAY(
    SELECT lower(r) + generate_series(0, upper(r) - lower(r) - 1) FROM unnest(m) r)) d (dates);

SELECT count(*) AS from_range FROM ranges
WHERE CASE WHEN isempty(r) OR isfinite(lower(r)) AND isfinite(upper(r))
           THEN NOT same(r::stay.nightset, multirange(r)) END;

SELECT count(*) AS shift FROM sets, unnest('{0,1,-1,63,64,-64,-65,100000}'::int[]) days
WHERE NOT same(stay.nightset_shift(n, days), (
    SELECT coalesce(range_agg(daterange(lower(r) + days, upper(r) + days)), '{}')
    FROM unnest(m) r));

SELECT count(*) AS first_run
FROM sets, unnest('{1,2,6,64,65,131}'::int[]) length,
     unnest('{-infinity,1999-12-31,2000-01-01,2000-02-10,infinity}'::date[]) start
WHERE stay.nightset_first_run(n, length, start) IS DISTINCT FROM (
    SELECT daterange(min(lower(r)), min(lower(r)) + length)
    FROM unnest(m * multirange(daterange(start, NULL))) r
    WHERE upper(r) - lower(r) >= length HAVING count(*) > 0);

SELECT count(*) FILTER (WHERE NOT same(n_any, m_any)) AS union_agg,
       count(*) FILTER (WHERE NOT same(n_all, m_all)) AS intersect_agg
FROM (SELECT stay.nightset_union_agg(n) OVER w, range_agg(m) OVER w,
             stay.nightset_intersect_agg(n) OVER w, range_intersect_agg(m) OVER w
      FROM sets WINDOW w AS (ORDER BY m ROWS 2 PRECEDING)) a (n_any, m_any, n_all, m_all);

-- The aggregates can be split among workers.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 1;
PREPARE totals AS SELECT stay.nightset_union_agg(n), stay.nightset_intersect_agg(n) FROM sets;
EXPLAIN (COSTS OFF) EXECUTE totals;
CREATE TABLE totals (n_any, n_all) AS EXECUTE totals;
SELECT same(n_any, (SELECT range_agg(m) FROM sets)), n_all FROM totals;

-- Hashes tell these sets apart, and the 64-bit one extends the 32-bit one.
SELECT count(DISTINCT m) - count(DISTINCT stay_internal.nightset_hash(n)) AS collisions,
       count(*) FILTER (WHERE stay_internal.nightset_hash(n)::bit(32) <>
                              stay_internal.nightset_hash_extended(n, 0)::bit(32)) AS not_extended,
       count(*) FILTER (WHERE stay_internal.nightset_hash_extended(n, 0) =
                              stay_internal.nightset_hash_extended(n, 1)) AS seed_ignored
FROM sets;

-- A hash is a chain of integers' hashes, which no architecture changes.  These
-- are nights 64, 65 and 98: word 1, with 3 in its low half and 4 in its high half.
SELECT stay_internal.nightset_hash_extended('{[2000-03-05,2000-03-07),[2000-04-08,2000-04-09)}', 7)
     = hashint4extended(4, hashint4extended(3, hashint4extended(1, 7))) AS is_portable;
