# Cancellations and refunds against each other, against payments and against a
# waiver's batch.  Each permutation has a new hold, of 330.00.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION booking() RETURNS bigint RETURN (SELECT booking_id FROM stay.bookings WHERE guest_id = id());
    DO $$ BEGIN
        PERFORM stay.create_listing(nextval('run'), 1, id(), 0, 'UTC', 'EUR', 10000);
        PERFORM stay.hold('k', id(), id(), '2027-03-12', '2027-03-15');
    END $$;
}

teardown
{
    SELECT state, (SELECT string_agg(amount || ' ' || reason, ', ' ORDER BY disbursement_id)
                   FROM stay.disbursements WHERE booking_id = booking()) AS refunds,
           (SELECT count(*) FROM stay.check_invariants()) AS violations
    FROM stay.bookings WHERE booking_id = booking();
}

session first
setup { SET stay.clock = '2027-01-10 12:00+00'; }
step paid { DO $$ BEGIN PERFORM stay.confirm(booking(), 'pay' || id()); END $$; }
step waived
{
    SELECT stay.declare_waiver('w' || id(), ST_MakeEnvelope(id() - 0.1, -1, id() + 0.1, 1, 4326),
                               '[2027-03-01,2027-04-01)', true);
}
step to_cancel { SELECT sum(to_cancel) FROM stay.waivers; }
step tick { DO $$ BEGIN PERFORM stay.tick(); END $$; }

session a
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step a_cancel { SELECT outcome, refund FROM stay.cancel(booking()); }
step a_refund { SELECT outcome, refundable FROM stay.refund('a', booking(), 20000); }
step a_commit { COMMIT; }

session b
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step repeatable { SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; }
step serializable { SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; }
step b_cancel { SELECT outcome, refund FROM stay.cancel(booking(), 'host'); }
step b_confirm { SELECT outcome, state FROM stay.confirm(booking(), 'pay' || id()); }
step b_refund { SELECT outcome, refundable FROM stay.refund('b', booking(), 20000, 'host'); }
step b_retry { SELECT outcome, refundable FROM stay.refund('a', booking(), 20000); }
step b_commit { COMMIT; }

permutation paid a_cancel b_cancel a_commit b_commit
permutation paid repeatable a_cancel b_cancel a_commit b_commit

permutation a_cancel b_confirm a_commit b_commit
permutation b_confirm a_cancel b_commit a_commit
permutation serializable a_cancel b_confirm a_commit b_commit

permutation paid a_refund b_refund a_commit b_commit
permutation paid a_refund b_retry a_commit b_commit
permutation paid repeatable a_refund b_refund a_commit b_commit
permutation paid a_refund b_cancel a_commit b_commit

# A batch waits for no booking, and comes back for it.
permutation paid waived a_refund tick to_cancel a_commit tick b_commit
