-- A policy is refused as a bad value, or else a booking gets its steps in order of time.
CREATE FUNCTION fuzz.policy(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        PERFORM stay.define_policy('test', fuzz.json(input));
    EXCEPTION WHEN data_exception THEN
        RETURN;
    END;
    ASSERT (SELECT array_agg(until) = array_agg(until ORDER BY until) AND bool_and(ppm BETWEEN 0 AND 1000000)
            FROM stay_internal.policy_steps('test', '2027-03-29', '15:00', 'Europe/Lisbon', stay.now()));
END $$;
CALL fuzz.add_seeds('policy', '[{"notice": "14 days", "grace": "48 hours"}, {"notice": "1 day 2:30", "percent": 50, "nights": 1}, {"percent": 100}]');
