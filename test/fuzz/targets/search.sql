-- PostGIS vouches for the bytes of a geometry, so only what it takes in can reach stay.
CREATE FUNCTION fuzz.search_area(input bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    shape geometry;
BEGIN
    BEGIN
        shape := ST_GeomFromEWKB(input);
    EXCEPTION WHEN OTHERS THEN
        RETURN;
    END;
    IF ST_GeometryType(shape) = 'ST_Point' THEN
        PERFORM stay.search(NULL, NULL, NULL, near => shape, radius_km => 50, order_by => 'distance');
    ELSIF shape IS NOT NULL THEN
        ASSERT (SELECT count(*) = count(DISTINCT listing_id) FROM stay.search(shape, NULL, NULL));
    END IF;
EXCEPTION WHEN invalid_parameter_value THEN
END $$;

-- No cursor makes a listing come twice.
CREATE FUNCTION fuzz.search_cursor(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    ASSERT (SELECT count(*) = count(DISTINCT listing_id)
            FROM stay.search(ST_MakeEnvelope(-1, -1, 1, 1, 4326), '2027-03-12', '2027-03-15', order_by => split_part(input, '.', 1), after => input));
EXCEPTION WHEN invalid_parameter_value THEN
END $$;

SELECT stay.load_ranking_model('ranked', convert_from(input, 'UTF8')) FROM fuzz.seed WHERE target = 'model';
INSERT INTO fuzz.seed
SELECT 'search_cursor', fuzz.utf8(cursor)
FROM unnest('{best,price,total,rating,distance}'::text[]) o, stay.search(ST_MakeEnvelope(-1, -1, 1, 1, 4326), '2027-03-12', '2027-03-15', order_by => o);
INSERT INTO fuzz.seed
SELECT 'search_area', ST_AsEWKB(('SRID=4326;' || shape)::geometry, byte_order)
FROM unnest('{NDR,XDR}'::text[]) byte_order, unnest(ARRAY[
    'POINT(0.1 0)', 'POLYGON((0 -1, 1 0, 0 1, 0 -1), (0.1 -0.1, 0.25 0, 0.1 0.1, 0.1 -0.1))',
    'MULTIPOLYGON ZM (EMPTY, ((359 -1 0 0, 361 -1 0 0, 361 1 0 0, 359 1 0 0, 359 -1 0 0)))']) shape;
