-- The rows of a CSV file, as the composite type of "shape"; see csv.h.
--
-- That type starts with (line integer, problem text).  Its other attributes
-- name the columns to read, of which the first "required" must have values.
-- A bigint is an id, and a numeric is an amount with at most "decimals" decimals.
-- The other types are text, integer, double precision, date and boolean.
CREATE OR REPLACE FUNCTION stay_internal.read_csv(
    shape anyelement, file bytea, name text, required integer, decimals integer)
RETURNS SETOF anyelement
    LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'stay_read_csv';
