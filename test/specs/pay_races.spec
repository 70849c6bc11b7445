# Paying and reporting against each other, a claim, a cancellation and confirm.
# Each run has its own provider, listing and guest.  The teardown shows what the
# provider holds by the ledger, what is owed back, and what it has been asked.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION booking() RETURNS bigint RETURN (SELECT booking_id FROM stay.bookings WHERE listing_id = id());
    CREATE OR REPLACE FUNCTION claim() RETURNS text
    RETURN (SELECT string_agg(action || ' ' || kind, ', ') FROM stay.claim_operations('w', 'p' || id()));
    CREATE OR REPLACE FUNCTION report(what text, result text, attempt int DEFAULT NULL) RETURNS text
    RETURN (SELECT (stay.report_operation(operation_key, result, attempt, CASE result WHEN 'succeeded' THEN 'ch' || id() END)).outcome
            FROM stay.operations WHERE booking_id = booking() AND kind = what);
    DO $$ BEGIN
        PERFORM nextval('run');
        PERFORM stay.define_provider('p' || id(), is_default => true), stay.create_listing(id(), 1, 0, 0, 'UTC', 'EUR', 10000),
                stay.hold('k', id(), id(), '2027-03-12', '2027-03-15');
    END $$;
}

teardown
{
    SELECT state,
           (SELECT -sum(amount) FROM stay.ledger_entries WHERE account = 'provider:p' || id()) AS held,
           (SELECT sum(amount) FROM stay.ledger_entries WHERE account = 'guest_owed:' || id()) AS owed,
           (SELECT string_agg(kind || ' ' || state, ', ' ORDER BY kind) FROM stay.operations WHERE booking_id = booking()) AS asked,
           (SELECT count(*) FROM stay.check_invariants()) AS violations
    FROM stay.bookings WHERE booking_id = booking();
}

# What has happened before the race.
session before
setup { SET stay.clock = '2027-01-10 12:00+00'; }
step paid { DO $$ BEGIN PERFORM stay.pay('a', booking(), 'card'); END $$; }
step sent { DO $$ BEGIN PERFORM claim(); END $$; }
step authorized { DO $$ BEGIN PERFORM report('authorize', 'succeeded', 1); END $$; }

session a
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step a_pay { SELECT outcome, status FROM stay.pay('a', booking(), 'card'); }
step a_claim { SELECT claim(); }
step a_authorized { SELECT report('authorize', 'succeeded'); }
step a_captured { SELECT report('capture', 'succeeded', 1); }
step a_cancel { SELECT outcome, refund FROM stay.cancel(booking()); }
step a_confirm { SELECT outcome, state FROM stay.confirm(booking(), 'cash' || id()); }
step a_commit { COMMIT; }

session b
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step repeatable { SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; }
step serializable { SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; }
step b_retry { SELECT outcome, status FROM stay.pay('a', booking(), 'card'); }
step b_pay { SELECT outcome, status FROM stay.pay('b', booking(), 'other card'); }
step b_claim { SELECT claim(); }
step b_authorized { SELECT report('authorize', 'succeeded'); }
step b_declined { SELECT report('authorize', 'failed'); }
step b_captured { SELECT report('capture', 'succeeded'); }
step b_cancel { SELECT outcome, refund FROM stay.cancel(booking()); }
step b_confirm { SELECT outcome, state FROM stay.confirm(booking(), 'cash' || id()); }
step b_commit { COMMIT; }

# pay against pay and confirm: one charge, or none.
permutation a_pay b_retry a_commit b_commit
permutation a_pay b_pay a_commit b_commit
permutation repeatable a_pay b_pay a_commit b_commit
permutation a_pay b_confirm a_commit b_commit
permutation a_confirm b_pay a_commit b_commit
permutation serializable a_confirm b_pay a_commit b_commit

# Report against report: one capture, and one payment.
permutation paid sent a_authorized b_authorized a_commit b_commit
permutation paid sent a_authorized b_declined a_commit b_commit
permutation paid sent authorized sent a_captured b_captured a_commit b_commit
permutation paid sent authorized sent repeatable a_captured b_captured a_commit b_commit

# Report against cancel: a void or a refund, whichever comes first.
permutation paid sent a_authorized b_cancel a_commit b_commit
permutation paid sent a_cancel b_authorized a_commit b_commit
permutation paid sent authorized sent a_captured b_cancel a_commit b_commit
permutation paid sent authorized sent a_cancel b_captured a_commit b_commit
permutation paid sent authorized sent repeatable a_captured b_cancel a_commit b_commit
permutation paid sent authorized sent serializable a_cancel b_captured a_commit b_commit

# A claim waits for nobody, and what it has handed out is not taken to be unsent.
permutation paid a_claim b_claim a_commit b_commit
permutation paid a_claim b_authorized a_commit b_commit
permutation paid a_authorized b_claim a_commit b_commit
permutation paid a_claim b_cancel a_commit b_commit
permutation paid a_cancel b_claim a_commit b_commit
permutation paid repeatable a_claim b_cancel a_commit b_commit
