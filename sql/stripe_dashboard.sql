-- Refunds made in Stripe's dashboard.  Of each 110.00, the host has 97.00 and the platform 13.00.
\i test/lib/setup.sql
\i test/lib/stripe.sql

-- Two alike are two refunds, at the platform's cost, and count towards a cancellation's.
SELECT pay(1, 'pm'), collect(1, 'pi_1');
SELECT dashboard('re_1', 'pi_1', 500), dashboard('re_2', 'pi_1', 500, 'pending'), dashboard('re_2', 'pi_1', 500), dashboard('re_1', 'pi_1', 500);
SELECT refunds(1), books(1), request();
SELECT events(1);
SELECT refund FROM stay.cancel(booking(1));
SELECT request(), reply(200, refund('re_3', 'pi_1', 10000)), books(1), violations();

-- One that fails is owed, whichever event comes first, and waits for a person.
SELECT pay(2, 'pm'), collect(2, 'pi_2'), pay(3, 'pm'), collect(3, 'pi_3');
SELECT dashboard('re_4', 'pi_2', 3000), dashboard('re_4', 'pi_2', 3000, 'failed'), refunds(2), books(2);
SELECT dashboard('re_5', 'pi_3', 3000, 'failed'), dashboard('re_5', 'pi_3', 3000), refunds(3), books(3);
SELECT wait('13 hours'), request(), violations();
SELECT (stay.retry_disbursement(disbursement_id)).outcome FROM stay.disbursements WHERE booking_id = booking(2);
SELECT request(), reply(200, refund('re_6', 'pi_2', 3000)), refunds(2);

-- Or it is made good in the dashboard.  Reporting that as well pays nothing twice.
SELECT dashboard('re_7', 'pi_3', 3000), refunds(3), books(3);
SELECT (stay.report_disbursement(disbursement_id, 're_7')).outcome, (stay.retry_disbursement(disbursement_id)).outcome
FROM stay.disbursements WHERE status = 'replaced';
SELECT paid, refunded, refund_due, violations() FROM stay.trips WHERE guest_id = 3;

-- It comes before stay's own is sent, which is then only for the rest.
SELECT pay(4, 'pm'), collect(4, 'pi_4'), (stay.cancel(booking(4))).refund;
SELECT dashboard('re_8', 'pi_4', 4000), refunds(4);
SELECT request(), request(true), reply(200, refund('re_9', 'pi_4', 7000)), books(4), violations();

-- Stay's own is on its way.  One that leaves room for it is recorded at once, and one that does not waits for its refusal.
SELECT pay(5, 'pm'), collect(5, 'pi_5'), (stay.refund('k', booking(5), 5000, 'host')).refund, request();
SELECT dashboard('re_10', 'pi_5', 1000), dashboard('re_11', 'pi_5', 10000), refunds(5), violations();
SELECT reply(400, error('invalid_request_error', 'charge_already_refunded')), refunds(5);
SELECT books(5), wait('1 hour'), request(), violations();

-- One that stood for stay's own and fails is sent by stay.
SELECT pay(6, 'pm'), collect(6, 'pi_6'), (stay.cancel(booking(6))).refund;
SELECT dashboard('re_12', 'pi_6', 11000), request(), dashboard('re_12', 'pi_6', 11000, 'failed'), refunds(6);
SELECT wait('1 hour'), request(), reply(200, refund('re_13', 'pi_6', 11000)), books(6), violations();

-- Stay has not heard that its own has failed.
SELECT dashboard('re_14', 'pi_6', 11000);
SELECT hook('evt_1', 'refund.failed', refund('re_13', 'pi_6', 11000, 'failed')), refunds(6), books(6);

-- Nor, here, that the payment was captured.
SELECT pay(7, 'pm'), request(), reply(200, intent('pi_7', 'requires_capture')), request();
SELECT dashboard('re_15', 'pi_7', 2000), reply(200, intent('pi_7', 'succeeded')), refunds(7), books(7);

-- Taking back what was paid ahead for an alteration withdraws it.
SELECT c.outcome FROM stay.hold('k', 2, 8, '2027-08-01', '2027-08-02') h, stay.confirm(h.booking_id, 'cash') c;
SELECT (stay.respond(booking(8), true)).state, (stay.alter_booking('k', booking(8), '2027-08-01', '2027-08-04')).outcome;
SELECT (stay.pay('more', booking(8), 'pm')).status, request(), reply(200, intent('pi_8', 'succeeded', amount => 22000));
SELECT dashboard('re_16', 'pi_8', 22000), refunds(8), books(8);
SELECT status FROM stay.alterations WHERE booking_id = booking(8);

-- Stripe's report agrees: 990.00 has come in, and 740.00 has gone back.
SELECT count(*) FILTER (WHERE status = 'unmatched'), held_by('stripe'), violations() FROM stay.stripe_events;
SELECT lines, matched, missing_in_ledger, missing_at_provider FROM stay.import_settlement('stripe', convert_to(
    E'balance_transaction_id,created,reporting_category,source_id,payment_intent_id,currency,gross,fee,net\n' || (
    SELECT string_agg(format('txn_%s_%s,2027-01-11,%s,%s,pi_%s,eur,%s,0,%6$s', kind, n, kind,
                             CASE kind WHEN 'charge' THEN 'ch_' ELSE 're_' END || n, payment, gross), E'\n')
    FROM (SELECT 'charge', n, n, CASE n WHEN 8 THEN 220 ELSE 110 END FROM generate_series(1, 8) n
          UNION ALL SELECT 'refund', * FROM unnest('{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16}'::int[], '{1,1,1,2,3,2,3,4,4,5,5,6,6,6,7,8}'::int[],
                                                   '{-5,-5,-100,-30,-30,-30,-30,-40,-70,-10,-100,-110,-110,-110,-20,-220}'::int[])
          UNION ALL SELECT 'refund_failure', * FROM (VALUES (4, 2, 30), (5, 3, 30), (12, 6, 110), (13, 6, 110)) f
         ) l (kind, n, payment, gross)), 'UTF8'), period => '[2027-01-10,2027-01-12)', expect => '{}');
SELECT violations();

-- Stay's own is pending, and someone clears its metadata.  It is still one refund.
SELECT request(), pay(9, 'pm'), collect(9, 'pi_9'), (stay.refund('own', booking(9), 2000)).refund;
SELECT request(), reply(200, refund('re_17', 'pi_9', 2000, 'pending'));
SELECT dashboard('re_17', 'pi_9', 2000, 'pending'), refunds(9);
SELECT dashboard('re_17', 'pi_9', 2000), refunds(9), books(9), violations();
