-- From a hold to a request or a confirmed booking.  Callers hold the guard.

-- When a request lapses: after 24 hours, or at check-in.  One made after the
-- check-in time has the rest of that day.
CREATE OR REPLACE FUNCTION stay_internal.request_deadline(b stay_internal.booking)
RETURNS timestamptz LANGUAGE sql STABLE
RETURN least(stay.now() + interval '24 hours',
             CASE WHEN stay_internal.night_begins(b, b.check_in) > stay.now()
                  THEN stay_internal.night_begins(b, b.check_in)
                  WHEN stay_internal.today(b.time_zone) <= b.check_in
                  THEN stay_internal.instant(b.check_in + 1, '00:00', b.time_zone) END);

CREATE OR REPLACE FUNCTION stay_internal.awaits_host(b stay_internal.booking)
RETURNS boolean LANGUAGE sql IMMUTABLE RETURN NOT b.instant_book AND b.accepted_at IS NULL;

-- Secures a booking's nights until a new expiry, or for good.  An expired hold
-- gets them back if they are still free, the first is not past and its coupon has
-- a use left.  One that a provider has kept waiting has until the second begins.
CREATE OR REPLACE FUNCTION stay_internal.secure_nights(b stay_internal.booking, expires_at timestamptz)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF b.expires_at <= stay.now() AND b.check_in < stay_internal.today(b.time_zone)
       OR b.time_left IS NOT NULL AND stay_internal.night_begins(b, b.check_in + 1) <= stay.now() THEN
        RETURN false;
    ELSIF NOT stay_internal.keep_nights(b.listing_id, b.booking_id, b.check_out, expires_at) THEN
        IF NOT stay_internal.occupy(b.listing_id, b.booking_id, b.check_in, b.check_out, b.prep_nights, expires_at) THEN
            RETURN false;
        END IF;
    END IF;

    IF stay_internal.keep_coupon(b, expires_at) THEN
        RETURN true;
    END IF;
    PERFORM stay_internal.release_nights(b.listing_id, b.booking_id, b.check_out);
    RETURN false;
END
$$;

-- Takes a booking as far as its first payment allows, which is either in hand
-- or only authorized.  It comes back expired if it cannot have its nights.
CREATE OR REPLACE FUNCTION stay_internal.admit(b stay_internal.booking, is_paid boolean)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
DECLARE
    to_state text := b.state;
    until timestamptz := b.expires_at;
BEGIN
    IF stay_internal.awaits_host(b) THEN
        to_state := 'pending_host';
        until := CASE b.state WHEN 'pending_host' THEN b.expires_at ELSE stay_internal.request_deadline(b) END;
    ELSIF is_paid THEN
        to_state := 'confirmed';
        until := NULL;
    ELSIF b.expires_at <= stay.now() THEN
        to_state := 'hold';
        until := stay.now() + stay_internal.duration_setting('hold_ttl');
    END IF;

    IF NOT stay_internal.secure_nights(b, until) THEN
        RETURN CASE b.state WHEN 'expired' THEN b ELSE stay_internal.end_booking(b, 'expired') END;
    ELSIF to_state <> b.state THEN
        RETURN stay_internal.move_booking(b, to_state, until);
    END IF;

    UPDATE stay_internal.booking s SET expires_at = until, accepted_at = b.accepted_at
    WHERE s.booking_id = b.booking_id RETURNING * INTO b;
    RETURN b;
END
$$;

-- The host has accepted, but the money did not come.  The guest has a day to pay.
CREATE OR REPLACE FUNCTION stay_internal.ask_guest_again(b stay_internal.booking)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
DECLARE
    until constant timestamptz := stay_internal.request_deadline(b);
BEGIN
    RETURN CASE WHEN stay_internal.secure_nights(b, until) THEN stay_internal.move_booking(b, 'hold', until)
                ELSE stay_internal.end_booking(b, 'expired') END;
END
$$;
