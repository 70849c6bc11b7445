SELECT stay.create_listing(1, 1, 0, 0, 'Europe/Lisbon', 'EUR', 10000);
SELECT stay.confirm(booking_id, 'paid') FROM stay.hold('k', 1, 1, current_date + 30, current_date + 33);

-- Events as Airbnb writes them, of two nights in every three for 3,000 days, in no order.
CREATE FUNCTION feed(events int) RETURNS bytea
RETURN convert_to(E'BEGIN:VCALENDAR\r\nVERSION:2.0\r\n' || (
    SELECT string_agg(format(E'BEGIN:VEVENT\r\nDTEND;VALUE=DATE:%s\r\nDTSTART;VALUE=DATE:%s\r\nUID:%s@example.com\r\n'
                             'DESCRIPTION:%s\r\n %4$s\r\nSUMMARY:Reserved\r\nEND:VEVENT\r\n',
                             to_char(first + 2, 'YYYYMMDD'), to_char(first, 'YYYYMMDD'), md5(i::text), repeat('x', 60)), '')
    FROM generate_series(1, events) i, LATERAL (SELECT current_date + 2 + i * 7 % 1000 * 3) d (first)
) || E'END:VCALENDAR\r\n', 'UTF8');

CREATE TABLE feeds (events int, body bytea);
ALTER TABLE feeds ALTER body SET STORAGE EXTERNAL;
INSERT INTO feeds SELECT n, feed(n) FROM unnest('{10000,100000}'::int[]) n;

-- The least that could work: the text after two words, and a union.  It checks and stores nothing.
CREATE FUNCTION bare_nights(body bytea) RETURNS int
RETURN (SELECT stay.nightset_count(range_agg(daterange(left(split_part(e, 'DTSTART;VALUE=DATE:', 2), 8)::date,
                                                       left(split_part(e, 'DTEND;VALUE=DATE:', 2), 8)::date))::stay.nightset)
        FROM string_to_table(convert_from(body, 'UTF8'), 'BEGIN:VEVENT') e WHERE e LIKE '%END:VEVENT%');

-- Good feeds, with rules and zones, take turns with each kind of failure.
CREATE PROCEDURE import_many(count int) LANGUAGE plpgsql AS $$
DECLARE
    timed constant text := E'BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;TZID=%s:20200101T160000\nDURATION:P1D\nRRULE:%s\nEND:VEVENT\nEND:VCALENDAR';
    bodies constant bytea[] := ARRAY[
        feed(5), format(timed, 'Tokyo Standard Time', 'FREQ=YEARLY')::bytea, '<html>', substr(feed(5), 1, 700),
        format(timed, 'Nowhere', 'RSCALE=HEBREW;FREQ=YEARLY;BYDAY=XX')::bytea];
BEGIN
    SET synchronous_commit = off;
    FOR i IN 1..count LOOP
        BEGIN
            PERFORM stay.import_ical(1, 'many', bodies[1 + i % 5]);
            ASSERT i % 7 > 0;
        EXCEPTION WHEN assert_failure THEN
            NULL;
        END;
        COMMIT;
    END LOOP;
END $$;

-- The backend's own memory in kB, libical's included.
CREATE FUNCTION private_memory() RETURNS int
RETURN substring(pg_read_file('/proc/self/status'), 'RssAnon:\s*(\d+)')::int;
