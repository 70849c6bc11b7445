-- The states of a booking, and the moves between them.

CREATE OR REPLACE VIEW stay_internal.booking_move (from_state, to_state, event) AS
VALUES ('hold',         'confirmed',    'booking.confirmed'),
       ('hold',         'pending_host', 'booking.requested'),
       ('hold',         'expired',      'booking.expired'),
       ('expired',      'confirmed',    'booking.confirmed'),
       ('expired',      'pending_host', 'booking.requested'),
       ('pending_host', 'confirmed',    'booking.confirmed'),
       ('pending_host', 'declined',     'booking.declined'),
       ('pending_host', 'expired',      'booking.expired');

-- A booking has expired when its time is up, whether or not it has been swept.
CREATE OR REPLACE FUNCTION stay_internal.state_now(state text, expires_at timestamptz)
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN expires_at <= stay.now() THEN 'expired' ELSE state END COLLATE "default";

CREATE OR REPLACE VIEW stay.bookings AS
SELECT booking_id, listing_id, guest_id, check_in, check_out,
       stay_internal.state_now(state, expires_at) AS state, total, currency,
       host_id, guests, lines, nightly_prices, host_fee, prep_nights, cancellation_policy,
       time_zone, check_in_time, created_at, expires_at
FROM stay_internal.booking;
COMMENT ON VIEW stay.bookings IS 'Every booking, with the terms that were frozen when it was held.';
CREATE OR REPLACE TRIGGER read_only INSTEAD OF INSERT OR UPDATE OR DELETE ON stay.bookings
    FOR EACH ROW EXECUTE FUNCTION stay_internal.refuse_write('Use calls such as stay.hold and stay.confirm.');

CREATE OR REPLACE FUNCTION stay_internal.booking_result(outcome text, b stay_internal.booking)
RETURNS stay.booking_result LANGUAGE sql STABLE
RETURN ROW(outcome, b.booking_id, stay_internal.state_now(b.state, b.expires_at), b.total,
           b.currency, b.expires_at)::stay.booking_result;

CREATE OR REPLACE FUNCTION stay_internal.emit_booking(event text, booking_id bigint)
RETURNS void LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'stay_emit_booking';

-- Takes the guard of a booking's listing, and returns the booking as it then is.
CREATE OR REPLACE FUNCTION stay_internal.lock_booking(booking_id bigint)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    booking stay_internal.booking;
BEGIN
    PERFORM stay_internal.require('booking_id', booking_id);
    PERFORM stay_internal.lock_listing(b.listing_id)
    FROM stay_internal.booking b WHERE b.booking_id = booking_id;
    IF NOT FOUND THEN
        RAISE USING ERRCODE = 'ST001', MESSAGE = format('booking %s does not exist', booking_id);
    END IF;

    SELECT * INTO booking FROM stay_internal.booking b WHERE b.booking_id = booking_id;
    RETURN booking;
END
$$;

-- The caller holds the guard, and has seen to the booking's nights.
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

    UPDATE stay_internal.booking b SET state = to_state, expires_at = expires_at
    WHERE b.booking_id = booking.booking_id
    RETURNING * INTO booking;

    INSERT INTO stay_internal.booking_history
    SELECT booking.booking_id, booking.listing_id, stay.now(), count(*) + 1, to_state
    FROM stay_internal.booking_history h WHERE h.booking_id = booking.booking_id;

    PERFORM stay_internal.emit_booking(event, booking.booking_id);
    RETURN booking;
END
$$;

-- Frees a booking's nights, and moves it to a state that has none.
CREATE OR REPLACE FUNCTION stay_internal.end_booking(booking stay_internal.booking, to_state text)
RETURNS stay_internal.booking LANGUAGE plpgsql AS $$
BEGIN
    PERFORM stay_internal.release_nights(booking.listing_id, booking.booking_id, booking.check_out);
    RETURN stay_internal.move_booking(
        booking, to_state, CASE to_state WHEN 'expired' THEN least(booking.expires_at, stay.now()) END);
END
$$;
