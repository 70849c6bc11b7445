\set ECHO none
-- A guest clicks on these listings in turn, and may book one.
CREATE FUNCTION pg_temp.visit(session text, listings bigint[], booked bigint DEFAULT NULL) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO stay_internal.action SELECT nextval('stay_internal.activity_id'), stay.now(), id, session, 'click' FROM unnest(listings) id;
    INSERT INTO stay_internal.action SELECT nextval('stay_internal.activity_id'), stay.now(), booked, session, 'book' WHERE booked IS NOT NULL;
$$;

-- So many random ids out of a run of them.
CREATE FUNCTION pg_temp.some(how_many int, first int, choices int) RETURNS bigint[] LANGUAGE sql AS $$
    SELECT array_agg(first + floor(random() * choices)::bigint) FROM generate_series(1, how_many)
$$;

CREATE FUNCTION pg_temp.cosine(a real[], b real[]) RETURNS float8 IMMUTABLE
RETURN (SELECT sum(x::float8 * y) / sqrt(sum(x::float8 * x) * sum(y::float8 * y)) FROM unnest(a, b) v (x, y));
\set ECHO all
