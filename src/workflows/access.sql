GRANT EXECUTE ON FUNCTION stay.confirm, stay.respond TO stay_app;
GRANT EXECUTE ON FUNCTION stay.tick TO stay_worker;
