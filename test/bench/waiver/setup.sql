SELECT format('ALTER DATABASE %I SET stay.clock = %L', current_database(), '2027-01-10 12:00+00') \gexec
SET stay.clock = '2027-01-10 12:00+00';

-- Listings with positive ids are in the storm, and have 20 stays each.  As many are elsewhere.
SELECT count(stay.create_listing(id, id, sign(id) * (1 + random()), 40 + random(), 'Europe/Paris', 'EUR', 10000,
                                 cleaning_fee => 4000, cancellation_policy => 'strict')),
       count(stay.set_tax(id, 'city tax', per_guest_night => 200))
FROM generate_series(-:listings, :listings) id WHERE id <> 0;

SELECT format($$SELECT count(stay.confirm(booking_id, booking_id::text))
                FROM generate_series(1, %s) id, stay.hold('k', id, id * 20 + %s, %L, %L)$$,
              :listings, n, date '2027-01-12' + 3 * n, date '2027-01-15' + 3 * n)
FROM generate_series(0, 19) n \gexec

\i ticks.sql
VACUUM ANALYZE;
