CREATE OR REPLACE FUNCTION stay.search(
    area geometry, check_in date, check_out date, guests integer DEFAULT 1,
    min_price bigint DEFAULT NULL, max_price bigint DEFAULT NULL, room_type text DEFAULT NULL,
    amenities text[] DEFAULT NULL, order_by text DEFAULT 'best', page_size integer DEFAULT 18,
    after text DEFAULT NULL, currency text DEFAULT NULL)
RETURNS SETOF stay.search_result
    LANGUAGE c STABLE PARALLEL SAFE COST 1000 ROWS 18 AS 'MODULE_PATHNAME', 'stay_search';
COMMENT ON FUNCTION stay.search IS
    'A page of the listings in an area that can be booked for a stay, with their exact totals.';
