-- Reading, locking and moving bookings.  The moves that are allowed are in states.c.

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
DECLARE
    booking constant stay_internal.booking :=
        stay_internal.find_row(NULL::stay_internal.booking, 'stay_internal.booking_pkey', booking_id);
BEGIN
    IF booking.booking_id IS NULL THEN
        PERFORM stay_internal.require('booking_id', booking_id);
        RAISE USING ERRCODE = 'ST001', MESSAGE = format('booking %s does not exist', booking_id);
    END IF;
    RETURN booking;
END
$$;

-- Takes the guard of a booking's listing, and returns the booking as it then is.
CREATE OR REPLACE FUNCTION stay_internal.lock_booking(booking_id bigint)
RETURNS stay_internal.booking LANGUAGE c AS 'MODULE_PATHNAME', 'stay_lock_booking';

-- The caller holds the guard, and has seen to the booking's nights.  What it has
-- put in accepted_at, cancelled_by and spent_nights is stored too.
CREATE OR REPLACE FUNCTION stay_internal.move_booking(
    booking stay_internal.booking, to_state text, expires_at timestamptz)
RETURNS stay_internal.booking LANGUAGE c AS 'MODULE_PATHNAME', 'stay_move_booking';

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
