-- Paying hosts.  A payout takes all of a host's earnings that are due in one
-- currency, so one that is negative comes off the next.  Earnings that cannot
-- be paid are parked, and cost the sweep nothing until there is news of the host.

CREATE OR REPLACE VIEW stay.hosts AS
SELECT host_id, destination, verified, provider COLLATE "default", withholding_percent FROM stay_internal.host;
COMMENT ON VIEW stay.hosts IS 'How each host is paid.';
CREATE OR REPLACE TRIGGER read_only INSTEAD OF INSERT OR UPDATE OR DELETE ON stay.hosts
    FOR EACH ROW EXECUTE FUNCTION stay_internal.refuse_write('Use stay.set_host.');

CREATE OR REPLACE FUNCTION stay_internal.payout_time(b stay_internal.booking)
RETURNS timestamptz LANGUAGE sql STABLE
RETURN CASE b.state WHEN 'pending_host' THEN 'infinity'
            ELSE stay_internal.night_begins(b, b.check_in) + interval '24 hours' END;

CREATE OR REPLACE FUNCTION stay_internal.add_earning(b stay_internal.booking, amount bigint, due_at timestamptz)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN stay_internal.insert_row(ROW(
        nextval('stay_internal.turn'), b.host_id, b.booking_id, amount, stay.now(), due_at, NULL, false,
        b.currency)::stay_internal.earning);
END
$$;

-- For a booking that the host has answered, or whose check-in has moved.
CREATE OR REPLACE FUNCTION stay_internal.reschedule_earnings(b stay_internal.booking)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE stay_internal.earning e SET due_at = stay_internal.payout_time(b)
    WHERE e.booking_id = b.booking_id AND e.payout_id IS NULL AND e.due_at <> stay_internal.payout_time(b);
END
$$;

-- The caller holds the host's row.  Parking first fixes which earnings count,
-- whatever else commits meanwhile.
CREATE OR REPLACE FUNCTION stay_internal.pay_host(h stay_internal.host, currency text)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    d stay_internal.disbursement;
    earned bigint;
BEGIN
    UPDATE stay_internal.earning e SET parked = true
    WHERE e.host_id = h.host_id AND e.currency = currency AND e.payout_id IS NULL AND NOT e.parked
      AND e.due_at <= stay.now();
    IF NOT h.verified THEN
        RETURN;
    END IF;

    SELECT sum(e.amount) INTO earned FROM stay_internal.earning e
    WHERE e.host_id = h.host_id AND e.currency = currency AND e.payout_id IS NULL AND e.parked;
    IF earned IS NULL OR earned <= 0 THEN
        RETURN;
    END IF;

    d.disbursement_id := nextval('stay_internal.disbursement_id');
    UPDATE stay_internal.earning e SET payout_id = d.disbursement_id
    WHERE e.host_id = h.host_id AND e.currency = currency AND e.payout_id IS NULL AND e.parked;

    d.kind := 'payout';
    d.payee_id := h.host_id;
    d.currency := currency;
    d.withheld := stay_internal.percent_of(earned, h.withholding_percent);
    d.amount := earned - d.withheld;
    PERFORM stay_internal.post_legs(NULL, 'payout ' || d.disbursement_id,
        stay_internal.move('host_pending:' || h.host_id, 'tax:withholding', d.withheld, currency));
    PERFORM stay_internal.open_disbursement(d);
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.payouts_are_due() RETURNS boolean
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN EXISTS (SELECT FROM stay_internal.earning e WHERE e.payout_id IS NULL AND NOT e.parked AND e.due_at <= stay.now());

-- A bounded round, which passes over a host that is in use.  Returns how many it saw to.
CREATE OR REPLACE FUNCTION stay_internal.pay_hosts() RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    due record;
    h stay_internal.host;
    seen integer := 0;
BEGIN
    FOR due IN
        SELECT DISTINCT s.host_id, s.currency
        FROM (SELECT e.host_id, e.currency FROM stay_internal.earning e
              WHERE e.payout_id IS NULL AND NOT e.parked AND e.due_at <= stay.now() ORDER BY e.due_at LIMIT 500) s
        ORDER BY 1, 2
    LOOP
        INSERT INTO stay_internal.host
        SELECT due.host_id WHERE NOT EXISTS (SELECT FROM stay_internal.host s WHERE s.host_id = due.host_id)
        ON CONFLICT DO NOTHING;

        -- An update, so that above READ COMMITTED a rival fails to serialize.
        UPDATE stay_internal.host s SET verified = s.verified
        WHERE s.host_id = (SELECT l.host_id FROM stay_internal.host l WHERE l.host_id = due.host_id
                           FOR NO KEY UPDATE SKIP LOCKED)
        RETURNING * INTO h;
        IF FOUND THEN
            PERFORM stay_internal.pay_host(h, due.currency);
            seen := seen + 1;
        END IF;
    END LOOP;
    RETURN seen;
END
$$;

-- Sends a host's unpaid payouts to where they should now go, unless they may be on their way.
-- One that the application has been told to pay stays its own, or both might pay it.
CREATE OR REPLACE FUNCTION stay_internal.redirect_payouts(host_id bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    d stay_internal.disbursement;
    key uuid;
BEGIN
    FOR d IN
        SELECT * FROM stay_internal.disbursement s
        WHERE s.kind = 'payout' AND s.payee_id = host_id AND s.status <> 'paid'
        ORDER BY s.disbursement_id FOR NO KEY UPDATE
    LOOP
        key := stay_internal.open_operation(d);
        IF (CASE WHEN key IS NULL THEN true ELSE stay_internal.stop_operation(key, 'redirected') END) THEN
            d.failures := 0;
            PERFORM stay_internal.pursue(d, by_application => d.provider IS NULL);
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION stay.set_host(
    host_id bigint, destination text DEFAULT NULL, verified boolean DEFAULT NULL, provider text DEFAULT NULL,
    withholding_percent numeric DEFAULT NULL, reset text[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    was stay_internal.host;
    h stay_internal.host;
BEGIN
    PERFORM stay_internal.require('host_id', host_id),
            stay_internal.check_reset(reset, jsonb_build_object('destination', destination, 'provider', provider));
    IF destination IS NOT NULL THEN
        PERFORM stay_internal.check_key('destination', destination);
    END IF;
    IF provider IS NOT NULL THEN
        PERFORM stay_internal.find_provider(provider);
    END IF;

    INSERT INTO stay_internal.host AS s VALUES (host_id)
    ON CONFLICT ON CONSTRAINT host_pkey DO UPDATE SET verified = s.verified RETURNING * INTO was;

    h.host_id := host_id;
    h.destination := CASE WHEN 'destination' = ANY (reset) THEN NULL ELSE coalesce(destination, was.destination) END;
    h.provider := CASE WHEN 'provider' = ANY (reset) THEN NULL ELSE coalesce(provider, was.provider) END;
    h.verified := coalesce(verified, was.verified AND h.destination IS NOT DISTINCT FROM was.destination);
    h.withholding_percent := coalesce(stay_internal.check_percent('withholding_percent', withholding_percent),
                                      was.withholding_percent);
    IF h.verified AND h.destination IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('host %s has no destination to be verified', host_id);
    END IF;

    UPDATE stay_internal.host s
    SET destination = h.destination, provider = h.provider, verified = h.verified,
        withholding_percent = h.withholding_percent
    WHERE s.host_id = host_id;

    IF (h.destination, h.provider, h.verified) IS DISTINCT FROM (was.destination, was.provider, was.verified) THEN
        UPDATE stay_internal.earning e SET parked = false
        WHERE e.host_id = host_id AND e.payout_id IS NULL AND e.parked AND h.verified;
        PERFORM stay_internal.redirect_payouts(host_id);
        PERFORM stay_internal.emit('host.updated', jsonb_build_object('host_id', host_id, 'verified', h.verified));
    END IF;
END
$$;
COMMENT ON FUNCTION stay.set_host IS
    'Sets how a host is paid.  A new destination is not verified unless the call says so.';
