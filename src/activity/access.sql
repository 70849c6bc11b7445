GRANT EXECUTE ON FUNCTION stay.log_action TO stay_app;
