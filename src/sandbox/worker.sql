-- The worker between stay and a sandbox.  It uses the two calls that any worker has.

-- Takes one operation to the provider, over a network that fails.
CREATE OR REPLACE FUNCTION stay_internal.call_sandbox(s stay_internal.sandbox, op stay.claimed_operation)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    request constant stay_internal.sandbox_transaction := stay_internal.sandbox_request(s, op);
    reply stay_internal.sandbox_transaction := request;
BEGIN
    IF stay_internal.strikes(s, request, 'outage') THEN
        reply.status := 'retry';
    ELSIF stay_internal.strikes(s, request, 'timeout_before') THEN
        reply.status := 'unknown';
    ELSE
        reply := stay_internal.sandbox_answer(s, request, op.action);
        IF stay_internal.strikes(s, request, 'lost_reply') THEN
            RETURN;
        ELSIF stay_internal.strikes(s, request, 'timeout_after') THEN
            reply := request;
            reply.status := 'unknown';
        END IF;
    END IF;
    PERFORM stay_internal.send_report(s, reply, op.attempt);
END
$$;

-- Makes the reports that have arrived, and returns how many.  One transaction
-- makes many, and so takes guards in any order.  It must therefore wait for
-- none: a report that would is left for the next round.  The timeout is for
-- what a report seldom needs, such as a coupon.
CREATE OR REPLACE FUNCTION stay_internal.deliver_reports(most integer)
RETURNS integer LANGUAGE plpgsql SET lock_timeout = '10ms' AS $$
DECLARE
    r stay_internal.sandbox_report;
    done integer := 0;
BEGIN
    FOR r IN SELECT x.* FROM stay_internal.sandbox_report x
             WHERE x.arrives_at <= stay.now() AND x.provider IN (SELECT s.provider FROM stay_internal.sandbox s WHERE s.enabled)
             ORDER BY x.arrives_at, x.report_id LIMIT most FOR UPDATE SKIP LOCKED
    LOOP
        BEGIN
            PERFORM stay_internal.lock_report_nowait(stay_internal.find_operation(r.operation_key), r.result);
            PERFORM stay.report_operation(
                r.operation_key, r.result, r.attempt, r.provider_ref, r.reason,
                CASE r.result WHEN 'requires_action' THEN jsonb_build_object('provider_ref', r.provider_ref) END, r.captured);
        EXCEPTION
            WHEN lock_not_available THEN
                CONTINUE;
            WHEN SQLSTATE 'ST005' THEN
                -- Someone has used the reference by hand, which must not stop every tick.
                RAISE WARNING 'a report of sandbox "%" was refused: %', r.provider, SQLERRM USING ERRCODE = SQLSTATE;
        END;
        DELETE FROM stay_internal.sandbox_report x WHERE x.report_id = r.report_id;
        done := done + 1;
    END LOOP;
    RETURN done;
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.sandbox_is_on() RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM stay_internal.sandbox s WHERE s.enabled);

-- A bounded round, which passes over a sandbox that is in use.  Returns how much it did.
CREATE OR REPLACE FUNCTION stay_internal.run_sandboxes() RETURNS integer LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    providers text[];
    provider text;
    op stay.claimed_operation;
    done integer := 0;
    before integer := -1;
BEGIN
    IF NOT stay_internal.sandbox_is_on() THEN
        RETURN 0;
    END IF;
    providers := ARRAY(SELECT s.provider FROM stay_internal.sandbox s WHERE s.enabled
                       ORDER BY s.provider FOR NO KEY UPDATE SKIP LOCKED);

    WHILE done > before AND done < 50 LOOP
        before := done;
        FOREACH provider IN ARRAY providers LOOP
            done := done + stay_internal.sandbox_returns(provider);
            FOR op IN SELECT * FROM stay.claim_operations('stay.sandbox', provider, 10) LOOP
                PERFORM stay_internal.call_sandbox(stay_internal.next_request(provider), op);
                done := done + 1;
            END LOOP;
        END LOOP;
        done := done + stay_internal.deliver_reports(25);
    END LOOP;
    RETURN done;
END
$$;
