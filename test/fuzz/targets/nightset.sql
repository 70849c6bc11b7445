-- Every form of a set reads back as that set, and it has the nights of its multirange.
CREATE FUNCTION fuzz.check_nightset(nights stay.nightset) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ranges constant datemultirange := nights;
    other constant datemultirange := '{[2027-03-01,2027-03-14),[2027-05-20,2027-05-21)}';
BEGIN
    ASSERT nights::text::stay.nightset = nights, 'text';
    ASSERT fuzz.receive(stay_internal.nightset_send(nights), nights) = nights, 'binary';
    ASSERT nights::date[]::stay.nightset = nights, 'array';
    ASSERT cardinality(nights::date[]) = (SELECT coalesce(sum(upper(r) - lower(r)), 0) FROM unnest(ranges) r), 'count';
    ASSERT (nights - other::stay.nightset)::datemultirange = ranges - other, 'difference';
    ASSERT (nights * other::stay.nightset)::datemultirange = ranges * other, 'intersection';
    ASSERT (nights && other::stay.nightset) = (ranges && other), 'overlap';
    ASSERT (nights < other::stay.nightset) = (ranges < other), 'order';
END $$;

CREATE FUNCTION fuzz.nightset_text(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    nights stay.nightset;
BEGIN
    BEGIN
        nights := input;
    EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
        RETURN;
    END;
    ASSERT nights::datemultirange = input::datemultirange, 'it reads as a multirange does';
    PERFORM fuzz.check_nightset(nights);
END $$;

CREATE FUNCTION fuzz.nightset_binary(input bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    nights stay.nightset;
BEGIN
    BEGIN
        nights := fuzz.receive(input, nights);
    EXCEPTION WHEN data_exception OR program_limit_exceeded OR protocol_violation THEN
        RETURN;
    END;
    ASSERT stay_internal.nightset_send(nights) = input, 'a set has one binary form';
    PERFORM fuzz.check_nightset(nights);
END $$;

CALL fuzz.add_seeds('nightset_text', '{}', '{[2027-03-12,2027-03-15),[2027-04-01,2027-04-02]}', '{(1999-12-01,2000-03-05), empty}',
                    '{["4714-11-24 BC","4714-12-01 BC")}', '{[5874897-12-01,5874897-12-31)}');
INSERT INTO fuzz.seed
SELECT 'nightset_binary', stay_internal.nightset_send(convert_from(input, 'UTF8')::stay.nightset)
FROM fuzz.seed WHERE target = 'nightset_text';
