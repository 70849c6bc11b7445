-- The price of an imported booking.  Its lines are the amounts as they were given, and
-- its terms are worked back from them, for when it is cancelled or altered.

-- A tax that a booking has paid, as a term for when it changes.  It is the listing's tax of
-- that name if that comes to the same amount, and otherwise a percentage.
CREATE OR REPLACE FUNCTION stay_internal.given_tax(
    b stay_internal.booking, l stay_internal.listing, name text, amount bigint)
RETURNS stay_internal.tax LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    terms stay_internal.terms := b.terms;
    taxable constant bigint := stay_internal.accommodation(b.lines) + terms.cleaning_fee;
    tax stay_internal.tax;
BEGIN
    FOREACH tax IN ARRAY l.taxes LOOP
        CONTINUE WHEN lower(tax.name COLLATE "default") <> lower(name COLLATE "default");
        name := tax.name;
        terms.taxes := ARRAY[tax];
        IF amount = stay_internal.line_sum((stay_internal.price_kept(
               terms, taxable - terms.cleaning_fee, b.check_out - b.check_in, b.guests)).lines, 'tax') THEN
            RETURN tax;
        END IF;
    END LOOP;
    PERFORM stay_internal.check_at_most(format('tax "%s"', name), amount, 'what it is charged on', taxable);
    RETURN ROW(name, round(100.0 * amount / taxable, 4), 0, 0)::stay_internal.tax;
END
$$;

-- The booking, with the lines that it was sold for and the terms that lead to them.
CREATE OR REPLACE FUNCTION stay_internal.given_price(g stay_internal.given_booking, l stay_internal.listing)
RETURNS stay_internal.booking LANGUAGE plpgsql STABLE AS $$
DECLARE
    nights constant integer := g.check_out - g.check_in;
    taxable constant bigint := g.total - g.service_fee - CASE WHEN g.taxes IS NULL THEN 0 ELSE stay_internal.check_given_taxes(g.taxes) END;
    accommodation constant bigint := taxable - g.cleaning_fee;
    terms stay_internal.terms;
    b stay_internal.booking;
    given record;
    tax stay_internal.tax;
BEGIN
    b.check_in := g.check_in;
    b.check_out := g.check_out;
    b.guests := g.guests;
    b.total := g.total;
    b.host_fee := taxable - g.host_share;
    b.forfeit := 0;
    FOR i IN 1 .. nights LOOP
        b.nightly_prices[i] := stay_internal.money_scale(accommodation, i, nights) - stay_internal.money_scale(accommodation, i - 1, nights);
    END LOOP;

    -- The nights' prices have any discount in them, and the fee for the guests who were booked.
    b.terms := ROW(g.cleaning_fee, l.extra_guest_fee, greatest(l.guests_included, g.guests), -1, -1, 0, 0,
                   '{}'::stay_internal.tax[], NULL, NULL)::stay_internal.terms;
    b.lines := (stay_internal.price_altered(b.terms, accommodation, nights, g.guests, 0, accommodation)).lines;

    terms := b.terms;
    terms.guest_fee_ppm := stay_internal.money_scale(1000000, g.service_fee, greatest(taxable, 1));
    terms.host_fee_ppm := stay_internal.money_scale(1000000, b.host_fee, greatest(taxable, 1));
    IF g.service_fee > 0 THEN
        b.lines := b.lines || jsonb_build_object('kind', 'service_fee', 'label', 'Service fee', 'amount', g.service_fee);
    END IF;
    IF g.taxes IS NOT NULL THEN
        FOR given IN SELECT * FROM jsonb_each(g.taxes) t ORDER BY t.key COLLATE "C" LOOP
            tax := stay_internal.given_tax(b, l, given.key, given.value::bigint);
            terms.taxes := terms.taxes || tax;
            b.lines := b.lines || jsonb_build_object('kind', 'tax', 'label', tax.name, 'amount', given.value);
        END LOOP;
    END IF;
    b.terms := terms;
    RETURN b;
END
$$;
