\set ECHO none
-- How a story starts: a fixed clock, on a Sunday, and output that reads well.
SET stay.clock = '2027-01-10 12:00+00';
SET timezone = 'UTC';
SET datestyle = 'ISO';
\set SHOW_CONTEXT never
\pset null -
\pset footer off
\set ECHO all
