CREATE OR REPLACE FUNCTION stay_internal.do_chores() RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chore stay_internal.chore;
    done integer := stay_internal.control_jobs();
BEGIN
    PERFORM stay_internal.ask_for_http_worker();
    FOR chore IN SELECT * FROM stay_internal.chore c WHERE c.tick_turn IS NOT NULL ORDER BY c.tick_turn LOOP
        done := done + stay_internal.do_chore(chore);
    END LOOP;
    RETURN done;
END
$$;

-- Not a definer: jobs are claimed, and the caller's deferred triggers fired, as
-- the caller.  Handlers come first, so that no chore's locks are held while they run.
CREATE OR REPLACE FUNCTION stay.tick() RETURNS integer LANGUAGE sql
RETURN stay_internal.run_due_jobs() + stay_internal.do_chores();
COMMENT ON FUNCTION stay.tick IS
    'Does a bounded round of the work that is due, and returns how much it did: 0 when nothing is due.';
