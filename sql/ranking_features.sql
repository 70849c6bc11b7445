-- What a model knows of a listing, in a search and in the log.
\i test/lib/setup.sql
\i test/lib/ranking.sql
\i test/lib/clicks.sql
SELECT stay.create_listing(1, 1, 0, 0.1, 'UTC', 'EUR', 9999, max_guests => 4, cleaning_fee => 9999, room_type => 'home',
                           rating => 4.5, review_count => 19, bedrooms => 2, instant_book => false),
       stay.create_listing(2, 2, 0, 0.11, 'UTC', 'EUR', 19999, room_type => 'home'),
       stay.create_listing(3, 3, 0, 0.12, 'UTC', 'EUR', 79999, room_type => 'room'),
       stay.create_listing(4, 4, 0, 0.13, 'UTC', 'JPY', 500);

-- The first host accepts 2 requests of 5, and then cancels one.
SELECT count(pg_temp.request(1, g, g <= 2)) FROM generate_series(1, 5) g;
SELECT (stay.cancel(booking_id, 'host')).outcome FROM stay.bookings WHERE guest_id = 1;

-- The guest passes over 1 and 2, and saves 3.  Nothing shows that they saw 4.
SELECT stay.log_impressions('s', '{1,2,3,4}', pg_temp.town()), stay.log_action('s', 3, 'save');
SELECT stay.train_ranking() AS too_few;

-- For 1: the area's price is 40,000 and its peer's 20,000; acceptance is (2 + 4) / (5 + 5),
-- and cancellation 1 / (2 + 10).  Check-in is 61 days off, and the middle 11.1 km.
SELECT name, pg_temp.feature(pg_temp.explain(1, 's'), name) AS "1", pg_temp.feature(pg_temp.explain(3, 's'), name) AS "3",
       pg_temp.feature(pg_temp.explain(4, 's'), name) AS "4", pg_temp.feature(pg_temp.explain(1), name) AS "1, no session"
FROM stay.ranking_features ORDER BY number;

-- With embeddings, those that guests consider together are like the saved one.
SELECT count(stay.log_action('v' || v, 1 + v % 2 + i % 2 * 2, 'click')) FROM generate_series(1, 200) v, generate_series(1, 4) i;
SELECT stay.train_embeddings();
SELECT name, pg_temp.feature(pg_temp.explain(3, 's'), name) AS "3",
       pg_temp.feature(pg_temp.explain(1, 's'), name) > pg_temp.feature(pg_temp.explain(2, 's'), name) AS "1 above 2"
FROM unnest('{like_clicked,like_saved}'::text[]) name;
SELECT abs(pg_temp.feature(pg_temp.explain(1, 's'), 'like_skipped') - (1 + pg_temp.cosine(a.vector, b.vector)) / 2) < 0.01
       AS mean_of_those_skipped
FROM stay_internal.embedding a, stay_internal.embedding b WHERE a.listing_id = 1 AND b.listing_id = 2;

-- A standing's copy of an embedding serves only until the next training.
SELECT stay.train_ranking();
SELECT count(stay.log_action('w' || v, 1 + v % 2 * 2 + i % 2, 'click')) FROM generate_series(1, 900) v, generate_series(1, 4) i;
SELECT pg_temp.feature(pg_temp.explain(3, 's'), 'like_saved') AS with_a_copy;
SELECT stay.train_embeddings();
SELECT pg_temp.feature(pg_temp.explain(3, 's'), 'like_saved') AS with_an_old_copy;

-- The log has what the search saw, whatever the shape of the area, and NaN for what is missing.
SELECT stay.create_listing(5, 5, 179.5, 10, 'UTC', 'EUR', 100);
CREATE TEMP TABLE searches (what, listing, area) AS VALUES
    ('a box', 1, pg_temp.town()),
    ('a box on the next turn of the map', 1, ST_MakeEnvelope(359, -1, 361, 2, 4326)),
    ('a box cut at the antimeridian', 5, ST_Collect(ST_MakeEnvelope(179, 9, 180, 11, 4326), ST_MakeEnvelope(-180, 9, -178, 11, 4326)));
CREATE FUNCTION pg_temp.differences(listing bigint, area geometry) RETURNS text[] LANGUAGE sql AS $$
    SELECT stay.log_impressions('s', ARRAY[listing], area, '2027-03-12', '2027-03-15', 2);
    SELECT ARRAY(SELECT f.name FROM stay.ranking_features f
                 WHERE coalesce(pg_temp.feature(seen, f.name), 'NaN') <> round(logged.features[f.number]::numeric, 3))
    FROM stay.explain_rank(listing, area, '2027-03-12', '2027-03-15', 2, session_id => 's') seen,
         (SELECT features FROM stay.ranking_examples ORDER BY page_id DESC LIMIT 1) logged
$$;
SELECT what, pg_temp.differences(listing, area) FROM searches;

-- Later changes leave the log as it was.
SELECT stay.update_listing(1, rating => 1);
SELECT DISTINCT features[1] AS rating FROM stay.ranking_examples WHERE listing_id = 1;
