-- A crowd of guests and hosts for sandbox_load.pl.  Each function is one call by one of them.
CREATE SCHEMA crowd;
CREATE SEQUENCE crowd.minutes MINVALUE 0;
CREATE TABLE crowd.goodwill (key text PRIMARY KEY, booking_id bigint, amount bigint);
CREATE TABLE crowd.deposit (booking_id bigint);

-- Moves on the clock that all share, and this session's to it.
CREATE FUNCTION crowd.wait(minutes int) RETURNS text
RETURN set_config('stay.clock', (timestamptz '2027-01-10 12:00+00' + interval '1 minute' *
                                 (SELECT max(nextval('crowd.minutes')) FROM generate_series(1, minutes)))::text, false);

-- One of the latest bookings in these states, so that clients meet on them.
CREATE FUNCTION crowd.pick(n int, VARIADIC states text[]) RETURNS SETOF stay.bookings LANGUAGE sql STABLE AS $$
    SELECT * FROM (SELECT * FROM stay.bookings WHERE state = ANY (states) ORDER BY booking_id DESC LIMIT 30) b
    ORDER BY hashint8(booking_id + n) LIMIT 1
$$;

CREATE FUNCTION crowd.hold(n int) RETURNS bigint LANGUAGE sql AS $$
    SELECT coalesce(booking_id, 0)
    FROM (SELECT stay.now()::date + 1 + n / 7 % 9) d (check_in),
         stay.hold(n || ' ' || check_in, 1 + n % 120, n / 11 % 150, check_in, check_in + 1 + n / 13 % 2,
                   currency => ('{EUR,USD,JPY,KWD}'::text[])[1 + n / 17 % 4])
$$;

CREATE FUNCTION crowd.ask_for_deposit(booking bigint, n int) RETURNS void LANGUAGE sql AS $$
    INSERT INTO crowd.deposit
    SELECT booking FROM stay.bookings b, stay.set_deposit(b.booking_id, 30 + n % 3 * 10, stay.now() + '12 hours') d
    WHERE b.booking_id = booking AND n % 4 = 0 AND d.outcome = 'ok'
$$;

CREATE FUNCTION crowd.pay(booking bigint, try int) RETURNS text
RETURN CASE WHEN booking > 0 THEN (stay.pay(booking || '/' || try, booking, 'card ' || try)).outcome END;

CREATE FUNCTION crowd.act(n int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    dice constant int := n % 100;
BEGIN
    n := n / 100;
    IF dice < 20 THEN
        -- The same key again, or another card.
        PERFORM crowd.pay(booking_id, n % 3) FROM crowd.pick(n, 'hold');
    ELSIF dice < 25 THEN
        PERFORM crowd.pay(booking_id, n % 5) FROM crowd.pick(n, 'confirmed', 'pending_host', 'expired');
    ELSIF dice < 45 THEN
        PERFORM stay.complete_sandbox_action(t.provider_ref, n % 5 > 0)
        FROM (SELECT * FROM stay.sandbox_transactions WHERE status = 'requires_action'
              ORDER BY hashtext(provider_ref || n) LIMIT 1) t;
    ELSIF dice < 60 THEN
        PERFORM stay.respond(booking_id, n % 4 > 0) FROM crowd.pick(n, 'pending_host');
    ELSIF dice < 65 THEN
        PERFORM stay.respond(a.booking_id, n % 4 > 0, alteration_id => a.alteration_id)
        FROM (SELECT * FROM stay.alterations WHERE status = 'awaiting_host' LIMIT 1) a;
    ELSIF dice < 78 THEN
        PERFORM stay.alter_booking(gen_random_uuid()::text, booking_id, check_in, check_in + 1 + n % 3)
        FROM crowd.pick(n, 'confirmed') WHERE check_out <> check_in + 1 + n % 3;
    ELSIF dice < 86 THEN
        INSERT INTO crowd.goodwill
        SELECT key, r.booking_id, r.refund
        FROM crowd.pick(n, 'confirmed') b, concat(b.booking_id, '/', n % 2) key,
             stay.refund(key, b.booking_id, 101 + n % 2, ('{host,platform}'::text[])[1 + n % 2]) r
        WHERE r.outcome = 'ok' ON CONFLICT DO NOTHING;
    ELSIF dice < 92 THEN
        PERFORM stay.cancel(booking_id, ('{guest,guest,host}'::text[])[1 + n % 3]) FROM crowd.pick(n, 'confirmed');
    ELSIF dice < 98 THEN
        PERFORM stay.cancel(booking_id) FROM crowd.pick(n, 'hold', 'pending_host');
    ELSE
        PERFORM stay.set_host(n % 20, 'iban ' || n, true, ('{main,spare}'::text[])[1 + n % 2]);
    END IF;
END $$;

SELECT crowd.wait(1);
SELECT stay.configure('max_rate_age', '1000 days'), stay.configure('hold_ttl', '3 hours'),
       stay.configure('check_interval', '12 hours');
SELECT stay.set_exchange_rate('EUR', c, r) FROM (VALUES ('USD', 1.0873), ('JPY', 161.37), ('KWD', 0.3341)) v (c, r);
SELECT stay.create_listing(
    i, i % 20, 0, 0, ('{Europe/Lisbon,Asia/Tokyo}'::text[])[1 + i % 2], ('{EUR,EUR,JPY}'::text[])[1 + i % 3],
    9000 + 37 * i, cleaning_fee => 1001 * (i % 3), instant_book => i % 4 > 0,
    cancellation_policy => ('{flexible,moderate,strict}'::text[])[1 + i / 3 % 3])
FROM generate_series(1, 120) i;
SELECT stay.set_tax(i, 'vat', 6) FROM generate_series(1, 120, 5) i;
SELECT stay.enable_sandbox('main'), stay.enable_sandbox('spare'), stay.define_provider('main', fallback => 'spare');

-- So many faults would keep the providers' limits at 1, which a clock that leaps would starve.
SELECT stay.define_downstream(provider, initial_limit => 1000, aimd_window => '1 day') FROM stay.providers;
SELECT stay.set_host(i, 'iban', true, ('{main,spare}'::text[])[1 + i % 2], i % 3 * 5) FROM generate_series(0, 19) i;
