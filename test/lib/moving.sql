\set ECHO none
-- For stories of moving in, told as stay_admin.  It follows bookings.sql.
RESET ROLE;

-- The arguments of a booking that was made on 1 December, and is paid for.  Its 406.00 are
-- 320.00 for the nights, 30.00 for cleaning, a fee of 10% and VAT of 6%; the host's fee is 3%.
-- "changes" has other arguments, such as 'paid => 0; guests => 2'.
CREATE FUNCTION old(guest bigint, listing bigint, check_in date, check_out date, changes text DEFAULT NULL) RETURNS text
RETURN (SELECT format('import_booking(%s)', string_agg(argument, ', '))
        FROM (SELECT DISTINCT ON (split_part(a, ' ', 1)) a
              FROM string_to_table(concat_ws('; ', changes, format(
                       $$reference => 'B%s'; guest_id => %1$s; listing_id => %s; check_in => %L; check_out => %L$$,
                       guest, listing, check_in, check_out),
                       $$booked_at => '2026-12-01 09:00+00'; currency => 'EUR'; total => 40600; host_share => 33950$$,
                       $$paid => 40600; paid_out => 0; cleaning_fee => 3000; service_fee => 3500; taxes => '{"VAT": 2100}'$$),
                   '; ') WITH ORDINALITY s (a, n)
              ORDER BY split_part(a, ' ', 1), n) s (argument));

CREATE FUNCTION move_in(guest bigint, listing bigint, check_in date, check_out date, changes text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    r stay.booking_result;
BEGIN
    EXECUTE 'SELECT * FROM stay.' || old(guest, listing, check_in, check_out, changes) INTO r;
    RETURN concat_ws(' ', r.outcome, r.state, r.total, r.currency);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

CREATE FUNCTION report(r stay.import_result) RETURNS SETOF text
BEGIN ATOMIC
    SELECT format('%s imported, %s created, %s nights, %s rejected', r.imported, r.created, r.nights, r.rejected)
    UNION ALL SELECT format('%s line %s: %s', p.file, p.line, p.reason) FROM unnest(r.problems) p;
END;

-- Changes with any row that is written to any table.
CREATE FUNCTION contents() RETURNS text SECURITY DEFINER
RETURN (SELECT md5(string_agg(query_to_xml(format('SELECT r::text FROM %s r ORDER BY 1', oid::regclass), false, false, '')::text,
                              '' ORDER BY relname))
        FROM pg_class WHERE relnamespace = 'stay_internal'::regnamespace AND relkind = 'r' AND relname <> 'listing_guard');

SET ROLE stay_admin;
\pset format unaligned
\pset tuples_only on
\set ECHO all
