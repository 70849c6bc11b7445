GRANT SELECT ON stay.currencies, stay.exchange_rates TO stay_reader;
GRANT EXECUTE ON FUNCTION stay_internal.currency_list TO stay_reader;

GRANT EXECUTE ON FUNCTION stay.set_exchange_rate, stay.import_exchange_rates TO stay_admin;
