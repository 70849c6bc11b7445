CREATE OR REPLACE FUNCTION stay_internal.do_chores() RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    done integer;
BEGIN
    done := stay_internal.fold_tiles();
    done := done + stay_internal.checkpoint_balances();
    done := done + stay_internal.control_jobs();
    PERFORM stay_internal.ask_for_http_worker();
    done := done + stay_internal.pay_hosts();
    done := done + stay_internal.expire_passes();

    -- Last, since the guards that they take keep bookings waiting until commit.
    done := done + stay_internal.advance_bookings();
    done := done + stay_internal.cancel_waived();
    done := done + stay_internal.sweep_bookings();
    RETURN done + stay_internal.run_sandboxes();
END
$$;

-- Not a definer: jobs are claimed, and the caller's deferred triggers fired, as
-- the caller.  Handlers come first, so that no chore's locks are held while they run.
CREATE OR REPLACE FUNCTION stay.tick() RETURNS integer LANGUAGE sql
RETURN stay_internal.run_due_jobs() + stay_internal.do_chores();
COMMENT ON FUNCTION stay.tick IS
    'Does a bounded round of the work that is due, and returns how much it did: 0 when nothing is due.';
