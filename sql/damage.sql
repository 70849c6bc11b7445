-- A damage deposit is authorized before arrival, and then claimed or released.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/damage.sql
CALL given($$set_exchange_rate('EUR', 'JPY', 160.5)$$);

-- A booking keeps the amount that applied when it was held, even in the same instant.
CALL list(20);
SELECT stay.quote_damage_deposit(20), (stay.hold('k', 20, 20, '2027-06-01', '2027-06-02')).outcome;
SELECT stay.set_damage_deposit(20, 5000, actor_id => 9), stay.set_damage_deposit(20, 5000, actor_id => 20);
SELECT stay.quote_damage_deposit(20), stay.quote_damage_deposit(20, 'JPY');
SELECT (stay.hold('k', 20, 21, '2027-06-02', '2027-06-03')).outcome;
SELECT stay.set_damage_deposit(20, 0);
SELECT stay.quote_damage_deposit(20), (stay.hold('k', 20, 22, '2027-06-03', '2027-06-04')).outcome;
SELECT guest, (stay.confirm(booking(guest), 'paid-' || guest)).outcome, deposit(guest) FROM generate_series(20, 22) guest;
SELECT guest_id, amount, authorize_at, release_at FROM stay.damage_deposits;
SELECT stay.set_damage_deposit(20, -1);
SELECT stay.claim_damage(booking(21), 0);
SELECT said(stay.claim_damage(booking(20), 1));

CALL trip(1); CALL trip(2); CALL trip(3, currency => 'JPY'); CALL trip(4); CALL trip(5); CALL trip(6);
CALL trip(7, nights => 14); CALL trip(8, nights => 5); CALL trip(9);
CALL until('2027-01-11 14:59');
SELECT deposit(1), card(1);
SELECT count(*) AS entries FROM stay.ledger_entries \gset
CALL until('2027-01-11 15:00');
SELECT deposit(1), card(1), deposit(3), (SELECT count(*) = :entries FROM stay.ledger_entries) AS nothing_posted;
SELECT said(stay.claim_damage(booking(2), 100));

-- Guest 5 cancels, 6 comes a week later, and 8 cancels after the first night has begun.
SELECT (stay.cancel(booking(5))).state, (change(6, '2027-01-19', '2027-01-21')).status;
CALL until('2027-01-13 12:00');
SELECT (stay.cancel(booking(8))).state;
SELECT guest, deposit(guest), (stay.damage_status(booking(guest))).release_at FROM unnest('{5,6,8}'::int[]) guest;
CALL until('2027-01-15 12:00');

-- Only the host claims, once and within the amount, and that takes nothing.
SELECT said(stay.claim_damage(booking(2), 12000, actor_id => 2)), said(stay.claim_damage(booking(2), 30001));
SELECT said(stay.claim_damage(booking(2), amount, actor_id => 102)) FROM unnest('{12000,12000,13000}'::int[]) amount;
SELECT said(stay.answer_damage_claim(booking(2), true, actor_id => 102));
SELECT stay.decide_damage_claim(booking(2), 12000);
CALL tick();
SELECT card(2);

-- The guest agrees, twice, and it is too late to release it.
SELECT said(stay.answer_damage_claim(booking(2), accept, actor_id => 2)) FROM unnest('{t,t,f}'::boolean[]) accept;
SELECT said(stay.release_damage_deposit(booking(2)));

-- Guest 3 contests 200.00, and staff award 50.01, which is 8026.6 yen.  Nobody answers host 4, and host 9 withdraws.
SELECT guest, (stay.claim_damage(booking(guest), 20000)).claim FROM unnest('{3,4,9}'::int[]) guest;
SELECT said(stay.answer_damage_claim(booking(3), false));
SELECT said(stay.release_damage_deposit(booking(9), actor)) FROM unnest('{9,109,109}'::int[]) actor;
SELECT said(stay.answer_damage_claim(booking(9), true));
SET ROLE stay_admin;
SELECT said(stay.decide_damage_claim(booking(3), amount)) FROM unnest('{20001,5001,5001,0}'::int[]) amount;
SET ROLE stay_app;
CALL tick();
SELECT guest, posted(guest), (SELECT concat_ws(' ', total, paid, refunded) FROM stay.trips WHERE guest_id = guest)
FROM generate_series(2, 3) guest;
SELECT kind, amount FROM stay.host_statements WHERE host_id = 102 ORDER BY line;
SELECT event, amount FROM stay.booking_history WHERE booking_id = booking(3) ORDER BY step DESC LIMIT 1;

-- A claim is late from the instant of the release, though no worker has come by.
CALL at('2027-01-17 15:00');
SELECT deposit(1);
SELECT said(stay.claim_damage(booking(1), 100));

-- A long stay's deposit is renewed a day before it lapses, and the last authorization is captured.
CALL until('2027-01-27 12:00', '3 hours');
SELECT (stay.claim_damage(booking(7), 30000)).outcome;
SELECT (stay.answer_damage_claim(booking(7), true)).outcome;
CALL until('2027-01-30 12:00');
SELECT guest, deposit(guest), card(guest), told(guest) FROM generate_series(1, 9) guest;

-- The provider's report matches the captures.
RESET ROLE;
SELECT count(*) FROM stay.import_settlement('sandbox', (
    SELECT convert_to(E'day,ref,sum,currency\n' || string_agg(concat_ws(',', created_at::date, payment_ref, net, currency), E'\n'), 'UTF8')
    FROM stay.sandbox_transactions WHERE kind = 'capture' AND net > 0), expect => '{}', mapping =>
    '{"columns": {"date": "day", "reference": "ref", "gross": "sum", "currency": "currency"}, "minor_units": true}');
SELECT class, count(*) FROM stay.settlement_lines WHERE kind = 'payment' GROUP BY 1;
SELECT violations();

\i test/lib/findings.sql
SELECT regexp_replace(findings(damage), 'booking \d+', 'booking') FROM unnest(ARRAY[
    'UPDATE operation SET amount = 12001 WHERE amount = 12000',
    $$UPDATE damage_deposit SET status = 'awarded' WHERE awarded = 12000$$,
    'UPDATE damage_deposit SET awarded = 5000 WHERE awarded = 5001',
    $$DELETE FROM operation WHERE kind = 'void' AND booking_id = booking(1)$$]) damage;
