# A host's answer against the request's lapse, at noon on the 11th.  The host
# began the statement before that, and "late" after.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION booking() RETURNS bigint
    RETURN (SELECT min(booking_id) FROM stay.bookings WHERE listing_id = id());
    DO $$ BEGIN
        PERFORM nextval('run');
        PERFORM stay.create_listing(id(), id(), 0, 0, 'UTC', 'EUR', 10000, instant_book => false);
        PERFORM stay.confirm(booking_id, 'pay' || id()) FROM stay.hold('k', id(), id(), '2027-03-12', '2027-03-15');
    END $$;
}

teardown
{
    SET stay.clock = '2027-01-11 12:01+00';
    DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
    SELECT b.state, sum(amount) FILTER (WHERE account LIKE 'host_pending:%') AS host,
           sum(amount) FILTER (WHERE account LIKE 'guest_owed:%') AS owed,
           (SELECT count(*) FROM stay.check_invariants()) AS violations
    FROM stay.bookings b LEFT JOIN stay.ledger_entries USING (booking_id)
    WHERE booking_id = booking() GROUP BY 1;
}

session host
setup { SET stay.clock = '2027-01-11 11:59+00'; BEGIN; }
step accept { SELECT outcome, state FROM stay.respond(booking(), true); }
step decline { SELECT outcome, state FROM stay.respond(booking(), false); }
step host_commit { COMMIT; }

session late
setup { SET stay.clock = '2027-01-11 12:01+00'; BEGIN; }
step rival { SELECT outcome FROM stay.hold('rival', id(), 1000 + id(), '2027-03-14', '2027-03-16'); }
step sweep { SELECT stay.tick() > 0 AS ticked; }
step late_commit { COMMIT; }

# The nights go to one of them.
permutation accept rival host_commit late_commit
permutation rival accept late_commit host_commit

# The payment is owed back once.
permutation sweep accept late_commit host_commit
permutation sweep decline late_commit host_commit
permutation decline sweep host_commit late_commit
