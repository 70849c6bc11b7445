-- The type as a user meets it, with no privileges of any kind.
SET datestyle = 'ISO';
\pset format unaligned
\set SHOW_CONTEXT never
CREATE ROLE regress_nobody;
SET ROLE regress_nobody;

-- It reads what a datemultirange reads, and prints whole runs in order.
SELECT given, given::stay.nightset
FROM (VALUES ('{}'), (' { empty } '), ('{[2027-03-12,2027-03-14]}'),
             ('{[2027-04-01,2027-04-02), (2027-03-11,2027-03-13), [2027-03-13,2027-03-15)}'),
             ('{[1999-12-30,2000-01-02)}'), ('{["0044-03-15 BC","0044-03-15 BC"]}')) v (given);
SET datestyle = 'German';
SELECT '{[12.03.2027,15.03.2027)}'::stay.nightset;
SET datestyle = 'ISO';

-- Casts.
SELECT daterange('2027-03-12', '2027-03-15')::stay.nightset, 'empty'::daterange::stay.nightset;
SELECT '{{2027-03-14,2027-03-12},{2027-03-12,2027-03-11}}'::date[]::stay.nightset,
       '{}'::date[]::stay.nightset;

CREATE TEMP TABLE flat (free stay.nightset);
INSERT INTO flat VALUES ('{[2027-03-12,2027-03-15),[2027-04-01,2027-04-06)}'::datemultirange);
SELECT free::date[], free::datemultirange, (free - free)::date[] AS nothing FROM flat;

-- Operators.  An untyped literal is a nightset; a check-out day is not a night.
SELECT free @> '{[2027-03-12,2027-03-14),[2027-04-02,2027-04-03)}' AS has_both,
       free @> daterange('2027-03-12', '2027-03-16') AS has_one_too_many,
       free && daterange('2027-03-15', '2027-04-01') AS meets_the_gap,
       free <@ daterange('2027-03-12', NULL) AS is_ahead,
       free @> date '2027-03-14' AS has_14th,
       date '2027-03-15' <@ free AS has_15th
FROM flat;
SELECT free + '{[2027-03-15,2027-04-01)}' AS plus, free * '{[2027-03-14,2027-04-02)}' AS times,
       free - '{[2027-03-01,2027-04-03)}' AS minus
FROM flat;
SELECT free && int4range(1, 2) FROM flat;

-- The server's own range operators resolve as they did without ours.
SELECT during && '[2027-03-14,2027-03-20)' AS meets, '[2027-03-01,2027-04-01)' @> during AS has,
       during <@ '[2027-03-13,)' AS within, pg_typeof(multirange(during) + '{}')
FROM daterange('2027-03-12', '2027-03-15') during;

-- Functions.
SELECT stay.nightset_count(free), stay.nightset_bounds(free), stay.nightset_shift(free, -12)
FROM flat;
SELECT stay.nightset_count('{}'), stay.nightset_bounds('{}'), stay.nightset_shift('{}', 1);
SELECT stay.nightset_unnest('{[1999-12-31,2000-01-02),[2000-06-01,2000-06-02)}');
SELECT length, stay.nightset_first_run(free, length) AS ever,
       stay.nightset_first_run(free, length, not_before => '2027-03-13') AS from_13th
FROM flat, generate_series(2, 6) length;
SELECT stay.nightset_first_run(free, 0) FROM flat;

-- The aggregates skip NULLs, and give NULL for no sets.
INSERT INTO flat VALUES (NULL), ('{[2027-03-14,2027-03-20)}');
SELECT stay.nightset_union_agg(free), stay.nightset_intersect_agg(free),
       stay.nightset_union_agg(free) FILTER (WHERE false) IS NULL AS none_is_null
FROM flat;

-- Indexes and statistics need no privileges either.
CREATE INDEX ON flat USING btree (free);
CREATE INDEX ON flat USING hash (free);
CREATE INDEX ON flat USING brin (free);
ALTER TABLE flat ADD EXCLUDE USING gist (free WITH =);
ANALYZE flat;
SET enable_seqscan = off;
SELECT count(*) FROM flat WHERE free @> date '2027-03-14';
RESET enable_seqscan;

-- Two years take at most 112 bytes, wherever they start.
SELECT max(pg_column_size(daterange(day, day + 731)::stay.nightset))
FROM generate_series(0, 63) n, LATERAL (SELECT date '2027-01-01' + n) d (day);

-- The widest set, and the first and last nights there can be.
SELECT stay.nightset_count(daterange('1900-01-01', date '1900-01-01' + 75000)::stay.nightset);
SELECT '{4714-11-24 BC}'::date[]::stay.nightset, '{5874897-12-30}'::date[]::stay.nightset;

-- Mistakes.
SELECT '{[2027-03-12,)}'::stay.nightset;
SELECT daterange('1900-01-01', date '1900-01-01' + 75001)::stay.nightset;

CREATE FUNCTION pg_temp.error_of(expression text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT ' || expression;
    RETURN 'none';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
SELECT pg_temp.error_of(expression) FROM (VALUES
    ($$ '[2027-03-12,2027-03-15)'::stay.nightset $$),
    ($$ '{(,2027-03-12)}'::stay.nightset $$),
    ($$ '{[2027-03-12,infinity)}'::stay.nightset $$),
    ($$ '[infinity,infinity]'::daterange::stay.nightset $$),
    ($$ '[-infinity,-infinity]'::daterange::stay.nightset $$),
    ($$ '{2027-03-12,infinity}'::date[]::stay.nightset $$),
    ($$ '{2027-03-12,NULL}'::date[]::stay.nightset $$),
    ($$ '{5874897-12-31}'::date[]::stay.nightset $$),
    ($$ '{4714-11-24 BC,5874897-12-30}'::date[]::stay.nightset $$),
    ($$ '{[1800-01-01,1800-01-02)}'::stay.nightset + '{[2027-03-12,2027-03-13)}' $$),
    ($$ stay.nightset_shift('{[2027-03-12,2027-03-13)}', 2147483647) $$),
    ($$ stay.nightset_shift('{[1999-03-12,1999-03-13)}', -2147483648) $$)) v (expression);

RESET ROLE;
DROP OWNED BY regress_nobody;
DROP ROLE regress_nobody;
