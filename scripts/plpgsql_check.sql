-- Prints what plpgsql_check finds in stay's functions, under their own search_path.
CREATE EXTENSION plpgsql_check;
SET search_path = pg_catalog, pg_temp;

SELECT format('%s line %s: %s: %s', p.oid::regproc, c.lineno, c.level, c.message)
FROM pg_proc p
JOIN pg_language l ON l.oid = p.prolang
LEFT JOIN pg_trigger t ON t.tgfoid = p.oid
CROSS JOIN LATERAL public.plpgsql_check_function_tb(
    p.oid, coalesce(t.tgrelid, 0), fatal_errors => false, extra_warnings => true,
    security_warnings => true) c
WHERE l.lanname = 'plpgsql'
  AND p.pronamespace IN ('stay'::regnamespace, 'stay_internal'::regnamespace);
