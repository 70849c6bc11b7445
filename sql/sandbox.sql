-- The sandbox's test methods, each of which forces one fault.
\i test/lib/setup.sql
\i test/lib/paying.sql
CREATE FUNCTION books(guest int) RETURNS text SECURITY DEFINER
RETURN (SELECT string_agg(concat_ws(' ', kind, reason, nullif(net, 0)), ', ' ORDER BY split_part(provider_ref, '_', 2)::int)
        FROM stay.sandbox_transactions WHERE booking_id IS NOT DISTINCT FROM booking(guest));

-- Lets time pass, in steps, with nothing running but tick.
CREATE PROCEDURE pass(span interval DEFAULT '0', steps int DEFAULT 1) LANGUAGE plpgsql AS $$
BEGIN
    CALL tick();
    FOR i IN 1 .. steps LOOP
        PERFORM wait(span / steps);
        CALL tick();
    END LOOP;
END $$;

SET ROLE stay_admin;
SELECT stay.enable_sandbox();
SET ROLE stay_app;

SELECT pay(1), pay(2, 'sandbox_decline'), pay(3, 'sandbox_no_capture'), pay(4, 'sandbox_lapse'),
       pay(5, 'sandbox_capture_failure');
CALL pass();
SELECT guest, status(guest), books(guest) FROM generate_series(1, 5) guest;

-- 3-D Secure: guest 6 passes, 7 fails, and 8 cancels first.
SELECT pay(guest, 'sandbox_3ds') FROM generate_series(6, 8) guest;
CALL pass();
SELECT status(6);
CREATE TEMP VIEW action AS
SELECT guest, (stay.payment_status(booking(guest))).client_action ->> 'provider_ref' AS ref FROM generate_series(6, 8) guest;
SELECT ref FROM action WHERE guest = 8 \gset
SELECT (stay.cancel(booking(8))).state;
SELECT stay.complete_sandbox_action(ref, guest = 6) FROM action WHERE guest < 8;
CALL pass('1 minute');
SELECT stay.complete_sandbox_action(:'ref');
SELECT guest, status(guest), books(guest) FROM generate_series(6, 8) guest;

-- A network's faults delay a payment, and it is taken once.  Only two of them reach the provider.
SELECT pay(8 + n::int, 'sandbox_' || fault)
FROM unnest('{outage, timeout_before, timeout_after, lost_reply}'::text[]) WITH ORDINALITY f (fault, n);
CALL pass();
SELECT guest, status(guest), books(guest) FROM generate_series(9, 12) guest;
SELECT pay(13, 'sandbox_late_report'), pay(14, 'sandbox_duplicate_report');
CALL pass('5 minutes', 5);
SELECT guest, status(guest), books(guest) FROM generate_series(9, 14) guest;

-- Refunds that fail, at once and after succeeding, are made again.
SELECT pay(15, 'sandbox_refund_failure'), pay(16, 'sandbox_refund_return');
CALL pass();
SELECT (stay.cancel(booking(15))).refund, (stay.cancel(booking(16))).refund;
CALL pass('4 days', 4);
SELECT guest, books(guest), events(guest) FROM generate_series(15, 16) guest;

-- A request is captured when it is accepted, and voided when it is declined or lapses.
SELECT pay(guest, listing => 2) FROM generate_series(17, 19) guest;
CALL pass();
SELECT (stay.respond(booking(17), true)).outcome, (stay.respond(booking(18), false)).outcome;
CALL pass('1 day');
SELECT guest, status(guest), books(guest) FROM generate_series(17, 19) guest;

-- Payouts likewise: 97.00 for each of ten stays, and for one.
SELECT stay.set_host(10, 'sandbox_payout_failure', true, 'sandbox'), stay.set_host(20, 'sandbox_payout_return', true, 'sandbox');
SELECT wait('1 year');
CALL pass('4 days', 4);
SELECT books(NULL);

-- What is left is the platform's: 13.00 for each of the eleven.
SET ROLE stay_admin;
SELECT sum(net), held_by('sandbox'), violations() FROM stay.sandbox_transactions;
SELECT DISTINCT state FROM stay.operations ORDER BY 1;
