\set ECHO none
-- What the check finds after the damage, which is then undone.
CREATE FUNCTION findings(damage text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE damage;
    RETURN QUERY SELECT concat_ws(': ', invariant, subject, detail) COLLATE "C"
                 FROM stay.check_invariants() ORDER BY 1;
    RAISE no_data_found;
EXCEPTION WHEN no_data_found THEN
END
$$;
SET search_path = public, stay_internal;
\pset tuples_only on
\pset format unaligned
\set ECHO all
