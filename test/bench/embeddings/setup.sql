-- A training near its limits: 250,000 listings, 25,000 to a city, and more actions than it reads.
SELECT setseed(0.5);
SELECT stay.create_listing(0, 1, 0, 0, 'UTC', 'EUR', 10000);
INSERT INTO stay_internal.listing
SELECT new.* FROM stay_internal.listing l, generate_series(1, 249999) id,
     jsonb_populate_record(l, jsonb_build_object(
         'listing_id', id, 'longitude', id / 25000 * 10 + 0.3 * random(), 'latitude', 40 + 0.3 * random(),
         'nightly_price', (4000 * exp(2 * random()))::int, 'max_guests', 1 + id % 6, 'room_type', id % 3 || '')) new;
SELECT stay.rebuild_tiles();
DO $$ BEGIN WHILE stay.tick() > 0 LOOP COMMIT; END LOOP; END $$;

-- Visits of 20 actions, each within a run of 50 listings, and all ending with a booking.
INSERT INTO stay_internal.action (activity_id, logged_at, session_id, listing_id, kind)
SELECT a, stay.now(), a / 20, a / 20 % 4200 * 50 + floor(random() * 50),
       CASE a % 20 WHEN 19 THEN 'book' ELSE 'click' END
FROM generate_series(0, 1199999) a;
VACUUM ANALYZE;
