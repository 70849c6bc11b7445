-- The planner's estimates follow the data.
\pset format unaligned
SET jit = off;
SELECT setseed(0.75);

-- Stays of three nights, most of them in summer, and one row in five NULL.
CREATE TABLE stays WITH (autovacuum_enabled = off) AS
SELECT CASE WHEN i % 5 > 0 THEN daterange(day, day + 3)::stay.nightset END AS nights
FROM (SELECT i, CASE WHEN random() < 0.7 THEN date '2027-07-01' + floor(random() * 60)::int
                     ELSE date '2027-01-01' + floor(random() * 365)::int END
      FROM generate_series(1, 10000) i) d (i, day);

-- Calendars that are free by whole weeks, so that nights are not independent.
CREATE TABLE calendars WITH (autovacuum_enabled = off) AS
SELECT range_agg(daterange(day, day + 7))::stay.nightset AS free
FROM generate_series(1, 500) i, generate_series(0, 51) week,
     LATERAL (SELECT date '2027-01-04' + 7 * week) d (day)
WHERE random() < 0.5 + 0 * (i + week) GROUP BY i;

CREATE TABLE few AS SELECT * FROM stays LIMIT 300;

CREATE FUNCTION row_counts(query text, OUT estimated float8, OUT actual float8)
LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) SELECT FROM ' || query INTO plan;
    estimated := plan #>> '{0,Plan,Plan Rows}';
    actual := plan #>> '{0,Plan,Actual Rows}';
END
$$;

CREATE VIEW verdicts AS
SELECT name, estimated BETWEEN actual / 1.6 AND actual * 1.6 AS is_close
FROM (VALUES
    ('summer week', $$ stays WHERE nights && daterange('2027-07-10', '2027-07-17') $$),
    ('summer night', $$ stays WHERE nights @> date '2027-08-01' $$),
    ('first half', $$ stays WHERE daterange(NULL, '2027-07-01') @> nights $$),
    ('not null', $$ stays WHERE nights @> '{}' $$),
    ('one free week', $$ calendars WHERE free @> daterange('2027-01-04', '2027-01-11') $$),
    ('two free weeks', $$ calendars WHERE free @> '{[2027-01-09,2027-01-13)}' $$),
    ('self-join', $$ few a JOIN few b ON a.nights && b.nights $$),
    ('join', $$ few JOIN calendars ON free @> nights $$),
    ('semijoin', $$ calendars WHERE EXISTS (SELECT FROM few WHERE nights <@ free) $$)
) v (name, query), row_counts(query);

-- With no statistics, one row in a hundred.
SELECT estimated BETWEEN 50 AND 200 AS guessed FROM row_counts($$ stays WHERE nights @> '{}' $$);

ANALYZE stays, calendars, few;
SELECT * FROM verdicts;

-- What the sample has not seen is rare.
SELECT estimated < 10 AS rare, actual
FROM row_counts($$ stays WHERE nights @> date '2030-01-01' $$);

-- The usual statistics are kept too.
SELECT round(null_frac::numeric, 2) AS nulls, most_common_vals IS NOT NULL AS has_common_values
FROM pg_stats WHERE tablename = 'stays';

-- A column with no sets has no sample.
UPDATE few SET nights = NULL;
ANALYZE few;
SELECT * FROM row_counts($$ few WHERE nights && '{[2027-07-10,2027-07-17)}' $$);
