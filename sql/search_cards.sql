-- A search's rows carry what a card or a pin shows.
\i test/lib/setup.sql
\set lisbon 'ST_MakeEnvelope(-9.2, 38.7, -9.1, 38.8, 4326)'
SELECT stay.create_listing(1, 10, -9.15, 38.75, 'Europe/Lisbon', 'EUR', 10000, max_guests => 4, title => 'Attic in Alfama',
                           room_type => 'home', bedrooms => 0, rating => 4.5, review_count => 12, instant_book => false),
       stay.create_listing(2, 10, -9.14, 38.76, 'Europe/Lisbon', 'EUR', 8000),
       stay.set_nights(1, '[2027-03-12,2027-03-13)', price => 20000);
CREATE TEMP VIEW cards AS
SELECT listing_id, total, nightly_price, longitude, latitude, title, room_type, max_guests, bedrooms, rating, review_count, instant_book
FROM stay.search(:lisbon, '2027-03-12', '2027-03-14');

-- The total has the date's own price and the fee; nightly_price is the listing's, with or without dates.
TABLE cards;
SELECT listing_id, total, nightly_price, title FROM stay.search(:lisbon, NULL, NULL);

-- An edit shows at once, over a tile.  The row is long enough for its title to be toasted.
DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
SELECT stay.update_listing(2, rating => 5, title => string_agg(md5(i::text), ''), room_type => left(string_agg(md5(i::text), '-'), 500),
                           amenities => array_agg(left(md5(i::text), 20))) FROM generate_series(1, 31) i;
SELECT listing_id, c.rating, length(c.title), c.title = l.title AS same FROM cards c JOIN stay.listings l USING (listing_id) ORDER BY 1;
