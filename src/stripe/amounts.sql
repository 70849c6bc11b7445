-- Stripe's amounts, where they are not the minor units of ISO 4217.  Nothing is
-- rounded: an amount that the other side cannot express is NULL.

-- Stripe's units in one of stay's.  It has two decimals unless its list of
-- currencies says otherwise, so for one that is not on that list this is NULL.
CREATE OR REPLACE FUNCTION stay_internal.stripe_scale(currency text) RETURNS numeric LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN currency IN ('ISK', 'UGX') THEN 100
    WHEN currency = 'MGA' THEN 0.01
    WHEN currency IN ('BIF', 'CLP', 'DJF', 'GNF', 'JPY', 'KMF', 'KRW', 'PYG', 'RWF', 'VND', 'VUV', 'XAF', 'XOF', 'XPF',
                      'BHD', 'JOD', 'KWD', 'OMR', 'TND') THEN 1
    ELSE (SELECT 1 FROM stay_internal.currency_list() c WHERE c.currency = stripe_scale.currency AND c.digits = 2) END;

-- Of three decimals, the last must be 0.
CREATE OR REPLACE FUNCTION stay_internal.to_stripe_amount(amount bigint, currency text)
RETURNS numeric LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT trunc(x) FROM (SELECT amount * stay_internal.stripe_scale(currency)) s (x)
        WHERE x % CASE stay_internal.currency_digits(currency) WHEN 3 THEN 10 ELSE 1 END = 0);

CREATE OR REPLACE FUNCTION stay_internal.from_stripe_amount(amount text, currency text)
RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT x::bigint
        FROM (SELECT substring(amount FROM '^[0-9]{1,16}$')::numeric / stay_internal.stripe_scale(upper(currency COLLATE "C"))) s (x)
        WHERE x % 1 = 0);
