GRANT EXECUTE ON FUNCTION stay.search TO stay_reader;
GRANT EXECUTE ON FUNCTION stay.rebuild_tiles TO stay_admin;
