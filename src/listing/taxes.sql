CREATE OR REPLACE VIEW stay.taxes AS
SELECT listing_id, name, percent, per_night, per_guest_night FROM stay_internal.tax;
COMMENT ON VIEW stay.taxes IS 'The taxes of each listing.';

CREATE OR REPLACE FUNCTION stay.set_tax(
    listing_id bigint, name text, percent numeric DEFAULT NULL, per_night bigint DEFAULT NULL,
    per_guest_night bigint DEFAULT NULL, reset text[] DEFAULT '{}', actor_id bigint DEFAULT NULL)
RETURNS stay.result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    stored stay_internal.tax;
    tax stay_internal.tax;
BEGIN
    PERFORM stay_internal.require('name', name),
            stay_internal.check_range('the length of name', length(name), 1, 50),
            stay_internal.check_amount('per_night', per_night, per_guest => true),
            stay_internal.check_amount('per_guest_night', per_guest_night, per_guest => true),
            stay_internal.check_reset(reset, jsonb_build_object(
                'percent', percent, 'per_night', per_night, 'per_guest_night', per_guest_night));
    percent := stay_internal.check_percent('percent', percent);
    IF NOT stay_internal.lock_as_host(listing_id, actor_id) THEN
        RETURN ROW('not_allowed'::text);
    END IF;

    DELETE FROM stay_internal.tax t WHERE t.listing_id = listing_id AND t.name = name
    RETURNING * INTO stored;
    tax := ROW(listing_id, name,
        CASE WHEN 'percent' = ANY (reset) THEN 0 ELSE coalesce(percent, stored.percent, 0) END,
        CASE WHEN 'per_night' = ANY (reset) THEN 0 ELSE coalesce(per_night, stored.per_night, 0) END,
        CASE WHEN 'per_guest_night' = ANY (reset) THEN 0
             ELSE coalesce(per_guest_night, stored.per_guest_night, 0) END);

    IF (tax.percent, tax.per_night, tax.per_guest_night) <> (0, 0, 0) THEN
        INSERT INTO stay_internal.tax SELECT tax.*;
        PERFORM stay_internal.check_range('the number of taxes', count(*), 0, 16)
        FROM stay_internal.tax t WHERE t.listing_id = listing_id;
    END IF;

    IF (tax.percent, tax.per_night, tax.per_guest_night) <>
       (coalesce(stored.percent, 0), coalesce(stored.per_night, 0), coalesce(stored.per_guest_night, 0)) THEN
        PERFORM stay_internal.emit('listing.tax_changed', to_jsonb(tax));
    END IF;
    RETURN ROW('ok'::text);
END
$$;
COMMENT ON FUNCTION stay.set_tax IS
    'Adds or changes a named tax on a listing.  A tax whose parts are all zero is removed.';
