-- Damage deposits when cards, providers and networks fail, and when the application holds them.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/damage.sql
CREATE FUNCTION pg_temp.secure(guest int, method text) RETURNS text
RETURN said(stay.secure_damage_deposit(method, booking(guest), method, actor_id => guest));
CREATE FUNCTION pg_temp.report(result text, ref text, reason text DEFAULT NULL) RETURNS text
RETURN said(stay.report_damage_deposit(booking(8), result, ref, reason));

CALL trip(1); CALL trip(2); CALL trip(3, 'sandbox_no_capture'); CALL trip(4); CALL trip(5); CALL trip(6); CALL trip(7);
CALL trip(8, NULL, nights => 10);
CALL tick();
SELECT pg_temp.secure(guest, 'sandbox_' || fault)
FROM (VALUES (1, 'decline'), (2, '3ds'), (4, 'no_capture'), (5, 'lapse'), (6, 'capture_failure'), (7, '3ds')) v (guest, fault);
SELECT said(stay.secure_damage_deposit('k', booking(1), 'card', actor_id => 101));
CALL until('2027-01-11 15:00');
SELECT guest, deposit(guest), card(guest) FROM generate_series(1, 8) guest;

-- Guest 1 gives another card, 2 passes the check, and 7 lets it expire.
SELECT pg_temp.secure(1, method) FROM unnest('{card,card,third}'::text[]) method;
SELECT stay.complete_sandbox_action((stay.damage_status(booking(2))).client_action ->> 'provider_ref');
CALL until('2027-01-13 12:00');
SELECT guest, deposit(guest) FROM unnest('{1,2,7}'::int[]) guest;

-- Guest 5's authorization has lapsed unseen, 6's capture is refused, and 7 never pays.
SELECT (stay.claim_damage(booking(guest), 7000)).outcome, (stay.answer_damage_claim(booking(guest), true)).outcome
FROM generate_series(5, 7) guest;
CALL tick();
SELECT guest, deposit(guest), card(guest) FROM generate_series(5, 7) guest;
SELECT pg_temp.secure(6, 'card');
CALL tick();

-- The application is asked for each step, and its reports can be repeated.
SELECT pg_temp.report(result, ref) FROM (VALUES ('captured', 'a0'), ('failed', 'a0'), ('authorized', 'a1'), ('authorized', 'a1'),
                                                ('captured', 'a1')) v (result, ref);
SELECT pg_temp.report('authorized', 'paid-8');
SELECT pg_temp.report('lost', 'a1');
CALL until('2027-01-19 12:00');
SELECT pg_temp.report(result, ref) FROM (VALUES ('authorized', 'a2'), ('released', 'a1')) v (result, ref);
SELECT (stay.claim_damage(booking(8), 2500)).outcome, (stay.answer_damage_claim(booking(8), true)).outcome;
SELECT pg_temp.report('captured', 'a2') FROM generate_series(1, 2);
SELECT name, payload ->> 'amount', payload ->> 'provider_ref' FROM stay.events
WHERE payload -> 'booking_id' = to_jsonb(booking(8)) AND name LIKE 'damage.%due' ORDER BY event_id;
SELECT posted(8);

CALL until('2027-01-28 12:00', '1 day');
SELECT guest, deposit(guest), card(guest), told(guest) FROM generate_series(1, 7) guest;
SELECT violations();

-- The refused capture turns out to have gone through too, and is owed back.
RESET ROLE;
SELECT stay.report_operation(operation_key, 'succeeded') FROM stay.operations WHERE kind = 'capture' AND reason = 'capture_refused';
SELECT deposit(6), posted(6), refunds(6);
SELECT * FROM stay.check_invariants();
