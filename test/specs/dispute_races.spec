# Disputes and chargebacks against what they must stop.  The host has two bookings that
# are due, of 97.00 and 194.00, and is paid through a provider.  The first is disputed.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION booking() RETURNS bigint
    RETURN (SELECT min(booking_id) FROM stay.bookings WHERE listing_id = id());
    CREATE OR REPLACE FUNCTION dispute() RETURNS bigint
    RETURN (SELECT dispute_id FROM stay.disputes WHERE listing_id = id());
    CREATE OR REPLACE FUNCTION refund() RETURNS bigint
    RETURN (SELECT min(disbursement_id) FROM stay.disbursements WHERE booking_id = booking());
    DO $$ BEGIN
        PERFORM nextval('run');
        PERFORM stay.define_provider('bank' || id());
        PERFORM stay.create_listing(id(), id(), 0, 0, 'UTC', 'EUR', 10000), stay.set_host(id(), 'iban', true, 'bank' || id());
        PERFORM stay.confirm(booking_id, 'pay' || id()) FROM stay.hold('a', id(), id(), '2027-03-08', '2027-03-09');
        PERFORM stay.confirm(booking_id, 'other' || id()) FROM stay.hold('b', id(), id(), '2027-03-10', '2027-03-12');
    END $$;
}

teardown
{
    SET stay.clock = '2027-03-13 16:00+00';
    DO $$ BEGIN PERFORM stay_internal.pay_hosts(); END $$;
    SELECT string_agg(concat_ws(' ', kind, amount, status), ', ' ORDER BY disbursement_id) AS money,
           (SELECT count(*) FROM stay.check_invariants()) AS violations
    FROM stay.disbursements WHERE payee_id = id();
}

session a
setup { SET stay.clock = '2027-03-13 16:00+00'; }
step a_begin { BEGIN; }
step a_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT dispute() IS NULL AS none; }
step a_open { SELECT outcome FROM stay.open_dispute('k', booking()); }
step a_resolve { SELECT outcome FROM stay.resolve_dispute(dispute(), 1000, 500); }
step a_chargeback { SELECT outcome FROM stay.record_chargeback('pay' || id(), 'cb' || id(), 3000); }
step a_commit { COMMIT; }

session b
setup { SET stay.clock = '2027-03-13 16:00+00'; }
step b_begin { BEGIN; }
step b_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT dispute() IS NULL AS none; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT dispute() IS NULL AS none; }
step b_run { SELECT stay_internal.pay_hosts(); }
step b_claim { SELECT action, amount FROM stay.claim_operations('w', 'bank' || id()); }
step b_fail { SELECT stay.report_operation(operation_key, 'failed') FROM stay.operations WHERE provider = 'bank' || id(); }
step b_resolve { SELECT outcome FROM stay.resolve_dispute(dispute(), 1000, 500); }
step b_withdraw { SELECT outcome FROM stay.withdraw_dispute(dispute()); }
step b_refund { SELECT outcome FROM stay.refund('k', booking(), 5000); }
step b_paid { SELECT outcome FROM stay.report_disbursement(refund(), 'wire'); }
step b_bounce { SELECT outcome FROM stay.report_disbursement(refund(), 'wire', 'closed'); }
step b_reverse { SELECT outcome FROM stay.reverse_chargeback('pay' || id(), 'cb' || id()); }
step b_commit { COMMIT; }

# Whichever comes first, only the other booking is paid.
permutation a_begin a_open b_run a_commit
permutation b_begin b_run a_open b_commit
permutation b_snapshot a_open b_run b_commit
permutation b_serializable a_open b_run b_commit
permutation a_snapshot b_run a_open a_commit

# A worker either has the payout, or never gets it.  If it fails, it is not sent again.
permutation b_run b_begin b_claim a_open b_commit
permutation b_run a_begin a_open b_claim a_commit
permutation b_run b_claim a_begin a_open b_fail a_commit

# A dispute ends once, and a round does not miss its end.
permutation a_open a_begin a_resolve b_resolve a_commit
permutation a_open a_begin a_resolve b_withdraw a_commit
permutation a_open b_begin b_run a_resolve b_commit

# Of a refund of 50.00, a chargeback leaves 20.00 to send, unless it was paid or the chargeback is reversed.
permutation a_begin a_chargeback b_refund a_commit
permutation b_snapshot a_chargeback b_refund b_commit
permutation b_refund b_begin b_paid a_chargeback b_commit
permutation b_refund a_begin a_chargeback b_paid a_commit
permutation b_refund b_paid a_begin a_chargeback b_bounce a_commit
permutation b_refund a_begin a_chargeback b_reverse a_commit
