-- Anyone may use the type.  Operators and casts run their functions as the
-- caller, who needs EXECUTE on them but no access to their schema.
DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_catalog.pg_proc
        WHERE pronamespace IN ('stay'::regnamespace, 'stay_internal'::regnamespace)
          AND pg_catalog.starts_with(proname::text, 'nightset_')
    LOOP
        EXECUTE pg_catalog.format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', routine);
    END LOOP;
END
$$;
