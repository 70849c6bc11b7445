-- A feed replaces the nights of its source, unless there is reason to doubt it.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/ical.sql
CALL list(1);
SELECT * FROM stay.import_ical(1, 'a', feed(days(12, 15, 'UID:1'), days(18, 19, 'UID:2')));
SELECT march(1), (stay.quote(1, '2027-03-14', '2027-03-16')).outcome;

-- New UIDs change nothing, and new dates do.
SELECT * FROM stay.import_ical(1, 'a', feed(days(12, 14, 'UID:3'), days(13, 15, 'UID:4'), days(18, 19)));
CALL tick();
SELECT * FROM stay.import_ical(1, 'a', feed(days(13, 17)));
SELECT march(1);

-- Sources and blocks are independent.
SELECT stay.import_ical(1, 'b', feed(days(16, 18))), stay.block(1, '[2027-03-10,2027-03-14)');
SELECT stay.import_ical(1, 'a', feed(days(20, 21)));
SELECT march(1);
SELECT stay.unblock(1, '[2027-03-01,2027-04-01)'), stay.unsubscribe_ical(1, 'b');
SELECT march(1);

-- A page or a part of a feed keeps the last good state, and is reported.
CALL at('2027-01-10 13:00+00');
SELECT * FROM stay.import_ical(1, 'a', '<html>');
SELECT * FROM stay.import_ical(1, 'a', substr(feed(days(10, 11), days(12, 13)), 1, 120));
SELECT march(1), source, is_subscribed, age, last_error, failures FROM stay.feeds;

-- With an impossible event, nights close and none opens.
SELECT * FROM stay.import_ical(1, 'a', feed(days(10, 11), days(15, 12)));
SELECT march(1), age, last_error, problems FROM stay.feeds;

-- An empty feed must come twice in a row.
SELECT step, r.nights_opened, r.problems
FROM (VALUES ('empty', feed()), ('whole', feed(days(10, 11), days(20, 21))), ('empty', feed()), ('page', '<html>'),
             ('empty', feed()), ('empty', feed())) s (step, body), stay.import_ical(1, 'a', body) r;
SELECT march(1);
SELECT feed_events(1);

-- One whose events are all cancelled is not empty.
SELECT stay.import_ical(1, 'a', feed(days(10, 12))), stay.import_ical(1, 'a', feed(days(10, 12, 'STATUS:CANCELLED')));

-- A hold that has expired is no conflict, and a late payment does not bring it back.
SELECT outcome FROM stay.hold('k', 1, 7, '2027-03-12', '2027-03-15');
CALL at('2027-01-10 14:00+00');
SELECT * FROM stay.import_ical(1, 'a', feed(days(14, 16)));
SELECT outcome FROM stay.confirm(booking(7), 'late');

-- Nights that are past stay as they were.
CALL at('2027-03-15 12:00+00');
SELECT * FROM stay.import_ical(1, 'a', feed(days(1, 3), days(15, 17)));
SELECT external(1);

SELECT (stay.import_ical(1, 'a', feed(days(20, 21)), actor_id => 2)).outcome, stay.unsubscribe_ical(1, 'a', actor_id => 2),
       stay.subscribe_ical(1, 'a', 'https://calendar.invalid/', actor_id => 2), external(1);
SELECT violations();

\i test/lib/error_of.sql
SELECT pg_temp.error_of(call) FROM unnest(ARRAY[
    $$import_ical(9, 'a', '')$$, $$import_ical(NULL, 'a', '')$$, $$import_ical(1, '', '')$$, $$import_ical(1, NULL, '')$$,
    $$import_ical(1, 'a', NULL)$$, $$import_ical(1, 'a', repeat(repeat('x', 1024), 65537)::bytea)$$,
    $$export_ical(9)$$, $$export_ical(1, '')$$, $$unsubscribe_ical(9, 'a')$$, $$subscribe_ical(9, 'a', 'https://calendar.invalid/')$$,
    $$subscribe_ical(1, 'a', 'ftp://calendar.invalid/secret')$$, $$subscribe_ical(1, 'a', NULL)$$,
    $$subscribe_ical(1, 'https://calendar.invalid/secret', 'a')$$]) call;
