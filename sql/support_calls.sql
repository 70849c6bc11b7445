-- Holds that staff arrange, reversals, and the audit trail of both.
\i test/lib/setup.sql
\i test/lib/error_of.sql
\i test/lib/bookings.sql
\i test/lib/support.sql
CREATE FUNCTION pg_temp.try(listing bigint, check_in date, nights int, waive text[], guests int DEFAULT 1) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    outcome := (stay.arrange_hold('try', listing, 99, check_in, check_in + nights, 'ana', 'a trial', guests, waive => waive)).outcome;
    RAISE no_data_found;
EXCEPTION WHEN no_data_found THEN
    RETURN outcome;
END $$;

-- 500.00 for seven nights stands for their prices, the discount and the third guest.  Cleaning, fees and tax are on top.
CALL list(1, 'weekly_discount_percent => 10, cleaning_fee => 4000, max_guests => 3, guests_included => 2, extra_guest_fee => 1000');
CALL given('set_tax(1, ''VAT'', 5)');
SELECT said(h), expires_at FROM generate_series(1, 2),
       stay.arrange_hold('k', 1, 1, '2027-03-12', '2027-03-19', 'ana', 'a regular', 3, price => 50000, expires_at => '2027-01-12') h;
SELECT amounts(lines), nightly_prices FROM stay.bookings;
CALL at('2027-01-11');
SELECT state FROM stay.confirm(booking(1), 'pay-1');
SELECT march(1), books(1), history(booking(1));
SELECT said(stay.arrange_hold('k2', 1, 2, '2027-04-01', '2027-04-02', 'ana', 'a prize', price => 0, expected_total => 0));

-- Each rule gives way only when it is named.
CALL list(2, 'min_nights => 3, max_nights => 5, max_guests => 2, booking_window_days => 100, same_day_cutoff => ''00:00''');
CALL list(3, 'status => ''unlisted''');
CALL given('set_nights(2, ''[2027-03-01,2027-03-02)'', closed_to_arrival => true, closed_to_departure => true)');
\set rules '{too_short,too_long,closed_to_arrival,closed_to_departure,too_late,too_far_ahead,too_many_guests,unlisted,needs_host}'
SELECT pg_temp.try(listing, day, nights, array_remove(:'rules', rule), guests), pg_temp.try(listing, day, nights, ARRAY[rule], guests)
FROM (VALUES ('too_short', 2, date '2027-02-01', 1, 1), ('too_long', 2, '2027-02-01', 6, 1),
             ('closed_to_arrival', 2, '2027-03-01', 3, 1), ('closed_to_departure', 2, '2027-02-26', 3, 1),
             ('too_late', 2, '2027-01-11', 3, 1), ('too_far_ahead', 2, '2028-01-01', 3, 1),
             ('too_many_guests', 2, '2027-02-01', 3, 3), ('unlisted', 3, '2027-02-01', 3, 1)) t (rule, listing, day, nights, guests);

-- None opens a night that is booked, blocked or kept for cleaning, or one that is over.
CALL list(4, 'prep_nights => 1, instant_book => false');
CALL given('block(4, ''[2027-03-20,2027-03-21)'')');
SELECT outcome FROM stay.arrange_hold('k3', 4, 4, '2027-03-12', '2027-03-15', 'ana', 'the host rang', waive => '{needs_host}');
SELECT state FROM stay.confirm(booking(4), 'pay-4');
SELECT day, pg_temp.try(4, day, 1, :'rules')
FROM unnest('{2027-03-14,2027-03-15,2027-03-16,2027-03-20,2027-01-10,2027-01-09,2040-01-01}'::date[]) day;

-- A transaction is reversed once, and each names the other.
CALL given('open_account(''bank'', ''EUR'')', 'open_account(''wallet'', ''EUR'', false)');
SELECT stay.transfer('top-up', 'bank', 'wallet', 700, 'EUR') AS wrong \gset
SELECT stay.transfer('spend', 'wallet', 'bank', 100, 'EUR') AS spent \gset
SELECT pg_temp.error_of(format('reverse_transaction(''undo'', %s, ''bo'', ''a typo'')', :wrong));
SELECT outcome FROM stay.reverse_transaction('first', :spent, 'bo', 'not theirs');
SELECT key, outcome, transaction_id - :wrong FROM unnest('{undo,undo,again}'::text[]) key, stay.reverse_transaction(key, :wrong, 'bo', 'a typo');
SELECT transaction_id - :wrong, amount, reverses - :wrong, reversed_by - :wrong FROM stay.ledger_entries WHERE account = 'wallet' ORDER BY 1;

-- What stay posted for a booking follows its bill, and is not reversed alone.
SELECT outcome FROM stay.reverse_transaction('own', (SELECT min(transaction_id) FROM stay.ledger_entries), 'bo', 'why not');

-- Neither a retry nor a refusal is on record.
SELECT action, actor, reason, acted_at, login = session_user, arguments - 'transaction_id' FROM stay.audit_trail ORDER BY action_id;
SELECT name, count(*) FROM stay.events WHERE name IN ('support.acted', 'transaction.reversed') GROUP BY 1 ORDER BY 1;

SELECT pg_temp.error_of(format(call, booking(1), :wrong)) FROM unnest(ARRAY[
    $$arrange_hold('k', 1, 1, '2027-03-12', '2027-03-19', 'ana', 'a regular', 3, price => 40000)$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', NULL, 'why')$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'ana', ' ')$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'ana', repeat('x', 2001))$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'ana', 'why', price => -1)$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'ana', 'why', waive => '{unavailable}')$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'ana', 'why', waive => '{NULL}')$$,
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'ana', 'why', expires_at => 'infinity')$$,
    $$arrange_hold('e', 1, 1, '2027-05-02', '2027-05-01', 'ana', 'why')$$,
    $$arrange_hold('e', 0, 1, '2027-05-01', '2027-05-02', 'ana', 'why')$$,
    $$reinstate_booking('e', 0, 'ana', 'why')$$,
    $$reinstate_booking('e', %s, 'ana', 'why', 'nobody')$$,
    $$move_guest('e', %s, 1, 'ana', 'why')$$,
    $$move_guest('e', %s, 0, 'ana', 'why')$$,
    $$move_guest('e', %s, NULL, 'ana', 'why')$$,
    $$reverse_transaction('undo', %2$s, 'cy', 'a typo')$$,
    $$reverse_transaction('top-up', %2$s + 3, 'bo', 'why')$$,
    $$reverse_transaction('e', 0, 'bo', 'why')$$]) call;

-- The application may do none of it, and not even the owner changes the record.
SET ROLE stay_app;
SELECT pg_temp.error_of(call) FROM unnest(ARRAY[
    $$arrange_hold('e', 1, 1, '2027-05-01', '2027-05-02', 'a', 'r')$$, $$reinstate_booking('e', 1, 'a', 'r')$$,
    $$move_guest('e', 1, 1, 'a', 'r')$$, $$reverse_transaction('e', 1, 'a', 'r')$$]) call;
SELECT FROM stay.audit_trail;
RESET ROLE;
UPDATE stay_internal.support_action SET actor = 'nobody';
TRUNCATE stay_internal.support_action;
DELETE FROM stay_internal.reversal;
SELECT violations();
