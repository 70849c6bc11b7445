\set ECHO none
-- For stories of paying, told as stay_app.  A booking is known by its guest, and
-- is one night for 110.00 EUR.  Listing 1 is booked instantly, and 2 by request.
DO $$ BEGIN
    PERFORM stay.create_listing(1, 10, 0, 0, 'UTC', 'EUR', 10000),
            stay.create_listing(2, 20, 0, 0, 'UTC', 'EUR', 10000, instant_book => false);
END $$;

CREATE FUNCTION booking(guest int) RETURNS bigint SECURITY DEFINER
RETURN (SELECT booking_id FROM stay.bookings WHERE guest_id = guest);

-- Holds a night, unless the guest has one, and pays for it.  The method is also the key.
CREATE FUNCTION pay(guest int, method text DEFAULT 'card', listing int DEFAULT 1) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(' ', p.outcome, p.status, p.decline_reason)
    FROM stay.hold('k', listing, guest, '2027-06-01'::date + guest, '2027-06-02'::date + guest) h,
         stay.pay(method, h.booking_id, method) p
$$;

CREATE FUNCTION status(guest int) RETURNS text
RETURN (SELECT concat_ws(' ', b.state, 'until ' || to_char(b.expires_at, 'DD HH24:MI'), '/', p.status, p.decline_reason,
                         p.client_action)
        FROM stay.bookings b, stay.payment_status(b.booking_id) p WHERE b.guest_id = guest);

CREATE FUNCTION wait(span interval) RETURNS text SECURITY DEFINER
RETURN to_char(set_config('stay.clock', (stay.now() + span)::text, false)::timestamptz, '(DD HH24:MI)');

CREATE PROCEDURE tick() LANGUAGE plpgsql SET role = stay_worker AS $$
BEGIN
    WHILE stay.tick() > 0 LOOP END LOOP;
END $$;

-- A worker's claim, which is kept in "claimed", and its answer unless that is NULL.
CREATE TABLE claimed (LIKE stay.claimed_operation, number int GENERATED ALWAYS AS IDENTITY);
GRANT ALL ON claimed TO PUBLIC;
CREATE FUNCTION work(result text, ref text DEFAULT NULL, reason text DEFAULT NULL, action jsonb DEFAULT NULL,
                     captured boolean DEFAULT false, at text DEFAULT 'acme')
RETURNS text LANGUAGE plpgsql SET role = stay_worker AS $$
DECLARE
    op stay.claimed_operation;
BEGIN
    SELECT * INTO op FROM stay.claim_operations('w', at);
    IF NOT FOUND THEN
        RETURN 'nothing to do';
    END IF;
    INSERT INTO claimed SELECT op.*;
    RETURN format('%s %s, key %s: %s', op.action, concat_ws(' ', op.kind, op.amount, 'of ' || op.payment_ref),
                  (SELECT count(DISTINCT operation_key) FROM claimed
                   WHERE number <= (SELECT min(number) FROM claimed WHERE operation_key = op.operation_key)),
                  CASE WHEN result IS NULL THEN 'no answer' ELSE result || ', ' || (
                      stay.report_operation(op.operation_key, result, op.attempt, ref, reason, action, captured)).outcome END);
END $$;

-- Keys are numbered as they are first claimed.
CREATE FUNCTION key(n int) RETURNS text
RETURN (SELECT operation_key FROM claimed GROUP BY 1 ORDER BY min(number) OFFSET n - 1 LIMIT 1);

-- What the ledger says that a provider holds.
CREATE FUNCTION held_by(provider text) RETURNS numeric
RETURN (SELECT -coalesce(sum(amount), 0) FROM stay.ledger_entries WHERE account = 'provider:' || provider);

CREATE FUNCTION events(guest int) RETURNS text
RETURN (SELECT string_agg(name, ' ' ORDER BY event_id) FROM stay.events WHERE payload -> 'booking_id' = to_jsonb(booking(guest)));

CREATE FUNCTION violations() RETURNS bigint SECURITY DEFINER RETURN (SELECT count(*) FROM stay.check_invariants());
\pset format unaligned
\pset tuples_only on
\set ECHO all
