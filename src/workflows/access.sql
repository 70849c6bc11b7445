GRANT EXECUTE ON FUNCTION stay.confirm, stay.respond TO stay_app;
GRANT EXECUTE ON FUNCTION stay.tick, stay_internal.do_chores TO stay_worker;
GRANT SELECT ON stay.canary TO stay_reader;
