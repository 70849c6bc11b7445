-- 1,000 listings have a year of 16 stays each, every one by a new guest.  A stay is held,
-- confirmed, completed and paid out.  Prints "label|bytes".
SET synchronous_commit = off;
SET stay.clock = '2027-01-10 12:00+00';
SELECT setseed(0);

CREATE VIEW size AS
SELECT sum(pg_total_relation_size(oid)) AS total, sum(pg_indexes_size(oid)) AS indexes,
       sum(pg_total_relation_size(oid)) FILTER (WHERE relname = 'event') AS events, pg_current_wal_insert_lsn() AS wal
FROM pg_class WHERE relnamespace = 'stay_internal'::regnamespace AND relkind = 'r';

CREATE PROCEDURE catch_up() LANGUAGE plpgsql AS $$ BEGIN WHILE stay.tick() > 0 LOOP COMMIT; END LOOP; END $$;

CREATE PROCEDURE book(listing bigint, check_in date) LANGUAGE plpgsql AS $$
DECLARE
    booking constant bigint := (stay.hold(md5(random()::text), listing, (random() * 1e12)::bigint, check_in, check_in + 4)).booking_id;
BEGIN
    COMMIT;
    ASSERT (stay.confirm(booking, md5(random()::text))).state = 'confirmed';
    COMMIT;
END $$;

VACUUM;
SELECT * FROM size \gset empty_

-- A host for every two.  One in ten has a price for each week of a year.
SELECT count(stay.create_listing(
           id, id / 2, random(), 40 + random(), 'Europe/Paris', 'EUR', 10000, cleaning_fee => 4000, room_type => 'entire home',
           amenities => ARRAY(SELECT 'amenity ' || a FROM generate_series(id % 9, id % 9 + 19) a), title => rpad('Listing ' || id, 40, '.'))),
       count(stay.set_tax(id, 'city tax', per_guest_night => 200)), count(stay.set_host(id / 2, 'acct_' || id / 2, true))
FROM generate_series(2, 1001) id \g /dev/null
SELECT count(stay.set_nights(id, daterange(date '2027-01-10' + week * 7, date '2027-01-17' + week * 7), price => 9000 + week * 10))
FROM generate_series(10, 1000, 10) id, generate_series(0, 51) week;
CALL catch_up();
VACUUM;
SELECT * FROM size \gset listed_
SELECT 'a listing, without events', (:listed_total - :listed_events - :empty_total + :empty_events) / 1000.0;

-- Every three weeks each listing is booked, and the stay before is paid out.
SELECT format('SET stay.clock = %L', today || ' 12:00+00'), 'CALL catch_up()',
       $$SELECT count(stay.report_disbursement(disbursement_id, md5(random()::text))) FROM stay.disbursements WHERE status = 'due'$$,
       CASE WHEN turn < 16 THEN format(
           'DO $$ BEGIN FOR id IN 2 .. 1001 LOOP CALL book(id, %L); END LOOP; END $$', today + 7) END,
       'CALL catch_up()', 'VACUUM'
FROM generate_series(0, 16) turn, LATERAL (SELECT date '2027-01-10' + 21 * turn) t (today) \gexec
SELECT 16000 / (count(*) = 16000)::integer FROM stay.bookings WHERE state = 'completed';

SELECT label, bytes / 16000.0 FROM size, LATERAL (VALUES
    ('a booking, in all', total - :listed_total),
    ('a booking, its events', events - :listed_events),
    ('a booking, in indexes', indexes - :listed_indexes),
    ('a booking, WAL', wal - :'listed_wal')) f (label, bytes);

-- What some SQL adds to the tables, for each of the things that it makes.  The SQL counts those.
CREATE PROCEDURE measure(INOUT label text, work text, INOUT bytes numeric DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    before constant numeric := total FROM size;
    made bigint;
BEGIN
    EXECUTE work INTO made;
    CALL catch_up();
    bytes := (total - before) / made FROM size;
END $$;

CALL measure('the two reviews of a stay, of 300 characters each', $$
    SELECT count(*) FILTER (WHERE r.outcome = 'ok') / 2
    FROM stay.bookings, unnest('{guest, host}'::text[]) author, stay.submit_review(booking_id, author, 5, rpad('Quiet', 300, '.')) r
    WHERE check_out > stay.now() - interval '14 days'$$);

CALL measure('a thread with 10 messages of 150 characters', $$
    SELECT count(*) FILTER (WHERE m.outcome = 'ok') / 10
    FROM generate_series(2, 1001) id, stay.open_thread('guest', id, id) t, generate_series(1, 10) n,
         stay.send_message(md5(id || ' ' || n), t.thread_id, 'guest', id, rpad('Is there a cot', 150, ' and a chair')) m$$);

CALL measure('a logged page of 18 results', $$
    SELECT count(stay.log_impressions(md5((n / 5)::text), ARRAY(SELECT generate_series(2 + n % 900, 19 + n % 900)::bigint),
                                      ST_MakeEnvelope(0, 40, 1, 41, 4326), '2028-03-01', '2028-03-05'))
    FROM generate_series(1, 5000) n$$);

-- Each round of holds lapses before the next, and later ones can use the space of its dead rows.
SELECT * FROM size \gset unheld_
SELECT format('SET stay.clock = %L', timestamptz '2027-12-13 00:00+00' + turn * interval '1 hour'), 'CALL catch_up()', 'VACUUM',
       CASE WHEN turn < 8 THEN $$SELECT count(stay.hold(md5(random()::text), id, (random() * 1e12)::bigint, '2028-03-01', '2028-03-05'))
                                 FROM generate_series(2, 1001) id$$ END
FROM generate_series(0, 8) turn \gexec
SELECT 'a hold that lapses', (total - :unheld_total) / (SELECT count(*) FROM stay.bookings WHERE state = 'expired') FROM size;

-- In a large database nearly every page that a booking touches is the first change since a
-- checkpoint, and no two changes to a tile are folded together.
CHECKPOINT;
SELECT pg_current_wal_insert_lsn() AS before \gset
SELECT booking_id FROM stay.hold('cold', 500, 1, '2028-02-01', '2028-02-05') \gset
CALL catch_up();
SELECT 1 / (state = 'confirmed')::integer FROM stay.confirm(:booking_id, 'cold');
CALL catch_up();
SELECT 'a hold and confirm, WAL just after a checkpoint', pg_current_wal_insert_lsn() - :'before';
