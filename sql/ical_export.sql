-- A calendar as a feed.  test/t/ical_export.pl gives it to another parser.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/ical.sql
RESET ROLE;
CREATE FUNCTION exported(for_source text DEFAULT NULL, OUT first text, OUT until text, OUT summary text, OUT status text,
                         OUT sequence int, OUT stamp text, OUT uid text) RETURNS SETOF record
BEGIN ATOMIC
    SELECT substring(e, 'DTSTART;VALUE=DATE:(\d+)'), substring(e, 'DTEND;VALUE=DATE:(\d+)'), substring(e, 'SUMMARY:([^\r]*)'),
           substring(e, 'STATUS:(\w+)'), substring(e, 'SEQUENCE:(\d+)')::int, substring(e, 'DTSTAMP:(\w+)'), substring(e, 'UID:(\S+)')
    FROM string_to_table(stay.export_ical(1, for_source), 'BEGIN:VEVENT') e WHERE e LIKE '%END:VEVENT%';
END;
SET ROLE stay_app;
\pset format unaligned

CALL list(1, 'instant_book => false, prep_nights => 1');
SELECT stay.update_listing(1, title => E'Sea; sun, and \\ "sand"\n' || repeat('0123456789', 5));
SELECT replace(stay.export_ical(1), E'\r\n', E'$\n') AS empty;

-- A hold is left out, and a request is tentative.
SELECT outcome FROM stay.hold('k', 1, 7, '2027-03-12', '2027-03-15');
SELECT count(*) FROM exported();
SELECT state FROM stay.confirm(booking(7), 'paid');
SELECT stay.block(1, '[2027-01-01,2027-01-10)'), stay.block(1, '[2027-04-01,2027-04-03)'),
       stay.import_ical(1, 'a', feed(days(20, 23))), stay.import_ical(1, 'b', feed(days(22, 25)));
SELECT first, until, summary, status, sequence FROM exported();
SELECT array_agg(uid ORDER BY uid) AS uids, count(DISTINCT uid) AS events FROM exported() \gset
\echo :events

-- A source does not get its own nights, but gets those that another has too.
SELECT first, until FROM exported('a') WHERE first LIKE '2027032%';

-- Each change raises the booking's SEQUENCE, and keeps its UID.
CALL at('2027-01-10 13:00+00');
SELECT state FROM stay.respond(booking(7), true);
SELECT first, until, status, sequence, stamp FROM exported() WHERE summary = 'Reserved';
SELECT array_agg(uid ORDER BY uid) = :'uids' AS same_uids FROM exported();
CALL at('2027-01-10 14:00+00');
SELECT stay.export_ical(1) AS before \gset
SELECT status FROM stay.alter_booking('longer', booking(7), '2027-03-12', '2027-03-16');
SELECT stay.export_ical(1) = :'before' AS same_while_pending;
SELECT outcome FROM stay.withdraw_alteration(booking(7));
SELECT status FROM stay.alter_booking('shorter', booking(7), '2027-03-12', '2027-03-14');
SELECT first, until, sequence, stamp, uid = ANY (:'uids') AS same_uid FROM exported() WHERE summary = 'Reserved';

-- It depends on no setting, and writes nothing.
SELECT stay.export_ical(1) AS before \gset
BEGIN READ ONLY;
SET LOCAL ROLE stay_reader;
SET LOCAL timezone = 'Asia/Tokyo';
SET LOCAL datestyle = 'German';
SELECT stay.export_ical(1) = :'before' AS same;
COMMIT;

SELECT outcome FROM stay.cancel(booking(7));
SELECT first, until FROM exported();
