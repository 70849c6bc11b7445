-- Invariants of the money that goes out.

CREATE OR REPLACE FUNCTION stay_internal.check_disbursements()
RETURNS TABLE (disbursement_id bigint, invariant text, subject text, detail text) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT d.disbursement_id, 'refund_overdue', 'disbursement ' || d.disbursement_id,
           format('%s %s for booking %s is still %s', d.amount, d.currency, d.booking_id, d.status)
    FROM stay_internal.disbursement d
    WHERE d.kind = 'refund' AND d.status NOT IN ('paid', 'replaced') AND d.created_at + interval '72 hours' < stay.now()

    UNION ALL
    SELECT r.disbursement_id, 'disbursement_paid_twice', 'disbursement ' || r.disbursement_id,
           format('a %s of %s %s went out as %s', r.kind, r.amount, r.currency,
                  string_agg(r.provider_ref, ' and ' ORDER BY r.provider_ref))
    FROM stay_internal.remitted r
    GROUP BY r.disbursement_id, r.kind, r.amount, r.currency
    HAVING count(*) > 1

    UNION ALL
    SELECT d.disbursement_id, 'disbursement_misstated', 'disbursement ' || d.disbursement_id,
           format('it is %s, but %s', d.status, CASE WHEN r.disbursement_id IS NOT NULL THEN 'the money has gone out'
                                                     WHEN d.status = 'paid' THEN 'no money has gone out'
                                                     ELSE 'no provider has been asked' END)
    FROM stay_internal.disbursement d
    LEFT JOIN (SELECT DISTINCT s.disbursement_id FROM stay_internal.remitted s) r USING (disbursement_id)
    LEFT JOIN stay_internal.operation o ON o.disbursement_id = d.disbursement_id AND o.settled_at IS NULL
    WHERE (d.status = 'paid') <> (r.disbursement_id IS NOT NULL OR d.amount = 0)
       OR d.status = 'processing' AND o.key IS NULL;
END;

-- A payout is judged by what was owed when it was made, so a later refund is no fault.
CREATE OR REPLACE FUNCTION stay_internal.check_payouts()
RETURNS TABLE (host_id bigint, invariant text, subject text, detail text) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH payout AS NOT MATERIALIZED (
        SELECT d.disbursement_id AS payout_id, d.payee_id AS host_id, d.currency COLLATE "C", d.created_at,
               d.amount + d.withheld AS gross,
               lead(d.disbursement_id, 1, 0::bigint) OVER (PARTITION BY d.payee_id, d.currency ORDER BY d.disbursement_id) AS next_id
        FROM stay_internal.disbursement d WHERE d.kind = 'payout' AND d.status <> 'replaced'
    ), compared (payout_id, host_id, currency, gross, owed) AS (
        SELECT p.payout_id, p.host_id, p.currency, p.gross, 0::bigint FROM payout p
        UNION ALL
        SELECT e.payout_id, e.host_id, e.currency, 0::bigint, e.amount
        FROM stay_internal.earning e LEFT JOIN payout p USING (host_id, payout_id)
        WHERE e.payout_id IS NOT NULL AND (e.due_at > p.created_at) IS NOT TRUE
        UNION ALL
        -- A debt that it passed over.  One of the last hour may not have been committed.
        SELECT p.payout_id, p.host_id, p.currency, 0::bigint, e.amount
        FROM stay_internal.earning e
        JOIN payout p ON (p.host_id, p.currency, p.next_id) = (e.host_id, e.currency, coalesce(e.payout_id, 0))
        WHERE e.amount < 0 AND greatest(e.earned_at, e.due_at, e.released_at) + interval '1 hour' < p.created_at
          AND NOT EXISTS (SELECT FROM stay_internal.dispute s
                          WHERE (s.host_id, s.booking_id) = (e.host_id, e.booking_id) AND s.opened_at <= p.created_at
                            AND (s.closed_at < p.created_at) IS NOT TRUE)
    )
    SELECT c.host_id, CASE WHEN sum(c.gross) > sum(c.owed) THEN 'payout_above_owed' ELSE 'payout_below_owed' END,
           'disbursement ' || c.payout_id,
           format('it is for %s %s, and host %s was owed %s', sum(c.gross), c.currency, c.host_id, sum(c.owed))
    FROM compared c
    GROUP BY c.payout_id, c.host_id, c.currency
    HAVING sum(c.gross) <> sum(c.owed);
END;
