GRANT EXECUTE ON FUNCTION stay.check_invariants TO stay_reader;
