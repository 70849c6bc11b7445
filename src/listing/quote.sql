CREATE OR REPLACE FUNCTION stay.quote(
    listing_id bigint, check_in date, check_out date, guests integer DEFAULT 1)
RETURNS stay.quote_result LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'stay_quote';
COMMENT ON FUNCTION stay.quote IS
    'Says whether a stay can be booked now and, if so, what it costs, line by line.';

CREATE OR REPLACE FUNCTION stay.calendar(listing_id bigint, nights daterange)
RETURNS SETOF stay.calendar_night
    LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 31 AS 'MODULE_PATHNAME', 'stay_calendar';
COMMENT ON FUNCTION stay.calendar IS 'A row for each night: its status, price and rules.';
