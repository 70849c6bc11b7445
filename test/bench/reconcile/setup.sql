-- Payments that the application collected over a month, and Stripe's report of
-- them, in another order.  Of every 1,000 lines one is for another amount and one
-- is for no payment, which leaves a payment unreported.  Reconciliation reads no
-- booking, so there are none.
INSERT INTO stay_internal.payment (
    booking_id, listing_id, amount, refunded, received_at, step, provider_ref, currency, outcome)
SELECT i, i, 5000 + i % 90000, 0, timestamptz '2027-01-01 00:00+00' + i % 30 * interval '1 day', 1,
       'pi_' || left(md5(i::text), 24), 'EUR', 'ok'
FROM generate_series(1, :lines) i;

COPY (
    SELECT 'txn_' || left(md5('t' || booking_id), 24) AS balance_transaction_id,
           received_at::timestamp AS created, 'charge' AS reporting_category,
           'ch_' || left(md5('c' || booking_id), 24) AS source_id,
           provider_ref || CASE WHEN booking_id % 1000 = 1 THEN 'x' ELSE '' END AS payment_intent_id,
           'eur' AS currency, gross, 1.25 AS fee, gross - 1.25 AS net
    FROM stay_internal.payment, round((amount + (booking_id % 1000 = 2)::int) / 100.0, 2) gross
    ORDER BY 1
) TO :'file' (FORMAT csv, HEADER);

VACUUM ANALYZE stay_internal.payment;
