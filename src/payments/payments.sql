-- Money that a caller has collected, and its entries in the ledger.  Callers
-- hold the guard of the booking's listing.

CREATE OR REPLACE VIEW stay.payments AS
SELECT provider_ref COLLATE "default", booking_id, amount, currency, outcome, received_at
FROM stay_internal.payment;
COMMENT ON VIEW stay.payments IS 'Every payment reported to confirm, with what became of it.';
CREATE OR REPLACE TRIGGER read_only INSTEAD OF INSERT OR UPDATE OR DELETE ON stay.payments
    FOR EACH ROW EXECUTE FUNCTION stay_internal.refuse_write('Use stay.confirm.');

-- The outcome that this payment had, or NULL if it is new.
CREATE OR REPLACE FUNCTION stay_internal.payment_outcome(
    provider_ref text, booking_id bigint, amount bigint, currency text)
RETURNS text LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    first stay_internal.payment;
BEGIN
    SELECT * INTO first FROM stay_internal.payment p WHERE p.provider_ref = provider_ref;
    IF first.booking_id <> booking_id OR first.amount <> amount OR first.currency <> currency THEN
        RAISE USING ERRCODE = 'ST005',
            MESSAGE = format('provider_ref "%s" was used with other arguments', provider_ref),
            DETAIL = format('It stands for %s %s, reported for booking %s.',
                            first.amount, first.currency, first.booking_id);
    END IF;
    RETURN first.outcome;
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.is_paid(booking_id bigint)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM stay_internal.payment p
                   WHERE p.booking_id = is_paid.booking_id AND p.outcome = 'ok');
END
$$;

-- Moves a booking's total from one of the guest's accounts to the host, the
-- platform and each tax; or, with a sign of -1, back.
CREATE OR REPLACE FUNCTION stay_internal.post_shares(
    b stay_internal.booking, memo text, guest_account text, sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM stay_internal.post_booking(b.booking_id, memo, array_agg(s.account ORDER BY s.account),
                                       b.currency, array_agg(sign * s.amount ORDER BY s.account))
    FROM (SELECT p.account COLLATE "C", sum(p.amount)::bigint
          FROM (SELECT CASE l.kind WHEN 'tax' THEN 'tax:' || l.label
                                   WHEN 'service_fee' THEN 'platform:revenue'
                                   ELSE 'host_pending:' || b.host_id END, l.amount
                FROM jsonb_to_recordset(b.lines) l (kind text, label text, amount bigint)
                UNION ALL
                VALUES (guest_account || ':' || b.guest_id, -b.total),
                       ('host_pending:' || b.host_id, -b.host_fee),
                       ('platform:revenue', b.host_fee)) p (account, amount)
          GROUP BY 1) s (account, amount);
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.emit_refund_due(p stay_internal.payment, guest_id bigint, reason text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM stay_internal.emit('payment.refund_due', jsonb_build_object(
        'booking_id', p.booking_id, 'listing_id', p.listing_id, 'guest_id', guest_id,
        'provider_ref', p.provider_ref, 'amount', p.amount, 'currency', p.currency, 'reason', reason));
END
$$;

-- Records a new payment and posts it: to the booking if its outcome is 'ok',
-- and otherwise to what the guest is owed.
CREATE OR REPLACE FUNCTION stay_internal.record_payment(
    b stay_internal.booking, provider_ref text, amount bigint, currency text, outcome text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    payment stay_internal.payment;
BEGIN
    INSERT INTO stay_internal.payment
    VALUES (b.booking_id, b.listing_id, amount, stay.now(), provider_ref, currency, outcome)
    ON CONFLICT ON CONSTRAINT payment_pkey DO NOTHING
    RETURNING * INTO payment;

    IF NOT FOUND THEN
        -- Only a booking under another guard can have come first, so this raises.
        PERFORM stay_internal.payment_outcome(provider_ref, b.booking_id, amount, currency);
        RAISE internal_error USING MESSAGE = format('payment "%s" was recorded twice', provider_ref);
    ELSIF outcome = 'ok' THEN
        PERFORM stay_internal.post_shares(b, provider_ref, 'guest', 1);
    ELSE
        PERFORM stay_internal.post_booking(
            b.booking_id, provider_ref, ARRAY['guest:' || b.guest_id, 'guest_owed:' || b.guest_id],
            currency, ARRAY[-amount, amount]);
        PERFORM stay_internal.emit_refund_due(payment, b.guest_id, outcome);
    END IF;
END
$$;

-- Makes all that was paid for a booking owed to its guest.
CREATE OR REPLACE FUNCTION stay_internal.owe_back(b stay_internal.booking)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    payment stay_internal.payment;
BEGIN
    SELECT * INTO STRICT payment FROM stay_internal.payment p
    WHERE p.booking_id = b.booking_id AND p.outcome = 'ok';

    PERFORM stay_internal.post_shares(b, payment.provider_ref, 'guest_owed', -1);
    PERFORM stay_internal.emit_refund_due(payment, b.guest_id, b.state);
END
$$;
