# One tick reports on many listings, so it waits for none: the application here
# takes two guards in the opposite order, which would otherwise deadlock.  Even
# a moment's wait could, and the runner would show it as a message of the log.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE FUNCTION booking(listing int) RETURNS bigint RETURN (SELECT booking_id FROM stay.bookings WHERE listing_id = listing);
    DO $$ BEGIN
        PERFORM stay.enable_sandbox();
        FOR l IN 1 .. 2 LOOP
            PERFORM stay.create_listing(l, 1, 0, 0, 'UTC', 'EUR', 10000);
            PERFORM stay.pay('k', booking_id, 'card') FROM stay.hold('k', l, l, '2027-03-12', '2027-03-15');
        END LOOP;
    END $$;
}

session app
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step retry_2 { SELECT status FROM stay.pay('k', booking(2), 'card'); }
step retry_1 { SELECT status FROM stay.pay('k', booking(1), 'card'); }
step app_commit { COMMIT; }

session runner
setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    SET log_lock_waits = on; SET deadlock_timeout = '1ms'; SET client_min_messages = log;
    BEGIN;
}
step tick { SELECT stay.tick() > 0 AS ticked; }
step states { SELECT listing_id, state FROM stay.bookings ORDER BY 1; }
step runner_commit { COMMIT; }

permutation retry_2 tick states retry_1 runner_commit app_commit tick states
