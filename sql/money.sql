-- Currencies, rounding and exchange rates.
SET datestyle = 'ISO';
SET stay.clock = '2027-01-10 23:30+00';
SET timezone = 'Asia/Tokyo';
\set SHOW_CONTEXT never
\set VERBOSITY terse

SELECT digits, string_agg(currency, ' ' ORDER BY currency)
FROM stay.currencies WHERE digits <> 2 GROUP BY 1 ORDER BY 1;
SELECT count(*), bool_and(stay_internal.check_currency(lower(currency)) = currency
                          AND stay_internal.currency_digits(currency) = digits) AS all_found
FROM stay.currencies;
SELECT stay_internal.check_currency('EURO');
SELECT stay_internal.check_currency('');
SELECT stay_internal.check_currency('XXX');
\echo :SQLSTATE

-- Halves go away from zero, whichever part carries the sign.
SELECT a, n, d, stay_internal.money_scale(a, n, d)
FROM (VALUES (5, 1, 2), (-5, 1, 2), (5, -1, 2), (5, 1, -2), (-5, 1, -2), (4, 1, 3), (5, 1, 3),
             (9223372036854775807, 1000000, 1000000), (-9223372036854775808, 3, 3)) v (a, n, d);
SELECT stay_internal.money_scale(-9223372036854775808, 1, -1);
\echo :SQLSTATE
SELECT stay_internal.money_scale(1, 1, 0);

-- It agrees with numeric, on small values and where the product needs 128 bits.
SELECT count(*) AS cases,
       count(*) FILTER (WHERE stay_internal.money_scale(a, n, d)
                              <> round(a::numeric(60, 40) * n / d)) AS wrong
FROM (SELECT a, n, d
      FROM generate_series(-20, 20) a, generate_series(-3, 3) n, generate_series(-8, 8) d
      WHERE d <> 0
      UNION ALL
      SELECT hashint8extended(i, 1), hashint8extended(i, 2) >> 20, hashint8extended(i, 3) | 1::bigint << 50
      FROM generate_series(1, 5000) i) v;

SET ROLE stay_admin;
SELECT stay.set_exchange_rate('EUR', 'USD', 1.20, '2027-01-08'),
       stay.set_exchange_rate('eur', 'usd', 1.30),
       stay.set_exchange_rate('EUR', 'USD', 1.25),
       stay.set_exchange_rate('EUR', 'USD', 2, '2027-01-11'),
       stay.set_exchange_rate('EUR', 'JPY', 160, '2027-01-09'),
       stay.set_exchange_rate('EUR', 'KWD', 1 / 3.0, '2027-01-09');
SELECT * FROM stay.exchange_rates ORDER BY quote, as_of;
RESET ROLE;

-- The same, direct, inverse and crossed.  Tomorrow's rate is not yet in force.
SELECT a, f, t, stay_internal.exchange(a, f, t)
FROM (VALUES (10000, 'GBP', 'gbp'), (10000, 'EUR', 'USD'), (10000, 'USD', 'EUR'),
             (10000, 'USD', 'JPY'), (480, 'JPY', 'KWD'), (-2, 'EUR', 'USD')) v (a, f, t);

-- Of two common bases the newer wins, and the pair's own rate beats both.
SELECT stay.set_exchange_rate('GBP', 'USD', 1.5), stay.set_exchange_rate('GBP', 'JPY', 150);
SELECT stay_internal.exchange(10000, 'USD', 'JPY');
SELECT stay.set_exchange_rate('USD', 'JPY', 110, '2027-01-03');
SELECT stay_internal.exchange(10000, 'USD', 'JPY');
SELECT stay.set_exchange_rate('JPY', 'USD', 0.008, '2027-01-04');
SELECT stay_internal.exchange(10000, 'USD', 'JPY');

-- That rate serves for seven days after its date.  Then it gives way to the cross
-- rate of the 10th, and when that is stale too there is none.
SET stay.clock = '2027-01-11 23:59+00';
SELECT stay_internal.exchange(10000, 'USD', 'JPY');
SET stay.clock = '2027-01-12 00:00+00';
SELECT stay_internal.exchange(10000, 'USD', 'JPY');
SET stay.clock = '2027-01-18 00:00+00';
SELECT stay_internal.exchange(10000, 'USD', 'JPY');
\echo :SQLSTATE
-- A cross rate is as old as its older half.
SELECT stay_internal.exchange(10000, 'EUR', 'USD');
SELECT stay_internal.exchange(10000, 'KWD', 'USD');
SELECT stay.configure('max_rate_age', '14 days');
SELECT stay_internal.exchange(10000, 'USD', 'JPY');

-- Mistakes.
SELECT stay_internal.exchange(1, 'EUR', 'CHF');
\echo :SQLSTATE
SET stay.clock = '2027-01-07 23:59+00';
SELECT stay_internal.exchange(1, 'EUR', 'USD');
SELECT stay.set_exchange_rate('EUR', 'eur', 1);
SELECT stay.set_exchange_rate('EUR', 'ABC', 1);
SELECT stay.set_exchange_rate('EUR', 'USD', 0);
SELECT stay.set_exchange_rate('EUR', 'USD', 'NaN');
SELECT stay.set_exchange_rate('EUR', 'USD', NULL);
SELECT stay.set_exchange_rate('EUR', 'USD', 1, 'infinity');
SET ROLE stay_app;
SELECT stay.set_exchange_rate('EUR', 'USD', 1);
SELECT digits FROM stay.currencies WHERE currency = 'EUR';
