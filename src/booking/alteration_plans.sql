-- Working out an alteration, without making it.

CREATE OR REPLACE FUNCTION stay_internal.added_nights(a stay_internal.alteration)
RETURNS datemultirange LANGUAGE sql IMMUTABLE
RETURN datemultirange(daterange(a.check_in, a.check_out)) - datemultirange(daterange(a.old_check_in, a.old_check_out));

CREATE OR REPLACE FUNCTION stay_internal.dropped_nights(a stay_internal.alteration)
RETURNS datemultirange LANGUAGE sql IMMUTABLE
RETURN datemultirange(daterange(a.old_check_in, a.old_check_out)) - datemultirange(daterange(a.check_in, a.check_out));

-- The booking as an alteration would leave it.
CREATE OR REPLACE FUNCTION stay_internal.altered(b stay_internal.booking, a stay_internal.alteration)
RETURNS stay_internal.booking LANGUAGE plpgsql STABLE AS $$
BEGIN
    b.check_in := a.check_in;
    b.check_out := a.check_out;
    b.guests := a.guests;
    b.nightly_prices := a.nightly_prices;
    b.total := (a.price).total;
    b.host_fee := (a.price).host_fee;
    b.lines := (a.price).lines;
    b.forfeit := a.forfeit;
    b.guest_total := a.guest_total;
    b.policy_check_in := CASE b.state WHEN 'hold' THEN a.check_in ELSE least(b.policy_check_in, a.check_in) END;
    b.ends_at := CASE b.state WHEN 'confirmed' THEN stay_internal.night_begins(b, a.check_out) END;
    RETURN b;
END
$$;

-- The price of an alteration that has its nightly prices and its forfeit.  A confirmed
-- booking's accommodation grows by no more than the nights and guests that are added.
CREATE OR REPLACE FUNCTION stay_internal.altered_price(b stay_internal.booking, a stay_internal.alteration)
RETURNS stay_internal.price LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    included constant integer := (b.terms).guests_included;
    fee constant bigint := (b.terms).extra_guest_fee;
    added constant datemultirange := stay_internal.added_nights(a);
    nightly bigint := 0;
    most bigint := stay_internal.accommodation(b.lines);
BEGIN
    FOR i IN 1 .. cardinality(a.nightly_prices) LOOP
        nightly := nightly + a.nightly_prices[i];
        most := most + CASE WHEN added @> a.check_in + i - 1
                            THEN a.nightly_prices[i] + fee * greatest(a.guests - included, 0)
                            ELSE fee * greatest(a.guests - greatest(b.guests, included), 0) END;
    END LOOP;
    RETURN stay_internal.price_altered(b.terms, nightly, cardinality(a.nightly_prices), a.guests, a.forfeit,
                                       CASE b.state WHEN 'confirmed' THEN most ELSE 9223372036854775807 END);
END
$$;

-- Kept nights have their frozen price, and the others today's.
CREATE OR REPLACE FUNCTION stay_internal.price_alteration(
    b stay_internal.booking, a stay_internal.alteration, todays bigint[], todays_currency text, waived boolean)
RETURNS stay_internal.alteration LANGUAGE plpgsql STABLE AS $$
DECLARE
    forfeits constant boolean := b.state = 'confirmed' AND NOT waived;
    spent constant integer := stay_internal.spent_nights(b, stay.now());
BEGIN
    FOR i IN 1 .. cardinality(todays) LOOP
        a.nightly_prices[i] := coalesce(b.nightly_prices[a.check_in - b.check_in + i],
                                        stay_internal.exchange(todays[i], todays_currency, b.currency));
    END LOOP;
    a.forfeit := b.forfeit + CASE WHEN forfeits THEN stay_internal.forfeit_for(b, stay_internal.dropped_nights(a)) ELSE 0 END;
    a.price := stay_internal.altered_price(b, a);

    -- Neither rounding nor a better discount makes it cheaper to cancel in two steps.
    IF forfeits AND isempty(stay_internal.added_nights(a)) AND a.guests = b.guests THEN
        a.forfeit := a.forfeit + greatest(0, stay_internal.kept_accommodation(b, spent, stay.now())
            - stay_internal.kept_accommodation(stay_internal.altered(b, a), spent, stay.now()));
        a.price := stay_internal.altered_price(b, a);
    END IF;

    a.guest_total := stay_internal.to_guest_currency(b, (a.price).total);
    a.difference := a.guest_total - b.guest_total;
    RETURN a;
END
$$;

-- The alteration of a hold or a confirmed booking.  If it cannot be made, its
-- status is the reason why.
CREATE OR REPLACE FUNCTION stay_internal.plan_alteration(
    b stay_internal.booking, check_in date, check_out date, guests integer, waived boolean)
RETURNS stay_internal.alteration LANGUAGE plpgsql STABLE AS $$
DECLARE
    spent constant integer := CASE b.state WHEN 'confirmed' THEN stay_internal.spent_nights(b, stay.now()) ELSE 0 END;
    a stay_internal.alteration;
    quote record;
BEGIN
    a.booking_id := b.booking_id;
    a.listing_id := b.listing_id;
    a.old_check_in := b.check_in;
    a.old_check_out := b.check_out;
    a.old_guests := b.guests;
    a.check_in := check_in;
    a.check_out := check_out;
    a.guests := coalesce(guests, b.guests);

    quote := stay_internal.quote_change(b.listing_id, b.booking_id, b.prep_nights, spent > 0,
                                        b.check_in, b.check_out, b.guests, a.check_in, a.check_out, a.guests);
    IF spent > 0 AND (check_in <> b.check_in OR check_out < b.check_in + spent OR a.guests < b.guests) THEN
        a.status := 'too_late';
        RETURN a;
    ELSIF quote.outcome <> 'ok' THEN
        a.status := quote.outcome;
        RETURN a;
    ELSIF ((b.terms).coupon).code IS NOT NULL AND NOT stay_internal.added_nights(a) <@ (
        stay_internal.find_coupon(((b.terms).coupon).code)).nights THEN
        a.status := 'coupon_not_applicable';
        RETURN a;
    END IF;

    a := stay_internal.price_alteration(b, a, quote.prices, quote.currency, waived);
    a.status := 'pending';
    a.due := 0;
    a.created_at := stay.now();
    a.asks_host := b.state = 'confirmed' AND NOT b.instant_book
                   AND (NOT isempty(stay_internal.added_nights(a)) OR a.guests > b.guests);
    a.apply_by := CASE b.state WHEN 'hold' THEN b.expires_at ELSE least(
        b.ends_at,
        stay_internal.night_begins(b, CASE WHEN check_in <> b.check_in AND spent = 0 THEN b.check_in
                                           ELSE lower(stay_internal.dropped_nights(a)) END),
        stay_internal.instant(lower(stay_internal.added_nights(a)) + 1, '00:00', b.time_zone)) END;
    RETURN a;
END
$$;
