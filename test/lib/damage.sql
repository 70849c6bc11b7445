\set ECHO none
-- For stories of damage deposits, after bookings.sql.  Each guest has a listing of the
-- same id, at 100.00 EUR a night with a deposit of 300.00, and arrives on 12 January.
RESET ROLE;
CALL given('enable_sandbox()');

-- With no method, the application collects the money.
CREATE PROCEDURE trip(guest int, method text DEFAULT 'card', nights int DEFAULT 2, currency text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM stay.create_listing(guest, 100 + guest, 0, 0, 'UTC', 'EUR', 10000), stay.set_damage_deposit(guest, 30000);
    PERFORM stay.hold('k', guest, guest, '2027-01-12', '2027-01-12'::date + nights, currency => currency);
    IF method IS NULL THEN
        PERFORM stay.confirm(booking(guest), 'paid-' || guest);
    ELSE
        PERFORM stay.pay('k', booking(guest), method);
    END IF;
END $$;

-- Lets time pass, in steps, with nothing running but tick.
CREATE PROCEDURE until(instant timestamptz, step interval DEFAULT '6 hours') LANGUAGE plpgsql AS $$
BEGIN
    CALL tick();
    WHILE stay.now() < instant LOOP
        CALL at(least(instant, stay.now() + step));
        CALL tick();
    END LOOP;
END $$;

CREATE FUNCTION said(r stay.damage_result) RETURNS text
RETURN concat_ws(' ', r.outcome, r.status, r.card_status, r.amount, r.currency, 'claim ' || r.claim, r.decline_reason);

CREATE FUNCTION deposit(guest int) RETURNS text RETURN said(stay.damage_status(booking(guest)));

-- What the sandbox has done about a guest's deposit.
CREATE FUNCTION card(guest int) RETURNS text SECURITY DEFINER
RETURN (SELECT string_agg(concat_ws(' ', to_char(t.created_at, 'DD'), t.kind, t.amount, t.reason), ', '
                          ORDER BY split_part(t.provider_ref, '_', 2)::int)
        FROM stay.sandbox_transactions t
        WHERE t.booking_id = booking(guest) AND coalesce(t.payment_ref, t.provider_ref) NOT IN (
            SELECT provider_ref FROM stay.payments WHERE outcome = 'ok'));

CREATE FUNCTION told(guest int) RETURNS text
RETURN (SELECT string_agg(substr(name, 8), ' ' ORDER BY event_id) FROM stay.events
        WHERE payload -> 'booking_id' = to_jsonb(booking(guest)) AND name LIKE 'damage.%');

CREATE FUNCTION posted(guest int) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', account, amount, currency), ', ' ORDER BY currency, account COLLATE "C")
        FROM stay.ledger_entries WHERE booking_id = booking(guest) AND memo LIKE 'damage %');
SET ROLE stay_app;
\pset format unaligned
\pset tuples_only on
\set ECHO all
