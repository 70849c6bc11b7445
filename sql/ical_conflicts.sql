-- Outside bookings that overlap ours, and our own that come back.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/ical.sql
CALL list(1);
CALL book(1, 1, '2027-03-12', '2027-03-15');

-- A conflict is stored once, and our booking is untouched.
SELECT stay.import_ical(1, 'a', feed(days(14, 17))), stay.import_ical(1, 'a', feed(days(14, 17)));
SELECT march(1), source, nights, found_at, state FROM stay.calendar_conflicts JOIN stay.bookings USING (booking_id);

-- It ends when their booking goes, here to be replaced by an echo of ours; or when ours goes.
SELECT * FROM stay.import_ical(1, 'a', feed(days(12, 15)));
SELECT * FROM stay.import_ical(1, 'b', feed(days(10, 20)));
SELECT outcome FROM stay.cancel(booking(1));
SELECT march(1), count(*) FROM stay.calendar_conflicts;
SELECT * FROM stay.import_ical(1, 'b', feed(days(10, 20)));
SELECT feed_events(1);

-- An echo closes nothing and is not passed on, even if its booking is cancelled.
CALL list(2, 'prep_nights => 1');
CALL book(2, 2, '2027-03-12', '2027-03-15');
SELECT * FROM stay.import_ical(2, 'a', feed(days(11, 12), days(12, 15), days(15, 16)));
SELECT * FROM stay.import_ical(2, 'joins', feed(days(11, 16)));
SELECT * FROM stay.import_ical(2, 'sells', feed(days(12, 15)));
SELECT outcome FROM stay.cancel(booking(2));
SELECT stay.import_ical(2, 'a', feed(days(11, 12), days(12, 15), days(15, 16))), stay.import_ical(2, 'joins', feed(days(11, 16)));
SELECT march(2), stay.export_ical(2, 'b') LIKE '%VEVENT%' AS is_passed_on;

-- Once it has grown or gone, or after a day, the same nights are the other side's.
SELECT nights_closed FROM stay.import_ical(2, 'sells', feed(days(12, 17)));
SELECT stay.import_ical(2, 'a', feed(days(20, 21))), stay.import_ical(2, 'a', feed(days(12, 15)));
CALL at('2027-01-11 11:59+00');
SELECT nights_closed FROM stay.import_ical(2, 'joins', feed(days(11, 16)));
CALL at('2027-01-11 12:00+00');
SELECT nights_closed FROM stay.import_ical(2, 'joins', feed(days(11, 16)));

-- A calendar may join an echo to its own nights, before it or after it.
CALL list(3);
SELECT * FROM stay.import_ical(3, 'a', feed(days(10, 12)));
CALL book(3, 3, '2027-03-12', '2027-03-15');
SELECT stay.import_ical(3, 'a', feed(days(10, 15))), stay.import_ical(3, 'a', feed(days(10, 18)));

-- An event beside the echo is a conflict all the same.
SELECT * FROM stay.import_ical(3, 'a', feed(days(10, 18), days(13, 14)));

-- The same dates are a conflict if the feed says that it sold them; and it stays one.
SELECT r.conflicts FROM unnest(ARRAY['UID:1@airbnb.com|SUMMARY:Airbnb (Not available)', 'UID:1@airbnb.com|SUMMARY:Reserved',
                                     'UID:booking-' || repeat('0', 32) || '@stay', 'UID:2']) says,
     stay.import_ical(3, 'b', feed(days(12, 15, says))) r;

-- Our own UID is an echo whatever its dates are, and for good.
CALL list(4);
CALL book(4, 4, '2027-03-12', '2027-03-15');
SELECT stay.export_ical(4) AS old \gset
SELECT outcome FROM stay.alter_booking('k', booking(4), '2027-03-13', '2027-03-15');
SELECT * FROM stay.import_ical(4, 'a', convert_to(:'old', 'UTF8'));

-- A hold is not exported, so nothing is its echo, even once it is paid.
CALL list(5);
SELECT outcome FROM stay.hold('k', 5, 5, '2027-03-12', '2027-03-15');
SELECT conflicts FROM stay.import_ical(5, 'a', feed(days(12, 15)));
SELECT outcome FROM stay.confirm(booking(5), 'paid');
SELECT conflicts FROM stay.import_ical(5, 'a', feed(days(12, 15)));

-- A conflict is over with its last night.
SET ROLE stay_reader;
SELECT listing_id, source, nights FROM stay.calendar_conflicts ORDER BY 1, 2;
CALL at('2027-03-14 12:00+00');
SELECT listing_id, source FROM stay.calendar_conflicts ORDER BY 1, 2;
SELECT violations();
