\set ECHO none
\pset format unaligned
\pset null -
\pset footer off
\set SHOW_CONTEXT never
SET search_path = stay, public;

CREATE FUNCTION pg_temp.ids(low bigint, high bigint) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT generate_series(low, high));

-- The share of the items that a filter says it has.
CREATE FUNCTION pg_temp.share(filter bloom, items anyarray) RETURNS float8 LANGUAGE sql AS $$
    SELECT cardinality(array_positions(stay.bloom_contains_many(filter, items), true))::float8 / cardinality(items)
$$;

CREATE FUNCTION pg_temp.binary_of(filter bloom) RETURNS bytea LANGUAGE sql
RETURN stay_internal.bloom_send(filter);

CREATE FUNCTION pg_temp.layers(filter bloom) RETURNS int LANGUAGE sql
RETURN get_byte(decode(filter::text, 'base64'), 2) + 256 * get_byte(decode(filter::text, 'base64'), 3);

-- Reads a binary form as a client would send it, through a file in the data directory.
CREATE TEMP TABLE received (filter bloom);
CREATE FUNCTION pg_temp.receive(field bytea) RETURNS bloom LANGUAGE plpgsql AS $$
DECLARE
    file oid := lo_from_bytea(0, '\x5047434f50590aff0d0a0000000000000000000001'
                                 || int4send(length(field)) || field || '\xffff');
    result stay.bloom;
BEGIN
    PERFORM lo_export(file, 'bloom.copy'), lo_unlink(file);
    COPY received FROM 'bloom.copy' (FORMAT binary);
    DELETE FROM received RETURNING filter INTO result;
    RETURN result;
END $$;

-- Why a text or binary form is refused, or else the filter that it is read as.
CREATE FUNCTION pg_temp.read(form anyelement) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    IF pg_typeof(form) = 'bytea'::regtype THEN
        RETURN pg_temp.receive(form::bytea);
    END IF;
    RETURN form::stay.bloom;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN SQLSTATE || ' ' || detail;
END $$;
\set ECHO all
