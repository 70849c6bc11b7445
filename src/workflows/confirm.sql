-- From a hold to a confirmed booking, or to its end.

-- When a request lapses: after 24 hours, or at check-in.  One made after the
-- check-in time has the rest of that day.
CREATE OR REPLACE FUNCTION stay_internal.request_deadline(b stay_internal.booking)
RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT least(stay.now() + interval '24 hours', min(deadline))
        FROM (VALUES (stay_internal.instant(b.check_in, b.check_in_time, b.time_zone)),
                     (stay_internal.instant(b.check_in + 1, '00:00', b.time_zone))) d (deadline)
        WHERE deadline > stay.now());

-- Secures an unpaid booking's nights until a new expiry, or for good.  An
-- expired hold gets them back if they are still free, and the first is not past.
CREATE OR REPLACE FUNCTION stay_internal.secure_nights(b stay_internal.booking, expires_at timestamptz)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF b.expires_at <= stay.now() AND b.check_in < stay_internal.today(b.time_zone) THEN
        RETURN false;
    ELSIF stay_internal.keep_nights(b.listing_id, b.booking_id, b.check_out, expires_at) THEN
        RETURN true;
    END IF;
    RETURN stay_internal.occupy(b.listing_id, b.booking_id, b.check_in, b.check_out, b.prep_nights, expires_at);
END
$$;

-- Ends a hold or a request.  What was paid for a request is owed back.
CREATE OR REPLACE FUNCTION stay_internal.abandon(b stay_internal.booking, to_state text)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
DECLARE
    ended constant stay_internal.booking := stay_internal.end_booking(b, to_state);
BEGIN
    IF b.state = 'pending_host' THEN
        PERFORM stay_internal.owe_back(ended);
    END IF;
    RETURN ended;
END
$$;

CREATE OR REPLACE FUNCTION stay.confirm(
    booking_id bigint, provider_ref text, amount bigint DEFAULT NULL, currency text DEFAULT NULL)
RETURNS stay.booking_result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    b stay_internal.booking;
    outcome text;
    expires_at timestamptz;
BEGIN
    PERFORM stay_internal.check_key('provider_ref', provider_ref);
    currency := stay_internal.check_currency(currency);
    b := stay_internal.lock_booking(booking_id);
    PERFORM stay_internal.check_range('amount', amount, least(b.total, 1), 9223372036854775807);

    outcome := stay_internal.payment_outcome(provider_ref, booking_id, amount, currency);
    IF outcome IS NOT NULL THEN
        RETURN stay_internal.booking_result(outcome, b);
    END IF;

    amount := coalesce(amount, b.total);
    currency := coalesce(currency, b.currency);
    IF NOT b.instant_book THEN
        expires_at := stay_internal.request_deadline(b);
    END IF;

    IF stay_internal.is_paid(booking_id) THEN
        outcome := CASE WHEN stay_internal.state_now(b.state, b.expires_at) IN ('expired', 'declined')
                        THEN 'refund_due' ELSE 'already_paid' END;
    ELSIF amount <> b.total OR currency <> b.currency THEN
        outcome := 'wrong_amount';
    ELSIF stay_internal.secure_nights(b, expires_at) THEN
        outcome := 'ok';
        b := stay_internal.move_booking(
            b, CASE WHEN b.instant_book THEN 'confirmed' ELSE 'pending_host' END, expires_at);
    ELSE
        outcome := 'refund_due';
        IF b.state = 'hold' THEN
            b := stay_internal.abandon(b, 'expired');
        END IF;
    END IF;

    PERFORM stay_internal.record_payment(b, provider_ref, amount, currency, outcome);
    RETURN stay_internal.booking_result(outcome, b);
END
$$;
COMMENT ON FUNCTION stay.confirm IS
    'Reports money collected for a booking, and confirms it.  Money that cannot confirm it is recorded as owed to the guest.';

CREATE OR REPLACE FUNCTION stay.respond(booking_id bigint, accept boolean, actor_id bigint DEFAULT NULL)
RETURNS stay.booking_result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    b stay_internal.booking;
    state text;
BEGIN
    PERFORM stay_internal.require('accept', accept);
    b := stay_internal.lock_booking(booking_id);
    state := stay_internal.state_now(b.state, b.expires_at);

    IF actor_id <> b.host_id THEN
        RETURN stay_internal.booking_result('not_allowed', NULL);
    ELSIF state = (CASE WHEN accept THEN 'confirmed' ELSE 'declined' END) AND NOT b.instant_book THEN
        RETURN stay_internal.booking_result('ok', b);
    ELSIF state <> 'pending_host' THEN
        RETURN stay_internal.booking_result(CASE state WHEN 'expired' THEN 'expired' ELSE 'wrong_state' END, b);
    ELSIF NOT accept THEN
        b := stay_internal.abandon(b, 'declined');
    ELSIF stay_internal.keep_nights(b.listing_id, b.booking_id, b.check_out, NULL) THEN
        b := stay_internal.move_booking(b, 'confirmed', NULL);
    ELSE
        -- It lapsed, and lost its nights, while this call waited.
        b.state := 'expired';
        RETURN stay_internal.booking_result('expired', b);
    END IF;
    RETURN stay_internal.booking_result('ok', b);
END
$$;
COMMENT ON FUNCTION stay.respond IS
    'The host''s answer to a request to book.  Declining makes the payment owed to the guest.';
