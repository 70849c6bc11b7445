-- Applying what Stripe tells unasked.  Every step can be repeated, and none depends
-- on the order of events.  Callers hold the guard of the payment's listing.

CREATE OR REPLACE VIEW stay.stripe_events AS
SELECT provider COLLATE "default", event_id COLLATE "default", type,
       CASE WHEN is_applied THEN 'applied' ELSE 'unmatched' END AS status,
       object_id, payment_ref COLLATE "default", amount, currency, received_at
FROM stay_internal.stripe_event;
COMMENT ON VIEW stay.stripe_events IS
    'The webhook events about money that Stripe has sent.  Those that are unmatched are not in the ledger.';
CREATE OR REPLACE TRIGGER read_only INSTEAD OF INSERT OR UPDATE OR DELETE ON stay.stripe_events
    FOR EACH ROW EXECUTE FUNCTION stay_internal.refuse_write('Use stay.receive_stripe_event.');

-- The operation that made an object, if it is this provider's.  A refund is also known
-- by its id, or one whose metadata was edited would be recorded again as the dashboard's.
CREATE OR REPLACE FUNCTION stay_internal.stripe_operation(provider text, object jsonb)
RETURNS stay_internal.operation LANGUAGE sql STABLE
RETURN (SELECT o FROM stay_internal.operation o
        WHERE o.key = ANY (
                  substring(object #>> '{metadata,stay_operation}' FROM '^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$')::uuid
                  || ARRAY(SELECT r.key FROM stay_internal.charge c
                           JOIN stay_internal.disbursement d ON d.booking_id = c.booking_id
                           JOIN stay_internal.operation r ON r.disbursement_id = d.disbursement_id
                           WHERE c.provider_ref = object ->> 'payment_intent' AND r.provider_ref = object ->> 'id'))
          AND o.provider = stripe_operation.provider AND stay_internal.is_stripe_object_of(o, object)
        ORDER BY o.provider_ref IS NULL LIMIT 1);

CREATE OR REPLACE FUNCTION stay_internal.report_stripe_object(op stay_internal.operation, object jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v constant stay_internal.stripe_verdict := stay_internal.judge_stripe_object(op, object);
BEGIN
    IF v.result IN ('succeeded', 'failed', 'requires_action') THEN
        PERFORM stay.report_operation(op.key::text, v.result, NULL, v.provider_ref, v.reason, v.client_action, v.captured);
    END IF;
END
$$;

-- A PaymentIntent tells of its authorization, its capture and its void at once.
CREATE OR REPLACE FUNCTION stay_internal.report_stripe_intent(charge_id bigint, intent jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    op stay_internal.operation;
BEGIN
    FOR op IN SELECT * FROM stay_internal.operation o WHERE o.charge_id = report_stripe_intent.charge_id ORDER BY o.kind LOOP
        PERFORM stay_internal.report_stripe_object(op, intent);
    END LOOP;
END
$$;

-- Records those of a payment's refunds that stay did not make, and that can now be.
-- A failure makes room for others, so it comes first, and any success starts the round again.
CREATE OR REPLACE FUNCTION stay_internal.apply_stripe_refunds(provider text, payment_ref text)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    waiting record;
BEGIN
    FOR waiting IN
        SELECT e.event_id, e.object_id, e.amount, e.failure, p.booking_id
        FROM stay_internal.stripe_event e
        JOIN stay_internal.payment p ON (p.provider_ref, p.provider, p.currency) = (e.payment_ref, e.provider, e.currency)
        WHERE e.provider = provider AND e.payment_ref = payment_ref AND NOT e.is_applied
          AND starts_with(e.type, 'refund.') AND e.amount > 0
        ORDER BY e.failure IS NULL, e.received_at, e.event_id
    LOOP
        IF stay_internal.record_outside_refund(
            stay_internal.find_booking(waiting.booking_id), payment_ref, waiting.object_id, waiting.amount, waiting.failure)
        THEN
            UPDATE stay_internal.stripe_event e SET is_applied = true WHERE e.provider = provider AND e.event_id = waiting.event_id;
            PERFORM stay_internal.apply_stripe_refunds(provider, payment_ref);
            RETURN;
        END IF;
    END LOOP;
END
$$;

-- Takes the guard, and stores and applies an event.  Returns its outcome.
CREATE OR REPLACE FUNCTION stay_internal.apply_stripe_event(e stay_internal.stripe_event, object jsonb)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    op stay_internal.operation := stay_internal.stripe_operation(e.provider, object);
    booking_id constant bigint := coalesce(op.booking_id, (
        SELECT c.booking_id FROM stay_internal.charge c WHERE c.provider_ref = e.payment_ref));
BEGIN
    IF booking_id IS NOT NULL THEN
        PERFORM stay_internal.lock_booking(booking_id);
        op := stay_internal.stripe_operation(e.provider, object);
    END IF;

    -- To pay a host again what someone has taken back is not for stay to decide.
    e.is_applied := stay_internal.stripe_amount_agrees(op, object) AND e.type <> 'transfer.reversed';
    INSERT INTO stay_internal.stripe_event SELECT e.* ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN 'repeated';
    ELSIF e.is_applied AND op.kind = 'authorize' THEN
        PERFORM stay_internal.report_stripe_intent(op.charge_id, object);
    ELSIF e.is_applied THEN
        PERFORM stay_internal.report_stripe_object(op, object);
    END IF;

    IF booking_id IS NOT NULL THEN
        PERFORM stay_internal.apply_stripe_refunds(e.provider, e.payment_ref);
    END IF;
    RETURN (SELECT CASE WHEN s.is_applied THEN 'ok' ELSE 'unmatched' END
            FROM stay_internal.stripe_event s WHERE (s.provider, s.event_id) = (e.provider, e.event_id));
END
$$;
