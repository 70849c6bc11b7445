CREATE TYPE stay.violation AS (invariant text, subject text, detail text);
COMMENT ON TYPE stay.violation IS 'A guarantee that does not hold, and where.';
