-- What a guest loses by giving up nights, at the booking's frozen prices.

CREATE OR REPLACE FUNCTION stay_internal.line_sum(lines jsonb, VARIADIC kinds text[])
RETURNS bigint LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    total bigint := 0;
BEGIN
    FOR i IN 0 .. jsonb_array_length(lines) - 1 LOOP
        IF lines -> i ->> 'kind' = ANY (kinds) THEN
            total := total + (lines -> i -> 'amount')::bigint;
        END IF;
    END LOOP;
    RETURN total;
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.accommodation(lines jsonb)
RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN stay_internal.line_sum(lines, 'nights', 'discount', 'extra_guests', 'forfeit');

CREATE OR REPLACE FUNCTION stay_internal.first_nights(b stay_internal.booking, count integer)
RETURNS datemultirange LANGUAGE sql IMMUTABLE
RETURN datemultirange(daterange(b.check_in, least(b.check_in + count, b.check_out)));

CREATE OR REPLACE FUNCTION stay_internal.spent_nights(b stay_internal.booking, instant timestamptz)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    night date := b.check_in;
BEGIN
    WHILE night < b.check_out AND stay_internal.night_begins(b, night) <= instant LOOP
        night := night + 1;
    END LOOP;
    RETURN night - b.check_in;
END
$$;

-- The prices of some of a booking's nights, with their part of its discount and extra-guest fees.
CREATE OR REPLACE FUNCTION stay_internal.value_of(b stay_internal.booking, nights datemultirange)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    price bigint := 0;
    count integer := 0;
BEGIN
    IF isempty(nights) THEN
        RETURN 0;
    END IF;
    FOR i IN 1 .. cardinality(b.nightly_prices) LOOP
        IF nights @> b.check_in + i - 1 THEN
            price := price + b.nightly_prices[i];
            count := count + 1;
        END IF;
    END LOOP;
    RETURN greatest(0, price
        + stay_internal.money_scale(stay_internal.line_sum(b.lines, 'discount'), price,
                                    greatest(stay_internal.line_sum(b.lines, 'nights'), 1))
        + stay_internal.money_scale(stay_internal.line_sum(b.lines, 'extra_guests'), count, b.check_out - b.check_in));
END
$$;

-- What the policy keeps of these nights, if they are given up at an instant.
CREATE OR REPLACE FUNCTION stay_internal.policy_keeps(
    b stay_internal.booking, nights datemultirange, instant timestamptz)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    step record;
BEGIN
    SELECT s.ppm, s.nights INTO step
    FROM stay_internal.policy_steps(b.cancellation_policy, b.policy_check_in, b.check_in_time, b.time_zone, b.created_at) s
    WHERE instant <= s.until ORDER BY s.until LIMIT 1;

    RETURN greatest(stay_internal.money_scale(stay_internal.value_of(b, nights), step.ppm, 1000000),
                    stay_internal.value_of(b, nights * stay_internal.first_nights(b, step.nights)));
END
$$;

-- The accommodation that is kept of a confirmed booking that is cancelled with so many
-- nights spent.  Its policy is read as of an instant; with none, the policy is waived.
CREATE OR REPLACE FUNCTION stay_internal.kept_accommodation(b stay_internal.booking, spent integer, policy_at timestamptz)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    kept bigint := stay_internal.value_of(b, stay_internal.first_nights(b, spent));
BEGIN
    IF policy_at IS NOT NULL THEN
        kept := b.forfeit + greatest(kept, stay_internal.policy_keeps(
            b, datemultirange(daterange(b.check_in, b.check_out)), policy_at));
    END IF;
    RETURN least(kept, stay_internal.accommodation(b.lines));
END
$$;

-- The same, with cleaning, fees and taxes.
CREATE OR REPLACE FUNCTION stay_internal.kept_price(b stay_internal.booking, spent integer, policy_at timestamptz)
RETURNS stay_internal.price LANGUAGE sql STABLE
RETURN stay_internal.price_kept(b.terms, stay_internal.kept_accommodation(b, spent, policy_at), spent, b.guests);

-- What is kept of nights that are dropped now: what the policy keeps of them, but
-- no more than cancelling would cost besides the nights that are spent.
CREATE OR REPLACE FUNCTION stay_internal.forfeit_for(b stay_internal.booking, dropped datemultirange)
RETURNS bigint LANGUAGE sql STABLE
RETURN greatest(0, least(
    stay_internal.policy_keeps(b, dropped, stay.now()),
    stay_internal.policy_keeps(b, datemultirange(daterange(b.check_in, b.check_out)), stay.now())
    - stay_internal.value_of(b, stay_internal.first_nights(b, stay_internal.spent_nights(b, stay.now())))));
