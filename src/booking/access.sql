GRANT SELECT ON stay.bookings TO stay_reader;
GRANT EXECUTE ON FUNCTION stay_internal.state_now TO stay_reader;
GRANT EXECUTE ON FUNCTION stay.hold, stay.extend_hold TO stay_app;
