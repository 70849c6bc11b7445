-- The states of a booking, and the moves between them.

CREATE OR REPLACE VIEW stay_internal.booking_move (from_state, to_state, event) AS
VALUES ('hold',         'confirmed',    'booking.confirmed'),
       ('hold',         'pending_host', 'booking.requested'),
       ('hold',         'expired',      'booking.expired'),
       ('hold',         'cancelled',    'booking.cancelled'),
       ('expired',      'hold',         'booking.held'),
       ('expired',      'confirmed',    'booking.confirmed'),
       ('expired',      'pending_host', 'booking.requested'),
       ('pending_host', 'confirmed',    'booking.confirmed'),
       ('pending_host', 'hold',         'booking.payment_required'),
       ('pending_host', 'declined',     'booking.declined'),
       ('pending_host', 'expired',      'booking.expired'),
       ('pending_host', 'cancelled',    'booking.cancelled'),
       ('confirmed',    'completed',    'booking.completed'),
       ('confirmed',    'cancelled',    'booking.cancelled');

-- A booking expires, or is completed, when its time comes, whether or not it has been swept.
CREATE OR REPLACE FUNCTION stay_internal.state_now(state text, expires_at timestamptz, ends_at timestamptz)
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN expires_at <= stay.now() THEN 'expired' WHEN ends_at <= stay.now() THEN 'completed'
            ELSE state END COLLATE "default";

CREATE OR REPLACE VIEW stay.bookings AS
SELECT booking_id, listing_id, guest_id, check_in, check_out,
       stay_internal.state_now(state, expires_at, ends_at) AS state, guest_total AS total, guest_currency AS currency,
       host_id, guests, stay_internal.convert_lines(lines, rate_numerator, rate_denominator) AS lines,
       total AS listing_total, currency AS listing_currency, nightly_prices, host_fee, prep_nights,
       cancellation_policy, time_zone, check_in_time, created_at, nullif(expires_at, 'infinity') AS expires_at,
       cancelled_by
FROM stay_internal.booking;
COMMENT ON VIEW stay.bookings IS 'Every booking, with the terms that were frozen when it was held.';
CREATE OR REPLACE TRIGGER read_only INSTEAD OF INSERT OR UPDATE OR DELETE ON stay.bookings
    FOR EACH ROW EXECUTE FUNCTION stay_internal.refuse_write('Use calls such as stay.hold and stay.confirm.');

CREATE OR REPLACE FUNCTION stay_internal.booking_result(outcome text, b stay_internal.booking)
RETURNS stay.booking_result LANGUAGE sql STABLE
RETURN ROW(outcome, b.booking_id, stay_internal.state_now(b.state, b.expires_at, b.ends_at), b.guest_total,
           b.guest_currency, nullif(b.expires_at, 'infinity'))::stay.booking_result;

-- The outcome of a call that a booking's state does not allow.
CREATE OR REPLACE FUNCTION stay_internal.state_refusal(state text)
RETURNS text LANGUAGE sql IMMUTABLE RETURN CASE state WHEN 'expired' THEN 'expired' ELSE 'wrong_state' END;

-- From this instant a night of the booking is spent.
CREATE OR REPLACE FUNCTION stay_internal.night_begins(b stay_internal.booking, night date)
RETURNS timestamptz LANGUAGE sql STABLE RETURN stay_internal.instant(night, b.check_in_time, b.time_zone);

CREATE OR REPLACE FUNCTION stay_internal.to_guest_currency(b stay_internal.booking, amount bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE RETURN stay_internal.money_scale(amount, b.rate_numerator, b.rate_denominator);

CREATE OR REPLACE FUNCTION stay_internal.emit_booking(event text, booking_id bigint)
RETURNS void LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'stay_emit_booking';

CREATE OR REPLACE FUNCTION stay_internal.find_booking(booking_id bigint)
RETURNS stay_internal.booking LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_variable
DECLARE
    booking stay_internal.booking;
BEGIN
    SELECT * INTO booking FROM stay_internal.booking b WHERE b.booking_id = booking_id;
    IF NOT FOUND THEN
        PERFORM stay_internal.require('booking_id', booking_id);
        RAISE USING ERRCODE = 'ST001', MESSAGE = format('booking %s does not exist', booking_id);
    END IF;
    RETURN booking;
END
$$;

-- Takes the guard of a booking's listing, and returns the booking as it then is.
CREATE OR REPLACE FUNCTION stay_internal.lock_booking(booking_id bigint)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    PERFORM stay_internal.lock_listing(b.listing_id)
    FROM stay_internal.booking b WHERE b.booking_id = booking_id;
    RETURN stay_internal.find_booking(booking_id);
END
$$;

-- The caller holds the guard, and has seen to the booking's nights.  What it has
-- put in accepted_at, cancelled_by and spent_nights is stored too.
CREATE OR REPLACE FUNCTION stay_internal.move_booking(
    booking stay_internal.booking, to_state text, expires_at timestamptz)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    event constant text := (SELECT m.event FROM stay_internal.booking_move m
                            WHERE m.from_state = booking.state AND m.to_state = to_state);
BEGIN
    IF event IS NULL THEN
        RAISE internal_error USING MESSAGE = format(
            'booking %s cannot move from %s to %s', booking.booking_id, booking.state, to_state);
    END IF;

    UPDATE stay_internal.booking b
    SET state = to_state, expires_at = expires_at, time_left = NULL, accepted_at = booking.accepted_at,
        cancelled_by = booking.cancelled_by, spent_nights = booking.spent_nights,
        requested_at = CASE to_state WHEN 'pending_host' THEN stay.now() ELSE b.requested_at END,
        ends_at = CASE WHEN to_state IN ('confirmed', 'completed')
                       THEN stay_internal.instant(b.check_out, b.check_in_time, b.time_zone) END
    WHERE b.booking_id = booking.booking_id
    RETURNING * INTO booking;

    INSERT INTO stay_internal.booking_history
    SELECT booking.booking_id, booking.listing_id, stay.now(), count(*) + 1, to_state
    FROM stay_internal.booking_history h WHERE h.booking_id = booking.booking_id;

    PERFORM stay_internal.emit_booking(event, booking.booking_id);
    RETURN booking;
END
$$;

-- Frees a booking's nights, but for those that are spent, and moves it to a last state.
CREATE OR REPLACE FUNCTION stay_internal.end_booking(booking stay_internal.booking, to_state text)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
BEGIN
    IF booking.spent_nights > 0 THEN
        PERFORM stay_internal.rebook_nights(booking.listing_id, booking.booking_id, booking.check_out,
                                            booking.check_in, booking.check_in + booking.spent_nights);
    ELSE
        PERFORM stay_internal.release_nights(booking.listing_id, booking.booking_id, booking.check_out);
    END IF;
    RETURN stay_internal.move_booking(
        booking, to_state, CASE to_state WHEN 'expired' THEN least(booking.expires_at, stay.now()) END);
END
$$;
