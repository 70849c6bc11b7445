-- Damage deposits across a provider's outage, and a renewal that is declined.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/damage.sql
RESET ROLE;
CREATE FUNCTION asked(guest int) RETURNS text SECURITY DEFINER
RETURN (SELECT string_agg(concat_ws(' ', to_char(created_at, 'DD'), kind, amount, state), ', ' ORDER BY created_at, kind)
        FROM stay.operations WHERE booking_id = booking(guest) AND created_at > '2027-01-11');
SET ROLE stay_app;
CALL trip(1); CALL trip(2, nights => 12); CALL trip(3, nights => 12);
CALL tick();

-- An authorization that no worker has sent for a day starts again.
CALL given('disable_sandbox()');
CALL until('2027-01-11 15:00');
CALL until('2027-01-12 15:00');
CALL given('enable_sandbox()');
CALL tick();
SELECT deposit(1), asked(1);

-- Guests 2 and 3 are declined on renewal, and the old authorization serves while it lasts.
SELECT (stay.secure_damage_deposit('k', booking(guest), 'sandbox_decline')).outcome FROM generate_series(2, 3) guest;
SELECT (stay.claim_damage(booking(1), 900)).outcome;
CALL until('2027-01-18 15:00');
SELECT (stay.claim_damage(booking(2), 900)).outcome, (stay.answer_damage_claim(booking(2), true)).outcome;
CALL until('2027-01-19 15:00');
SELECT guest, deposit(guest), card(guest) FROM generate_series(2, 3) guest;

-- An authorization that lapses before its capture is sent is made again.
CALL given('disable_sandbox()');
SELECT (stay.answer_damage_claim(booking(1), true)).outcome;
CALL until('2027-01-25 15:00');
CALL given('enable_sandbox()');
CALL tick();
SELECT deposit(1), asked(1);
SELECT violations();
