-- What tick does directly, as jobs for the runners; see chores.ddl.sql.

CREATE OR REPLACE FUNCTION stay_internal.sweep_is_due() RETURNS boolean
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN EXISTS (SELECT FROM stay_internal.booking b
               WHERE (b.state = 'hold' OR b.state = 'pending_host') AND b.expires_at <= stay.now());

-- Is there an entry in a folio (of 2^10 ids) that is full, and that no round has gone through?
CREATE OR REPLACE FUNCTION stay_internal.checkpoints_are_due() RETURNS boolean
LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN EXISTS (
    SELECT FROM stay_internal.entry e
    WHERE e.transaction_id >= (SELECT coalesce(max(p.next_folio), 0)::bigint << 10 FROM stay_internal.checkpoint_progress p)
      AND e.transaction_id < (SELECT pg_sequence_last_value('stay_internal.ledger_transaction_id') >> 10 << 10));

CREATE OR REPLACE FUNCTION stay_internal.run_chore(jsonb) RETURNS integer
LANGUAGE sql SET search_path = pg_catalog, pg_temp
RETURN CASE (stay.current_job()).task
    WHEN 'stay.expire_holds' THEN stay_internal.sweep_bookings()
    WHEN 'stay.fold_tiles' THEN stay_internal.fold_tiles()
    WHEN 'stay.checkpoint_balances' THEN stay_internal.checkpoint_balances()
    WHEN 'stay.canary' THEN 0 END;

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
