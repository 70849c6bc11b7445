-- Every index finds the rows that a sequential scan finds.
\pset format unaligned
SET datestyle = 'ISO';
SET jit = off;
SELECT setseed(0.5);

SELECT amname, amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
WHERE opcintype = 'stay.nightset'::regtype AND opcdefault ORDER BY amname;

-- So many runs of up to four nights, within "span" days from "start".
CREATE FUNCTION random_set(start date, span int, runs int) RETURNS stay.nightset
LANGUAGE sql RETURN (
    SELECT range_agg(daterange(day, day + 1 + floor(random() * 4)::int))::stay.nightset
    FROM (SELECT start + floor(random() * span)::int FROM generate_series(1, runs)) d (day));

-- Time moves on through the table, and passes 2000.  Among the stays are
-- calendars, sets about as wide as an exact key can be, and wider ones.  Some
-- are so far apart that no nightset could hold their union.
CREATE TABLE source AS
SELECT id, CASE
    WHEN id % 997 = 0 THEN '{}'
    WHEN id % 499 = 0 THEN NULL
    WHEN id % 701 = 0 THEN random_set('0500-01-01', 20, 2)
    WHEN id % 709 = 0 THEN random_set('5874897-01-01', 20, 2)
    WHEN id % 101 = 0 THEN random_set(day, 9000, 5)
    WHEN id % 53 = 0 THEN ARRAY[day, day + 1021 + id % 5]::stay.nightset
    WHEN id % 5 = 0 THEN random_set(day, 730, 40)
    ELSE random_set(day, 30, 1 + id % 2) END AS nights
FROM generate_series(1, 4000) id, LATERAL (SELECT date '1996-01-01' + id) d (day);

-- Operands: rows of the table, their parts, and the nights one turn of a key away.
CREATE TABLE sets AS
SELECT nights AS q FROM source WHERE id % 265 = 0 OR id % 303 = 0 OR id IN (1, 701, 709, 954, 997)
UNION ALL SELECT stay.nightset_shift(nights, 1024) FROM source WHERE id % 404 = 0
UNION ALL SELECT nights + stay.nightset_shift(nights, 2048) FROM source WHERE id % 333 = 0
UNION ALL SELECT daterange('1999-06-01', '2001-06-01')::stay.nightset;
CREATE TABLE days AS
SELECT lower(stay.nightset_bounds(q)) + later AS q FROM sets, unnest('{0,1024}'::int[]) later
WHERE q <> '{}' AND q && daterange(NULL, '9999-01-01')
UNION VALUES (date 'infinity'), ('-infinity'), ('1999-12-31'), ('2000-01-01');
CREATE TABLE ranges AS
SELECT stay.nightset_bounds(q) AS q FROM sets
UNION SELECT daterange(q, q + 2) FROM days WHERE isfinite(q)
UNION VALUES (daterange '(,)'), ('(,2000-01-01)'), ('[2000-01-01,)'), ('[infinity,infinity]');

CREATE TABLE tests (operands regclass, test text);
INSERT INTO tests
SELECT 'sets'::regclass, unnest('{nights && q, nights @> q, nights <@ q, nights = q,
                                  nights < q, nights >= q}'::text[])
UNION ALL SELECT 'ranges', unnest('{nights && q, nights @> q, nights <@ q, q @> nights}'::text[])
UNION ALL SELECT 'days', unnest('{nights @> q, q <@ nights}'::text[]);

CREATE FUNCTION query(tests, searched text) RETURNS text LANGUAGE sql RETURN format(
    'SELECT array_agg(ARRAY(SELECT id FROM %s WHERE %s ORDER BY id)::text ORDER BY q) FROM %s',
    searched, $1.test, $1.operands);
CREATE FUNCTION run(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE query;
END
$$;
CREATE FUNCTION answer(query text, OUT answer text[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE query INTO answer;
END
$$;
CREATE TABLE truth AS SELECT tests AS t, answer(query(tests, 'source')) FROM tests;

-- The tests whose plans use the index, and whether their answers are right.
CREATE TABLE indexed (LIKE source);
CREATE VIEW verdicts AS
SELECT (t).operands, (t).test, answer(query(t, 'indexed')) = answer AS is_right FROM truth
WHERE EXISTS (SELECT FROM run('EXPLAIN ' || query(t, 'indexed')) line WHERE line ~ 'Index Cond');
SET enable_seqscan = off;

-- Each index is built on half of the rows, and the others are inserted.
CREATE PROCEDURE reload(definition text) LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
    DROP INDEX IF EXISTS the_index;
    TRUNCATE indexed;
    INSERT INTO indexed SELECT * FROM source WHERE id <= 2000;
    EXECUTE 'CREATE INDEX the_index ON indexed USING ' || definition;
    INSERT INTO indexed SELECT * FROM source WHERE id > 2000;
END
$$;

-- A low fillfactor makes a deep tree.
CALL reload('gist (nights) WITH (fillfactor = 10)');
SELECT * FROM verdicts;
CALL reload('gist ((id % 3), nights)');
SELECT count(*), bool_and(is_right) FROM verdicts;
CALL reload('btree (nights)');
SELECT * FROM verdicts;
CALL reload('hash (nights)');
SELECT * FROM verdicts;
CALL reload('brin (nights) WITH (pages_per_range = 1)');
SELECT brin_summarize_new_values('the_index') > 0 AS summarized;
SELECT * FROM verdicts;

-- A BRIN summary widens when a row joins its blocks.
TRUNCATE indexed;
INSERT INTO indexed VALUES (1, NULL), (2, '{[2027-03-12,2027-03-15)}'), (3, '{}'),
                           (4, '{[0500-01-01,0500-01-02)}');
SELECT (SELECT id FROM indexed WHERE nights IS NULL) AS is_null,
       (SELECT id FROM indexed WHERE nights @> date '2027-03-14') AS stay,
       (SELECT id FROM indexed WHERE nights <@ daterange('1990-01-01', '1990-01-02')) AS empty,
       (SELECT id FROM indexed WHERE nights && daterange(NULL, '1000-01-01')) AS ancient;

-- A row that arrives while its blocks are being summarized is not lost.  Here
-- the index's own expression inserts it, in a gap that the scan has passed.
CREATE TEMP TABLE racing (nights stay.nightset);
CREATE FUNCTION interrupt() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('regress.interrupt', true) = 'on' THEN
        SET regress.interrupt = 'off';
        INSERT INTO pg_temp.racing VALUES ('{[2030-01-01,2030-01-02)}');
    END IF;
    RETURN true;
END
$$;
CREATE FUNCTION interrupted(nights stay.nightset) RETURNS stay.nightset
    LANGUAGE plpgsql IMMUTABLE AS 'BEGIN PERFORM public.interrupt(); RETURN nights; END';
CREATE INDEX racing_brin ON racing USING brin (interrupted(nights));
INSERT INTO racing VALUES (NULL), ('{[2027-03-12,2027-03-15)}');
DELETE FROM racing WHERE nights IS NULL;
VACUUM racing;
SELECT brin_desummarize_range('racing_brin', 0);
SET regress.interrupt = 'on';
SELECT brin_summarize_range('racing_brin', 0);
RESET regress.interrupt;
SELECT nights FROM racing WHERE interrupted(nights) @> date '2027-03-12'
UNION ALL SELECT nights FROM racing WHERE interrupted(nights) @> date '2030-01-01';

-- The indexes spare work, as well as being right: of 20,000 stays, eight have this night.
CREATE FUNCTION blocks_read(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE query; -- so that the catalogs are not counted
    EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
    RETURN (plan #>> '{0,Plan,Shared Hit Blocks}')::int +
           (plan #>> '{0,Plan,Shared Read Blocks}')::int;
END
$$;
CREATE TABLE in_order AS
SELECT daterange(day, day + 2)::stay.nightset AS nights
FROM generate_series(0, 19999) i, LATERAL (SELECT date '2020-01-01' + i / 4) d (day);
CREATE TABLE shuffled AS SELECT * FROM in_order ORDER BY random();
CREATE INDEX ON in_order USING brin (nights) WITH (pages_per_range = 2);
VACUUM in_order; -- PostgreSQL 16 leaves empty blocks at the end, with no summary
CREATE INDEX ON shuffled USING gist (nights);
SELECT pg_relation_size('in_order') / 8192 > 100 AS over_100_blocks,
       blocks_read($$ SELECT FROM in_order WHERE nights @> date '2027-03-12' $$) < 15 AS brin,
       blocks_read($$ SELECT FROM shuffled WHERE nights @> date '2027-03-12' $$) < 15 AS gist;

-- GiST also groups calendars with the same bounds.  Each of these is free on one
-- weekday, so none has two nights in a row, and most pages need not be read.
CREATE TABLE weekly AS
SELECT (ARRAY(SELECT date '2027-01-04' + generate_series(weekday, 350, 7)) ||
        '{2027-01-01,2027-12-31}')::stay.nightset AS free
FROM (SELECT floor(random() * 7)::int FROM generate_series(1, 5000)) w (weekday);
CREATE INDEX weekly_gist ON weekly USING gist (free);
SELECT blocks_read($$ SELECT FROM weekly WHERE free @> '{[2027-03-12,2027-03-14)}' $$)
       < pg_relation_size('weekly_gist') / 8192 / 4 AS pruned;

-- A set that is larger than a page fits in GiST, BRIN and hash indexes.
CREATE TABLE large (nights stay.nightset);
CREATE INDEX ON large USING gist (nights);
CREATE INDEX ON large USING brin (nights);
CREATE INDEX ON large USING hash (nights);
INSERT INTO large SELECT array_agg(date '1900-01-01' + i)
FROM generate_series(0, 74999) i WHERE random() < 0.5;
SELECT pg_column_size(nights) > 8192 AS is_large,
       (SELECT count(*) FROM large b WHERE b.nights @> a.nights) AS found
FROM large a;

-- Exclusion: a room's nights go to one guest, even when stays interleave.
CREATE TABLE let (room int, nights stay.nightset, EXCLUDE USING gist (room WITH =, nights WITH &&));
INSERT INTO let VALUES (1, '{[2027-03-12,2027-03-15),[2027-03-20,2027-03-21)}'),
                       (1, '{[2027-03-15,2027-03-20)}'), (2, '{[2027-03-12,2027-03-21)}'),
                       (1, '{}'), (1, '{}');
INSERT INTO let VALUES (1, '{[2027-03-20,2027-03-25)}');

-- These two share a bit of their keys, but no night.  Only the third is refused.
INSERT INTO let VALUES (3, ARRAY[date '2027-01-01', date '2027-01-01' + 3000]);
INSERT INTO let VALUES (3, ARRAY[date '2027-01-01' + 1024]);
INSERT INTO let VALUES (3, ARRAY[date '2027-01-01' + 3000]) ON CONFLICT DO NOTHING;
SELECT room, count(*) FROM let GROUP BY room ORDER BY room;
