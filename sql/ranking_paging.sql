-- Ranked pages neither repeat nor skip, and explain_rank agrees with them.
\i test/lib/setup.sql
\i test/lib/ranking.sql
SELECT setseed(0.5);
SELECT count(stay.create_listing(i, 1, random() - 0.5, random() - 0.5, 'UTC', 'EUR', 5000 + (random() * 20000)::int,
                                 rating => 4 + (random() * 10)::int / 10.0, bedrooms => 1 + i % 3))
FROM generate_series(1, 400) i;
DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
CREATE TEMP TABLE fixed AS SELECT id, n FROM unnest(pg_temp.best()) WITH ORDINALITY f (id, n);

-- The model orders the first 200 by the fixed score, which also breaks its ties.
SELECT stay.load_ranking_model('roomy', pg_temp.stump('bedrooms', 3, -1, 0));
SELECT pg_temp.best() = array_agg(id ORDER BY n > 200, n <= 200 AND id % 3 = 2 DESC, n) AS as_expected FROM fixed;
SELECT count(*) FILTER (WHERE e.rank = n) AS ranks_agree, count(*) FILTER (WHERE e.shortlisted) AS shortlisted
FROM unnest(pg_temp.best()) WITH ORDINALITY b (id, n), pg_temp.explain(id) e;

-- Reads every page, and between two of them runs a statement, given the ids so far.
CREATE FUNCTION pg_temp.walk(size int, between_pages text DEFAULT 'SELECT') RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    seen bigint[] := '{}';
    page stay.search_result[];
BEGIN
    LOOP
        page := ARRAY(SELECT s FROM stay.search(pg_temp.town(), '2027-03-12', '2027-03-15', page_size => size,
                                                after => (page[size]).cursor, session_id => 's') s);
        seen := seen || ARRAY(SELECT listing_id FROM unnest(page));
        EXIT WHEN cardinality(page) < size OR cardinality(seen) > 1000;
        EXECUTE between_pages USING seen;
    END LOOP;
    RETURN seen;
END $$;

-- Skipped are those that matched all along, and were never shown.
CREATE FUNCTION pg_temp.check(size int, between_pages text, OUT repeated bigint, OUT skipped bigint, OUT changed boolean)
LANGUAGE plpgsql AS $$
DECLARE
    before constant bigint[] := pg_temp.best('s');
    seen constant bigint[] := pg_temp.walk(size, between_pages);
BEGIN
    repeated := count(*) - count(DISTINCT id) FROM unnest(seen) id;
    skipped := count(*) FROM (SELECT unnest(before) INTERSECT SELECT unnest(pg_temp.best()) EXCEPT SELECT unnest(seen)) s;
    changed := seen <> before;
END $$;

-- Pages that end before, at and after the shortlist's end.
SELECT size, pg_temp.walk(size) = pg_temp.best() AS same FROM unnest('{1,18,100,199,200,201,400}'::int[]) size;

-- Each click changes the scores.
SELECT stay.load_ranking_model('alike', pg_temp.stump('price_gap', 0.2, 0, -1));
SELECT * FROM pg_temp.check(18, $$SELECT stay.log_action('s', $1[cardinality($1)], 'click')$$);

-- The model changes, and comes and goes.
SELECT * FROM pg_temp.check(18, $$SELECT stay.use_ranking_model(('{roomy,alike,NULL}'::text[])[1 + cardinality($1) / 18 % 3])$$);
SELECT stay.use_ranking_model(NULL);
SELECT * FROM pg_temp.check(18, $$SELECT stay.use_ranking_model('roomy')$$);

-- Listings are booked, both shown and not, which draws others into the best 200.
SELECT * FROM pg_temp.check(18, $$
    SELECT stay.hold('k', id, id, '2027-03-12', '2027-03-15')
    FROM unnest(ARRAY[$1[cardinality($1)], $1[cardinality($1) - 5], 1 + (random() * 399)::int, 1 + (random() * 399)::int]) id$$);

-- The holds run out, which pushes others out of them.
SELECT cardinality(pg_temp.best()) BETWEEN 310 AND 350 AS many_are_held;
SELECT * FROM pg_temp.check(18, $$SELECT set_config('stay.clock', '2027-01-11 12:00+00', false)$$);

-- A row in the middle of a page has a cursor too.
SELECT array_agg(s.listing_id) = (pg_temp.best())[8:25] AS goes_on
FROM (SELECT cursor FROM stay.search(pg_temp.town(), '2027-03-12', '2027-03-15') OFFSET 6 LIMIT 1) c,
     stay.search(pg_temp.town(), '2027-03-12', '2027-03-15', after => c.cursor) s;

\i test/lib/error_of.sql
SELECT left(pg_temp.error_of(format('search(pg_temp.town(), NULL, NULL, order_by => %L, after => %L)', ordering, cursor)), 90)
FROM (VALUES ('best', 'ranked'), ('best', 'ranked.1'), ('best', 'ranked.1.2.'), ('best', 'ranked.1.2.x'),
             ('best', 'ranked.ffffffffffffffff.2'), ('best', 'ranked.1.2' || repeat('.1', 2001)),
             ('best', 'ranked.1ff.2' || repeat('.0', 2000)), ('price', 'ranked.1.2.3')) c (ordering, cursor);
