\echo Use "CREATE EXTENSION stay CASCADE" to load this file. \quit

-- No IF NOT EXISTS: whoever owned such a schema could replace what is in it.
CREATE SCHEMA stay;
CREATE SCHEMA stay_internal;

COMMENT ON SCHEMA stay IS 'The calls, types and views of the stay extension.';
COMMENT ON SCHEMA stay_internal IS 'Private to the stay extension; may change in any release.';

-- Roles belong to the cluster, so another database may have made them.
DO $$
DECLARE
    role_name text;
    member record;
BEGIN
    FOREACH role_name IN ARRAY ARRAY['stay_reader', 'stay_app', 'stay_worker', 'stay_admin'] LOOP
        IF pg_catalog.to_regrole(role_name) IS NULL THEN
            EXECUTE pg_catalog.format('CREATE ROLE %I NOLOGIN', role_name);
        END IF;
    END LOOP;

    FOR member IN
        SELECT * FROM (VALUES ('stay_app', 'stay_reader'),
                              ('stay_admin', 'stay_app'),
                              ('stay_admin', 'stay_worker')) m (name, of_role)
        WHERE NOT pg_catalog.pg_has_role(m.name::name, m.of_role::name, 'MEMBER')
    LOOP
        EXECUTE pg_catalog.format('GRANT %I TO %I', member.of_role, member.name);
    END LOOP;
END
$$;
