-- Random calls by staff, guests and time.  After each, the ledger has taken from the guest
-- what really came and did not go back; and no move costs a guest more.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/support.sql
RESET ROLE;
SELECT setseed(0.9);
CREATE FUNCTION pick(VARIADIC choices anyarray) RETURNS anyelement LANGUAGE sql
AS 'SELECT choices[1 + floor(random() * cardinality(choices))::int]';
CREATE FUNCTION upto(most bigint) RETURNS int RETURN 1 + floor(random() * most);
CREATE SEQUENCE ref;
CREATE TABLE done (call text, outcome text);
CREATE TABLE cash (guest bigint, amount bigint);

-- What a guest's bookings cost them if they pay what is due, and get what is owed.
CREATE FUNCTION cost(guest bigint) RETURNS numeric
RETURN (SELECT sum(t.paid - t.refunded - t.refund_due) FROM stay.trips t WHERE t.guest_id = guest) + due(guest);

CREATE PROCEDURE pay(guest bigint) LANGUAGE plpgsql AS $$
DECLARE
    amount constant bigint := due(guest);
BEGIN
    IF amount > 0 THEN
        PERFORM stay.confirm(booking(guest), 'ref-' || nextval('ref'), amount);
        INSERT INTO cash VALUES (guest, amount);
    END IF;
END $$;

CREATE PROCEDURE act(guest bigint) LANGUAGE plpgsql AS $$
DECLARE
    call constant text := pick('move', 'move', 'move', 'reinstate', 'reinstate', 'reinstate', 'cancel', 'cancel', 'goodwill',
                               'alter', 'pay', 'refunds', CASE WHEN random() < 0.4 THEN 'chargeback' ELSE 'reversal' END);
    b constant stay.bookings := (SELECT s FROM stay.bookings s WHERE s.booking_id = booking(guest));
    before constant numeric := cost(guest);
    outcome text;
    x record;
BEGIN
    CASE call
    WHEN 'move' THEN
        outcome := move(guest, 1 + (b.listing_id + upto(39) - 1) % 40);
        ASSERT cost(guest) <= before, format('a move made %s of %s', cost(guest), before);
    WHEN 'reinstate' THEN outcome := reinstate(guest, pick('guest', 'host', 'platform'::text), random() < 0.5);
    WHEN 'cancel' THEN outcome := (stay.cancel(b.booking_id, pick('guest', 'host', 'platform'::text))).outcome;
    WHEN 'goodwill' THEN
        outcome := (stay.refund(gen_random_uuid()::text, b.booking_id, upto(b.total / 4), pick('host', 'platform'::text))).outcome;
    WHEN 'alter' THEN
        outcome := (stay.alter_booking(gen_random_uuid()::text, b.booking_id, b.check_in, b.check_in + upto(6))).outcome;
    WHEN 'pay' THEN CALL pay(guest);
    WHEN 'refunds' THEN CALL refund_all();
    WHEN 'chargeback' THEN
        FOR x IN SELECT p.provider_ref, upto(p.amount) AS part FROM stay.payments p JOIN stay.bookings s USING (booking_id)
                 WHERE s.guest_id = guest AND p.origin_ref IS NULL ORDER BY p.provider_ref LIMIT 1 LOOP
            outcome := (stay.record_chargeback(x.provider_ref, 'ref-' || nextval('ref'), x.part)).outcome;
            INSERT INTO cash VALUES (guest, -x.part);
        END LOOP;
    WHEN 'reversal' THEN
        FOR x IN SELECT c.* FROM stay.chargebacks c JOIN stay.bookings s USING (booking_id)
                 WHERE s.guest_id = guest AND c.status = 'standing' ORDER BY c.chargeback_ref LOOP
            outcome := (stay.reverse_chargeback(x.payment_ref, x.chargeback_ref)).outcome;
            INSERT INTO cash VALUES (guest, x.amount);
        END LOOP;
    END CASE;
    INSERT INTO done VALUES (call, split_part(outcome, ' ', 1));
    ASSERT (SELECT sum(c.amount) FROM cash c WHERE c.guest = act.guest) = -stay.balance('guest:' || guest, b.currency), call;
END $$;

CREATE PROCEDURE refund_all() LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO cash SELECT payee_id, -amount FROM stay.disbursements WHERE status = 'due' AND kind = 'refund';
    CALL send_refunds();
END $$;

DO $$ BEGIN
    PERFORM stay.configure('host_penalty_percent', 7), stay.configure('max_rate_age', '30 days'),
            stay.set_exchange_rate('EUR', 'USD', 1.0873), stay.set_exchange_rate('EUR', 'JPY', 161.37),
            stay.set_exchange_rate('USD', 'JPY', 148.41);
    FOR id IN 1 .. 40 LOOP
        PERFORM stay.create_listing(id, id, 0, 0, pick('UTC', 'Asia/Tokyo'::text), pick('EUR', 'USD', 'JPY'::text), 5000 + upto(9999),
                                    cleaning_fee => upto(3000), cancellation_policy => pick('flexible', 'moderate', 'strict'::text));
        PERFORM stay.set_tax(id, 'VAT', 7.7), stay.set_extra(id, 'Pet', upto(900), 'night'), stay.set_host(id, 'iban', true);
    END LOOP;
    FOR g IN 1 .. 20 LOOP
        IF g % 5 = 0 THEN
            -- Some are imported: in full or in part, and with or without a date for the rest.
            INSERT INTO cash VALUES (g, pick(50000, 50000, 20000));
            PERFORM stay.import_booking(
                'old-' || g, g, g, '2027-01-14', '2027-01-19', '2026-12-01', l.currency, 50000, 41000, c.amount, upto(41000),
                service_fee => 4000, taxes => '{"VAT": 3000}', balance_due_at => CASE WHEN g % 2 = 0 THEN stay.now() + '1 day' END)
            FROM stay.listings l JOIN cash c ON c.guest = l.listing_id WHERE l.listing_id = g;
            CONTINUE;
        END IF;
        PERFORM stay.define_coupon(g::text, upto(100), upto(20000), 'EUR', pick('host', 'platform'::text), g, max_uses => 1);
        PERFORM stay.hold('k', g, g, '2027-01-14', '2027-01-19', currency => pick('EUR', 'USD', 'JPY'::text),
                          coupon => CASE WHEN g % 2 = 0 THEN g::text END, extras => '{Pet}');
        PERFORM stay.set_deposit(booking(g), 33, '2027-01-12') WHERE g % 3 = 0;
        CALL pay(g);
    END LOOP;
    FOR round IN 1 .. 10 LOOP
        FOR i IN 1 .. 60 LOOP
            CALL act(upto(20));
        END LOOP;
        ASSERT NOT EXISTS (SELECT FROM stay.check_invariants()), (SELECT string_agg(v::text, E'\n') FROM stay.check_invariants() v);
        CALL refund_all();
        CALL at(stay.now() + interval '17 hours');
        CALL tick();
    END LOOP;
END $$;

SELECT call, count(*) >= 30 FROM done WHERE outcome = 'ok' AND call IN ('move', 'reinstate') GROUP BY 1 ORDER BY 1;
-- No real payment is refunded beyond its amount, from however many bookings.
SELECT count(*) FROM stay.payments p
WHERE p.amount < (SELECT sum(d.amount) FROM stay.disbursements d
                  WHERE d.payment_ref = p.provider_ref AND d.status <> 'replaced' AND d.reason <> 'moved');
SELECT violations();
