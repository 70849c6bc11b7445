-- What tick does directly, as jobs for the runners; see chores.ddl.sql.

CREATE OR REPLACE FUNCTION stay_internal.sweep_is_due() RETURNS boolean
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN EXISTS (SELECT FROM stay_internal.booking b
               WHERE (b.state = 'hold' OR b.state = 'pending_host') AND b.expires_at <= stay.now());

CREATE OR REPLACE FUNCTION stay_internal.bookings_are_due() RETURNS boolean
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN EXISTS (SELECT FROM stay_internal.due_booking);

CREATE OR REPLACE FUNCTION stay_internal.waivers_are_due() RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM stay_internal.waived_booking);

-- Is there an entry in a folio (of 2^10 ids) that is full, and that no round has gone through?
CREATE OR REPLACE FUNCTION stay_internal.checkpoints_are_due() RETURNS boolean
LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN EXISTS (
    SELECT FROM stay_internal.entry e
    WHERE e.transaction_id >= (SELECT coalesce(max(p.next_folio), 0)::bigint << 10 FROM stay_internal.checkpoint_progress p)
      AND e.transaction_id < (SELECT pg_sequence_last_value('stay_internal.ledger_transaction_id') >> 10 << 10));

-- A large round is followed at once by another, so that a backlog does not go at
-- one round a second.  The two keys take turns, since a running job keeps its own.
CREATE OR REPLACE FUNCTION stay_internal.run_chore(jsonb) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chore constant text := (stay.current_job()).task;
    done constant integer := CASE chore
        WHEN 'stay.expire_holds' THEN stay_internal.sweep_bookings()
        WHEN 'stay.fold_tiles' THEN stay_internal.fold_tiles()
        WHEN 'stay.checkpoint_balances' THEN stay_internal.checkpoint_balances()
        WHEN 'stay.advance_bookings' THEN stay_internal.advance_bookings()
        WHEN 'stay.pay_hosts' THEN stay_internal.pay_hosts()
        WHEN 'stay.cancel_waived' THEN stay_internal.cancel_waived()
        WHEN 'stay.run_sandboxes' THEN stay_internal.run_sandboxes()
        WHEN 'stay.expire_passes' THEN stay_internal.expire_passes()
        WHEN 'stay.start_http' THEN stay_internal.start_http_worker()
        WHEN 'stay.poll_feeds' THEN stay_internal.poll_feeds()
        WHEN 'stay.canary' THEN 0 END;
BEGIN
    IF done >= 50 AND chore IN ('stay.advance_bookings', 'stay.pay_hosts', 'stay.cancel_waived', 'stay.run_sandboxes') THEN
        PERFORM stay_internal.enqueue_as(chore, criticality => 'low',
                                         dedup_key => CASE WHEN $1 ? 'odd' THEN 'even' ELSE 'odd' END,
                                         payload => CASE WHEN $1 ? 'odd' THEN '{}' ELSE '{"odd": true}' END::jsonb);
    END IF;
    RETURN done;
END
$$;

CREATE OR REPLACE VIEW stay.canary AS
SELECT last.finished_at AS last_run_at, last.finished_at - last.run_at AS last_wait,
       (SELECT greatest(stay.now() - min(j.run_at), '0') FROM stay_internal.waiting_job j
        WHERE j.lane >= t.task_id::bigint << 19 AND j.lane < (t.task_id + 1)::bigint << 19
        HAVING count(*) > 0) AS overdue
FROM stay_internal.task t
LEFT JOIN LATERAL (SELECT j.finished_at, j.run_at FROM stay_internal.finished_job j
                   WHERE j.task_id = t.task_id AND j.state = 'done'
                   ORDER BY j.finished_at DESC LIMIT 1) last ON true
WHERE t.name = 'stay.canary';
COMMENT ON VIEW stay.canary IS
    'How long the last canary job took from being due to being done, and how late the next one is.';
