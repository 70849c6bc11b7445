-- A target is a function fuzz.<name>(input) that returns void, and has rows in fuzz.seed.
-- Its input is bytea, or text, which is then valid in the encoding.  See driver.c.
CREATE SCHEMA fuzz;
CREATE TABLE fuzz.seed (target text NOT NULL, input bytea NOT NULL);

CREATE FUNCTION fuzz.run(target regproc, options text) RETURNS void LANGUAGE c AS 'stay', 'stay_fuzz_run';
CREATE FUNCTION fuzz.receive(bytes bytea, type anyelement) RETURNS anyelement LANGUAGE c AS 'stay', 'stay_fuzz_receive';
CREATE FUNCTION fuzz.checksum(bytes bytea) RETURNS bytea LANGUAGE c AS 'stay', 'stay_fuzz_checksum';

CREATE FUNCTION fuzz.utf8(value text) RETURNS bytea RETURN convert_to(value, 'UTF8');

CREATE PROCEDURE fuzz.add_seeds(target text, VARIADIC inputs text[])
BEGIN ATOMIC
    INSERT INTO fuzz.seed SELECT target, fuzz.utf8(unnest(inputs));
END;

CREATE FUNCTION fuzz.write_seeds(folder text, targets text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    seed record;
BEGIN
    FOR seed IN SELECT *, lo_from_bytea(0, input) AS object FROM fuzz.seed WHERE target = ANY (string_to_array(targets, ' ')) LOOP
        PERFORM lo_export(seed.object, format('%s/%s/seed-%s', folder, seed.target, md5(seed.input)));
    END LOOP;
END $$;

-- NULL if it is not JSON, which is the server's to parse.
CREATE FUNCTION fuzz.json(input text) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN input::jsonb;
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN NULL;
END $$;
