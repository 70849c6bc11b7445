GRANT SELECT ON stay.settlement_lines TO stay_reader;

GRANT EXECUTE ON FUNCTION stay.import_settlement, stay.resolve_settlement_line TO stay_admin;
