# Confirming against itself, a rival, a block and the sweep.  The hold expires at
# 12:15; "early" began its statement before that, and "late" after.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION booking(sign int DEFAULT 1) RETURNS bigint
    RETURN (SELECT min(booking_id) FROM stay.bookings WHERE listing_id = sign * id());
    DO $$ BEGIN
        PERFORM nextval('run');
        PERFORM stay.create_listing(l, 1, 0, 0, 'UTC', 'EUR', 10000), stay.hold('k', l, l, '2027-03-12', '2027-03-15')
        FROM unnest(ARRAY[id(), -id()]) l;
    END $$;
}

teardown
{
    SET stay.clock = '2027-01-10 12:16+00';
    SELECT b.state, sum(amount) FILTER (WHERE account LIKE 'guest:%') AS guest,
           sum(amount) FILTER (WHERE account LIKE 'guest_owed:%') AS owed,
           (SELECT count(*) FROM stay.check_invariants()) AS violations
    FROM stay.bookings b LEFT JOIN stay.ledger_entries USING (booking_id)
    WHERE booking_id = booking() GROUP BY 1;
}

session early
setup { SET stay.clock = '2027-01-10 12:14+00'; BEGIN; }
step confirm { SELECT outcome, state FROM stay.confirm(booking(), 'pay' || id()); }
step extend { SELECT outcome, state FROM stay.extend_hold(booking(), '2027-01-10 13:00+00'); }
step early_commit { COMMIT; }

session late
setup { SET stay.clock = '2027-01-10 12:16+00'; BEGIN; }
step repeatable { SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; }
step retry { SELECT outcome, state FROM stay.confirm(booking(), 'pay' || id()); }
step pay_again { SELECT outcome, state FROM stay.confirm(booking(), 'again' || id()); }
step misuse_ref
{
    DO $$ BEGIN PERFORM stay.confirm(booking(-1), 'pay' || id());
    EXCEPTION WHEN OTHERS THEN RAISE NOTICE 'refused with %', SQLSTATE; END $$;
}
step rival { SELECT outcome FROM stay.hold('rival', id(), 1000 + id(), '2027-03-14', '2027-03-16'); }
step block { SELECT outcome FROM stay.block(id(), '[2027-03-14,2027-03-16)'); }
step sweep { SELECT stay.tick() > 0 AS ticked; }
step late_commit { COMMIT; }

permutation confirm retry early_commit late_commit
permutation confirm pay_again early_commit late_commit
permutation confirm misuse_ref early_commit late_commit
permutation repeatable confirm retry early_commit late_commit

permutation confirm rival early_commit late_commit
permutation rival confirm late_commit early_commit
permutation block confirm late_commit early_commit
permutation extend rival early_commit late_commit
permutation rival extend late_commit early_commit

# The sweep waits for no booking, and a booking that it swept comes back.
permutation confirm sweep early_commit late_commit
permutation sweep confirm late_commit early_commit
