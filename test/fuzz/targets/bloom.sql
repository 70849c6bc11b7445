-- A filter that was taken in reads back as it came, and can be used like any other.
CREATE FUNCTION fuzz.check_bloom(filter stay.bloom, sent bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    items constant bigint[] := '{1,2,3,4,5,6,7,8}';
    grown stay.bloom;
BEGIN
    ASSERT stay_internal.bloom_send(filter) = sent, 'binary';
    ASSERT stay_internal.bloom_send(filter::text::stay.bloom) = sent, 'text';
    ASSERT stay.bloom_estimated_count(filter) >= 0, 'count';
    ASSERT stay.bloom_estimated_error(filter) BETWEEN 0 AND 1, 'error';

    -- A filter of great capacity rightly grows by megabytes, which would slow the search.
    IF substr(sent, 7, 2) <> '\x0000' OR length(sent) > 100 AND get_byte(sent, 5) > 0 THEN
        RETURN;
    END IF;
    BEGIN
        grown := stay.bloom_union(stay.bloom_add_many(filter, items), filter);
    EXCEPTION WHEN datatype_mismatch OR program_limit_exceeded THEN
        RETURN;
    END;
    ASSERT true = ALL (stay.bloom_contains_many(grown::text::stay.bloom, items)), 'no false negative';
END $$;

CREATE FUNCTION fuzz.bloom_text(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    filter stay.bloom;
BEGIN
    BEGIN
        filter := input;
    EXCEPTION WHEN invalid_text_representation THEN
        RETURN;
    END;
    PERFORM fuzz.check_bloom(filter, stay_internal.bloom_send(filter));
END $$;

-- The input lacks its checksum.
CREATE FUNCTION fuzz.bloom_binary(input bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    sent constant bytea := input || fuzz.checksum(input);
    filter stay.bloom;
BEGIN
    BEGIN
        filter := fuzz.receive(sent, filter);
    EXCEPTION WHEN invalid_binary_representation THEN
        RETURN;
    END;
    PERFORM fuzz.check_bloom(filter, sent);
END $$;

INSERT INTO fuzz.seed
SELECT s.*
FROM unnest(ARRAY[stay.bloom_new(1, 0.5), stay.bloom_add(stay.bloom_new(10), 'a'::text),
                  stay.bloom_add_many(stay.bloom_new(2, 0.1), '{11,12,13,14,15,16,17,18,19}'::bigint[])]) filter,
     stay_internal.bloom_send(filter) sent,
     LATERAL (VALUES ('bloom_text', fuzz.utf8(filter::text)), ('bloom_binary', substr(sent, 1, length(sent) - 8))) s;
