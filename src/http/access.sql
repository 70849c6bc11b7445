GRANT SELECT ON stay.allowed_networks TO stay_admin;
GRANT EXECUTE ON FUNCTION stay.set_http_handler, stay.allow_network TO stay_admin;
