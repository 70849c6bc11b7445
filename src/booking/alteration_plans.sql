-- Working out an alteration, without making it.

CREATE OR REPLACE FUNCTION stay_internal.added_nights(a stay_internal.alteration)
RETURNS datemultirange LANGUAGE sql IMMUTABLE
RETURN datemultirange(daterange(a.check_in, a.check_out)) - datemultirange(daterange(a.old_check_in, a.old_check_out));

CREATE OR REPLACE FUNCTION stay_internal.dropped_nights(a stay_internal.alteration)
RETURNS datemultirange LANGUAGE sql IMMUTABLE
RETURN datemultirange(daterange(a.old_check_in, a.old_check_out)) - datemultirange(daterange(a.check_in, a.check_out));

-- Kept nights have their frozen price, and the others today's.
CREATE OR REPLACE FUNCTION stay_internal.price_alteration(
    b stay_internal.booking, a stay_internal.alteration, todays bigint[], todays_currency text, waived boolean)
RETURNS stay_internal.alteration LANGUAGE plpgsql STABLE AS $$
DECLARE
    only_drops constant boolean := isempty(stay_internal.added_nights(a)) AND a.guests <= b.guests;
    nightly bigint := 0;
BEGIN
    FOR i IN 1 .. cardinality(todays) LOOP
        a.nightly_prices[i] := coalesce(b.nightly_prices[a.check_in - b.check_in + i],
                                        stay_internal.exchange(todays[i], todays_currency, b.currency));
        nightly := nightly + a.nightly_prices[i];
    END LOOP;

    a.forfeit := b.forfeit;
    IF b.state = 'confirmed' AND NOT waived THEN
        a.forfeit := a.forfeit + stay_internal.forfeit_for(b, stay_internal.dropped_nights(a));
    END IF;
    a.price := stay_internal.price_altered(
        b.terms, nightly, cardinality(todays), a.guests, a.forfeit,
        CASE WHEN b.state = 'confirmed' AND only_drops THEN stay_internal.accommodation(b.lines)
             ELSE 9223372036854775807 END);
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
