-- Timed events, in the zone of the listing.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/ical.sql
\pset format unaligned
\pset tuples_only

-- 02:00 in UTC is the evening before in New York.  A floating time is the listing's.
SELECT closes(feed('DTSTART:20270213T020000Z|DTEND:20270215T160000Z'), '02-12..02-14', 'America/New_York');
SELECT closes(feed('DTSTART:20270213T020000|DTEND:20270215T160000'), '02-13..02-14', 'America/New_York');

-- 08:00 in Tokyo is 23:00 in Lisbon, by any name; and 10:00 is 01:00.
SELECT closes(feed(format('DTSTART;%1$s:20270213T080000|DTEND;%1$s:20270215T100000', zone)), '02-12..02-14')
FROM unnest(ARRAY['TZID=Asia/Tokyo', 'TZID=Tokyo Standard Time', 'TZID="Tokyo Standard Time"', 'TZID=Etc/GMT-9',
                  'TZID=/mozilla.org/20050126_1/Asia/Tokyo', 'TZID="GMT+09:00"', 'TZID=UTC+9',
                  'VALUE=DATE-TIME;TZID=Asia/Tokyo', 'TZID=Asia/Tokyo;VALUE=DATE-TIME']) zone;

-- A Windows name keeps its DST: 19:30 in New York is 00:30 in UTC in winter, and 23:30 in summer.
SELECT closes(feed('DTSTART;TZID=Eastern Standard Time:20270306T193000|DURATION:PT12H|RRULE:FREQ=WEEKLY;COUNT=3'), '03-20', 'UTC');
SELECT closes(feed('DTSTART;TZID=PST8PDT:20270312T220000|DURATION:P1D'), '03-13');

-- An unknown zone is the listing's, and is reported.
SELECT closes(feed(format('DTSTART;TZID=%1$s:20270213T080000|DTEND;TZID=%1$s:20270215T100000', zone)), '02-13..02-14')
FROM unnest(ARRAY['Atlantis', 'ABC-9', 'Etc/GMT+99', 'Etc/GMTab1', 'Asia/', repeat('x', 1000)]) zone;

-- A feed's own zone, here +9 and from 1 July to the last Sunday of August (the 29th) +6.
-- It may come last, and it wins over the zone database.
SELECT closes(feed(format('DTSTART;TZID="%s":20270624T080000|DURATION:PT3H|RRULE:FREQ=WEEKLY;COUNT=11', zone),
                   'BEGIN:VTIMEZONE|TZID:' || replace(zone, ',', '\,') ||
                   '|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0600|TZOFFSETTO:+0900' ||
                   '|RRULE:FREQ=YEARLY;BYMONTH=8;BYDAY=-1SU|END:STANDARD' ||
                   '|BEGIN:DAYLIGHT|DTSTART:20200701T030000|TZOFFSETFROM:+0900|TZOFFSETTO:+0600' ||
                   '|RDATE:20260701T030000,20270701T030000|END:DAYLIGHT|END:VTIMEZONE'), '06-23 09-01', 'UTC')
FROM unnest(ARRAY['(UTC+09:00) Here, there', 'Europe/Paris']) zone;

-- A rule that has ended: the zone stays at +9.
SELECT closes(feed('DTSTART;TZID=Old:20270715T080000|DURATION:PT3H',
                   'BEGIN:VTIMEZONE|TZID:Old|BEGIN:STANDARD|DTSTART:19901001T030000|TZOFFSETFROM:+0600|TZOFFSETTO:+0900' ||
                   '|RRULE:FREQ=YEARLY;UNTIL=20050930T210000Z|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:19900401T030000' ||
                   '|TZOFFSETFROM:+0900|TZOFFSETTO:+0600|RRULE:FREQ=YEARLY;UNTIL=20050331T180000Z|END:DAYLIGHT|END:VTIMEZONE'),
              '07-14', 'UTC');

-- A definition that cannot be used gives way to the name.
SELECT closes(feed('DTSTART;TZID=Asia/Tokyo:20270213T080000|DURATION:PT3H',
                   'BEGIN:VTIMEZONE|TZID:Asia/Tokyo|BEGIN:STANDARD|DTSTART:00010101T000000|TZOFFSETFROM:+0000' ||
                   '|TZOFFSETTO:+0000|RRULE:FREQ=SECONDLY|END:STANDARD|END:VTIMEZONE'), '02-12');

-- In Lisbon 28 March has 23 hours, and 31 October 25.  A day of DURATION is a day on the calendar.
SELECT closes(feed('DTSTART:20270328T000000Z|DTEND:20270328T230000Z'), '03-28');
SELECT closes(feed('DTSTART:20271031T000000|DURATION:P1D'), '10-31');
SELECT closes(feed('DTSTART:20271031T000000|DURATION:PT24H'), 'none');
SELECT closes(feed('DTSTART:20271023T000000|DTEND:20271025T000000|RRULE:FREQ=WEEKLY;COUNT=2'), '10-23..10-24 10-30..10-31');

-- A start and an end in different zones, across the date line.
SELECT closes(feed('DTSTART;TZID=Asia/Tokyo:20270213T080000|DTEND;TZID=Pacific/Honolulu:20270212T150000'), '02-12');

-- The server keeps each zone that it loads for good, so a feed cannot make up any.
RESET ROLE;
SELECT total_bytes AS before FROM pg_backend_memory_contexts WHERE name = 'Timezones' \gset
SELECT (stay.import_ical(101, 'site', feed(VARIADIC array_agg(
    format('DTSTART;TZID=Etc/GMT%s%s1:20270312T220000', chr(65 + i / 26), chr(65 + i % 26)))))).outcome FROM generate_series(0, 675) i;
SELECT total_bytes - :before FROM pg_backend_memory_contexts WHERE name = 'Timezones';
