GRANT EXECUTE ON FUNCTION stay.import_listings TO stay_admin;
