-- Ends some of the holds and requests whose time is up.  It passes over a
-- listing that is in use, so it waits for no booking.  The settings keep it to
-- a scan of booking_open that stops early, whatever the statistics last saw.
CREATE OR REPLACE FUNCTION stay_internal.sweep_bookings() RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    due bigint;
    b stay_internal.booking;
    swept integer := 0;
BEGIN
    FOREACH due IN ARRAY ARRAY(
        SELECT s.booking_id
        FROM stay_internal.booking s JOIN stay_internal.listing_guard g USING (listing_id)
        WHERE (s.state = 'hold' OR s.state = 'pending_host') AND s.expires_at <= stay.now()
        LIMIT 500
        FOR NO KEY UPDATE OF g SKIP LOCKED)
    LOOP
        -- It may have been paid for since the query began.
        b := stay_internal.lock_booking(due);
        IF b.state IN ('hold', 'pending_host') AND b.expires_at <= stay.now() THEN
            PERFORM stay_internal.abandon(b, 'expired');
            swept := swept + 1;
        END IF;
    END LOOP;
    RETURN swept;
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.do_chores() RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    done integer;
BEGIN
    done := stay_internal.fold_tiles();
    done := done + stay_internal.checkpoint_balances();
    done := done + stay_internal.control_jobs();
    -- Last, since the guards that it takes keep bookings waiting until commit.
    RETURN done + stay_internal.sweep_bookings();
END
$$;

-- Not a definer: jobs are claimed, and the caller's deferred triggers fired, as
-- the caller.  Handlers come first, so that no chore's locks are held while they run.
CREATE OR REPLACE FUNCTION stay.tick() RETURNS integer LANGUAGE sql
RETURN stay_internal.run_due_jobs() + stay_internal.do_chores();
COMMENT ON FUNCTION stay.tick IS
    'Does a bounded round of the work that is due, and returns how much it did: 0 when nothing is due.';
