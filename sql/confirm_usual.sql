-- confirm takes the usual payment in C, which must write just what the general way does.
\i test/lib/setup.sql
SELECT stay.set_exchange_rate('EUR', 'JPY', 161.37);
SELECT count(stay.create_listing(id, 10, 0, 0, 'America/New_York', 'EUR', price, cleaning_fee => cleaning,
                                 guest_fee_percent => guest_fee, host_fee_percent => host_fee, prep_nights => id % 2))
FROM (VALUES (1, 10000, 0, 10, 3), (2, 9999, 3333, 12.5, 2.75), (3, 10000, 0, 0, 0), (4, 10000, 0, 10, 100))
     l (id, price, cleaning, guest_fee, host_fee);
SELECT stay.set_tax(2, 'vat', 6), stay.set_tax(2, 'city', per_guest_night => 200);

-- The night after check-in has a change of clocks.
CREATE TABLE held AS
SELECT listing, pays_in, h.booking_id
FROM generate_series(1, 4) listing, (VALUES ('EUR', 0), ('JPY', 238)) c (pays_in, later),
     stay.hold(listing || pays_in, listing, listing, date '2027-03-13' + later, date '2027-03-16' + later, 2, currency => pays_in) h;

-- Every row of every table after a call, which is then undone.  Numbers from sequences are left out.
CREATE FUNCTION pg_temp.rows_after(call text, id bigint) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    found_rows text[];
    more text[];
    relation regclass;
BEGIN
    BEGIN
        EXECUTE format('SELECT ARRAY[%s($1, ''ref'', NULL, NULL)::text]', call) INTO found_rows USING id;
        FOR relation IN SELECT oid FROM pg_class WHERE relnamespace = 'stay_internal'::regnamespace AND relkind = 'r'
                        UNION ALL SELECT 'stay.ledger_entries'::regclass
        LOOP
            EXECUTE format('SELECT array_agg(%L || (to_jsonb(t) - $1)::text) FROM %s t', relation, relation) INTO more
            USING '{turn,earning_id,event_id,transaction_id,account_id}'::text[];
            found_rows := found_rows || more;
        END LOOP;
        RAISE no_data_found;
    EXCEPTION WHEN no_data_found THEN
        RETURN ARRAY(SELECT unnest(found_rows) ORDER BY 1);
    END;
END $$;

SELECT listing, pays_in, usual = general AS same,
       (SELECT count(*) FROM unnest(usual) r WHERE r LIKE 'stay.ledger_entries%') AS entries
FROM held, pg_temp.rows_after('stay.confirm', booking_id) usual, pg_temp.rows_after('stay_internal.confirm_any', booking_id) general
ORDER BY 1, 2;

-- And the first of those was indeed the short way.
SET track_functions = 'pl';
BEGIN;
SELECT count(stay.confirm(booking_id, 'pay' || booking_id)) FROM held;
SELECT outcome FROM stay.confirm(1025, 'again');
SELECT calls FROM pg_stat_xact_user_functions WHERE funcname = 'confirm_any';
COMMIT;
