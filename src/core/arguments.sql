-- Checks of arguments for the calls written in PL/pgSQL; see errors.h.

CREATE OR REPLACE FUNCTION stay_internal.require(name text, value "any") RETURNS void
    LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'stay_require';

-- NULL passes.
CREATE OR REPLACE FUNCTION stay_internal.check_range(
    name text, value numeric, low numeric, high numeric)
RETURNS void LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    IF value NOT BETWEEN low AND high THEN
        RAISE invalid_parameter_value
            USING MESSAGE = format('%s must be between %s and %s, not %s', name, low, high, value);
    END IF;
END
$$;

-- A key or reference of the caller's own.
CREATE OR REPLACE FUNCTION stay_internal.check_key(name text, value text) RETURNS void
    LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'stay_check_key';

CREATE OR REPLACE FUNCTION stay_internal.check_choice(name text, value text, VARIADIC choices text[])
RETURNS void LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    PERFORM stay_internal.require(name, value);
    IF value <> ALL (choices) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s must be %s or %s, not "%s"', name, array_to_string(trim_array(choices, 1), ', '),
            choices[cardinality(choices)], value);
    END IF;
END
$$;
