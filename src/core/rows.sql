-- Rows without a query, for the hot paths in PL/pgSQL; see rows_sql.c.

-- The last row of shape's table that has this key in the index's first column, or NULL.
CREATE OR REPLACE FUNCTION stay_internal.find_row(shape anyelement, index regclass, key "any")
RETURNS anyelement LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'stay_find_row';

-- With "if_new" it is ON CONFLICT DO NOTHING.  Returns whether the row went in.
CREATE OR REPLACE FUNCTION stay_internal.insert_row(whole anyelement, if_new boolean DEFAULT false)
RETURNS boolean LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'stay_insert_row';
