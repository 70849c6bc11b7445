-- Under every fault of the network, a guest pays what was awarded, once, and nothing stays reserved.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/damage.sql
DO $$ BEGIN FOR guest IN 1 .. 24 LOOP CALL trip(guest, nights => 1 + guest % 9); END LOOP; END $$;
CALL tick();
CALL given($$enable_sandbox(faults => '{"timeout_before": 15, "timeout_after": 15, "lost_reply": 10, "late_report": 10,
                                        "duplicate_report": 20, "lapse": 20}', seed => 7)$$);

-- On the day of check-out, two in three hosts claim, and the next day half of those guests agree.
DO $$ BEGIN
    FOR day IN 0 .. 12 LOOP
        CALL until('2027-01-12 18:00'::timestamptz + day * interval '1 day', '2 hours');
        PERFORM stay.claim_damage(booking_id, 1000 + guest_id) FROM stay.bookings WHERE check_out = stay.now()::date AND guest_id % 3 > 0;
        PERFORM stay.answer_damage_claim(booking_id, guest_id % 2 = 0) FROM stay.bookings WHERE check_out < stay.now()::date;
    END LOOP;
END $$;
CALL until('2027-02-08');
CALL given('enable_sandbox()');
CALL until('2027-02-12');

RESET ROLE;
SELECT guest_id % 3 > 0 AND guest_id % 2 = 0 AS agreed, status, count(*),
       every(taken = CASE status WHEN 'paid' THEN 1000 + guest_id ELSE 0 END) AS taken_once
FROM stay.damage_deposits d JOIN stay.bookings b USING (booking_id, guest_id),
     LATERAL (SELECT sum(net) - b.total FROM stay.sandbox_transactions t WHERE t.booking_id = b.booking_id) t (taken)
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT count(*) AS still_reserved FROM stay.sandbox_transactions a
WHERE kind = 'authorize' AND status = 'succeeded'
  AND NOT EXISTS (SELECT FROM stay.sandbox_transactions e WHERE e.payment_ref = a.provider_ref AND e.status = 'succeeded');
SELECT stay.balance('provider:sandbox', 'EUR') + sum(net) AS unaccounted FROM stay.sandbox_transactions;
SELECT count(DISTINCT fault) FROM stay.sandbox_faults;
SELECT violations();
