GRANT SELECT ON stay.payments TO stay_reader;
