-- Invariants of nights, bookings and payments.  They are worked out from the
-- tables alone, and call nothing that they check.

CREATE OR REPLACE FUNCTION stay_internal.check_calendars()
RETURNS TABLE (invariant text, subject text, detail text) LANGUAGE sql STABLE
BEGIN ATOMIC
    -- From the bookings, not from the table that the exclusion constraint guards.
    WITH live AS (
        SELECT b.booking_id, b.listing_id, b.check_in, b.check_out, b.prep_nights, b.expires_at
        FROM stay_internal.booking b
        WHERE b.state IN ('confirmed', 'completed')
           OR b.state IN ('hold', 'pending_host') AND b.expires_at > stay.now()
    ), neighbours AS (
        SELECT l.*, lag(l.booking_id) OVER w AS earlier_id, lag(l.check_out) OVER w AS earlier_out,
               greatest(l.prep_nights, lag(l.prep_nights) OVER w) AS gap
        FROM live l
        WINDOW w AS (PARTITION BY l.listing_id ORDER BY l.check_in, l.booking_id)
    )
    SELECT CASE WHEN n.check_in < n.earlier_out THEN 'night_sold_twice' ELSE 'prep_night_sold' END,
           'listing ' || n.listing_id, format('bookings %s and %s', n.earlier_id, n.booking_id)
    FROM neighbours n
    WHERE n.check_in < n.earlier_out + n.gap

    UNION ALL
    SELECT 'blocked_night_sold', 'listing ' || l.listing_id, format('booking %s', l.booking_id)
    FROM live l JOIN stay_internal.closure c ON c.listing_id = l.listing_id AND c.source = ''
    WHERE c.nights::datemultirange && daterange(l.check_in, l.check_out)

    UNION ALL
    SELECT CASE WHEN l.booking_id IS NULL THEN 'nights_without_booking' ELSE 'booking_without_nights' END,
           'booking ' || coalesce(l.booking_id, o.booking_id),
           format('the booking has %s, and the calendar %s',
                  CASE WHEN l.booking_id IS NULL THEN 'none' ELSE daterange(l.check_in, l.check_out)::text END,
                  CASE WHEN o.booking_id IS NULL THEN 'none' ELSE daterange(o.check_in, o.check_out)::text END)
           || CASE WHEN (l.check_in, l.check_out) = (o.check_in, o.check_out)
                   THEN ' with another listing, expiry or number of prep nights' ELSE '' END
    FROM live l
    FULL JOIN (SELECT * FROM stay_internal.occupancy s
               WHERE s.expires_at IS NULL OR s.expires_at > stay.now()) o ON o.booking_id = l.booking_id
    WHERE (l.listing_id, l.check_in, l.check_out, l.prep_nights, l.expires_at) IS DISTINCT FROM
          (o.listing_id, o.check_in, o.check_out, o.prep_nights, o.expires_at)

    UNION ALL
    SELECT 'rates_overlap', 'listing ' || r.listing_id, format('on %s', r.first_night)
    FROM (SELECT s.listing_id, s.first_night,
                 lag(s.end_night) OVER (PARTITION BY s.listing_id ORDER BY s.end_night) AS earlier_end
          FROM stay_internal.rate s) r
    WHERE r.first_night < r.earlier_end

    UNION ALL
    SELECT 'rates_ignored', 'listing ' || l.listing_id, 'it has rates, but is not marked so'
    FROM stay_internal.listing l
    WHERE NOT l.has_had_rates AND EXISTS (SELECT FROM stay_internal.rate r WHERE r.listing_id = l.listing_id)

    UNION ALL
    SELECT 'unknown_listing', x.subject, format('listing %s does not exist', x.listing_id)
    FROM (SELECT b.listing_id, 'booking ' || b.booking_id FROM stay_internal.booking b
          UNION ALL SELECT DISTINCT r.listing_id, 'rates' FROM stay_internal.rate r
          UNION ALL SELECT DISTINCT c.listing_id, 'closed nights' FROM stay_internal.closure c
         ) x (listing_id, subject)
    WHERE NOT EXISTS (SELECT FROM stay_internal.listing l WHERE l.listing_id = x.listing_id);
END;

CREATE OR REPLACE FUNCTION stay_internal.check_payments()
RETURNS TABLE (invariant text, subject text, detail text) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH booking AS (
        SELECT b.booking_id, b.state, b.total, b.currency, b.guest_id, b.host_id, b.host_fee, b.lines,
               b.state IN ('pending_host', 'confirmed', 'completed') AS is_sold
        FROM stay_internal.booking b
    ), line AS (
        SELECT b.booking_id, l ->> 'kind' AS kind, l ->> 'label' AS label, (l ->> 'amount')::numeric AS amount
        FROM booking b, jsonb_array_elements(b.lines) l
    ), due (booking_id, account, currency, amount) AS (
        -- Every payment leaves the guest, and is owed back but for what was sold.
        SELECT b.booking_id, s.prefix || b.guest_id, p.currency, s.sign * p.amount::numeric
        FROM stay_internal.payment p JOIN booking b USING (booking_id),
             (VALUES ('guest:', -1), ('guest_owed:', 1)) s (prefix, sign)
        UNION ALL
        SELECT b.booking_id, s.account, b.currency, s.amount
        FROM booking b,
             LATERAL (VALUES ('guest_owed:' || b.guest_id, -b.total), ('platform:revenue', b.host_fee),
                             ('host_pending:' || b.host_id, -b.host_fee)) s (account, amount)
        WHERE b.is_sold
        UNION ALL
        SELECT b.booking_id,
               CASE WHEN l.kind IN ('nights', 'discount', 'extra_guests', 'cleaning') THEN 'host_pending:' || b.host_id
                    WHEN l.kind = 'tax' THEN 'tax:' || l.label
                    ELSE 'platform:revenue' END,
               b.currency, l.amount
        FROM booking b JOIN line l USING (booking_id)
        WHERE b.is_sold
    )
    SELECT 'lines_do_not_sum', 'booking ' || b.booking_id,
           format('the total is %s, and the lines come to %s', b.total, coalesce(l.amount, 0))
    FROM booking b
    LEFT JOIN (SELECT s.booking_id, sum(s.amount) FROM line s GROUP BY 1) l (booking_id, amount) USING (booking_id)
    WHERE l.amount IS DISTINCT FROM b.total

    UNION ALL
    SELECT 'booking_not_paid', 'booking ' || b.booking_id, format('it is %s', b.state)
    FROM booking b
    WHERE b.is_sold AND NOT EXISTS (
        SELECT FROM stay_internal.payment p
        WHERE p.booking_id = b.booking_id AND p.outcome = 'ok' AND p.amount = b.total AND p.currency = b.currency)

    UNION ALL
    SELECT 'booking_misposted', 'booking ' || x.booking_id,
           format('%s has %s %s from it, and should have %s', x.account, sum(x.posted), x.currency, sum(x.due))
    FROM (SELECT d.booking_id, d.account COLLATE "C", d.currency COLLATE "C", d.amount, 0 FROM due d
          UNION ALL
          SELECT t.booking_id, a.name, e.currency, 0, e.amount
          FROM stay_internal.ledger_transaction t
          JOIN stay_internal.entry e USING (transaction_id)
          JOIN stay_internal.account a USING (account_id)
          WHERE t.booking_id IS NOT NULL) x (booking_id, account, currency, due, posted)
    GROUP BY x.booking_id, x.account, x.currency
    HAVING sum(x.due) <> sum(x.posted);
END;
