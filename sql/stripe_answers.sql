-- What each of Stripe's answers means, and when a lookup may say that it found nothing.
\i test/lib/setup.sql
\i test/lib/stripe.sql

-- Gives an answer and undoes it.  Also shows the limit, which starts at 4, and a long wait.
CREATE FUNCTION try(status int, body text, headers jsonb DEFAULT '{}', error text DEFAULT NULL, was_sent boolean DEFAULT true)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    seen text;
BEGIN
    seen := reply(status, body, headers, error, was_sent);
    seen := concat_ws(', ', seen, (SELECT 'limit ' || current_limit FROM stay.downstreams WHERE current_limit <> 4),
                      (SELECT 'wait ' || max(run_at - stay.now()) FROM stay.jobs WHERE run_at > stay.now() + '10 s'));
    RAISE no_data_found;
EXCEPTION WHEN no_data_found THEN
    RETURN seen;
END $$;

SELECT pay(1, 'pm_a&b=é'), request(true);
SELECT try(200, intent('pi_1', s)) FROM unnest('{requires_capture,succeeded,requires_action,processing,canceled}'::text[]) s;

-- Stripe has refused it.
SELECT try(402, error('card_error', 'card_declined', jsonb_build_object(
           'decline_code', 'insufficient_funds', 'payment_intent', intent('pi_1', 'requires_payment_method')::jsonb)))
UNION ALL SELECT try(400, error('invalid_request_error', 'amount_too_small'))
UNION ALL SELECT try(404, error('invalid_request_error'));

-- It has certainly done nothing.
SELECT try(401, error('invalid_request_error', more => '{"message": "Invalid API Key provided: sk_test_key"}'))
UNION ALL SELECT try(403, error('invalid_request_error'))
UNION ALL SELECT try(429, error('invalid_request_error', 'rate_limit'), '{"retry-after": "90"}')
UNION ALL SELECT try(400, error('invalid_request_error', 'rate_limit'))
UNION ALL SELECT try(0, '', error => 'cannot_connect', was_sent => false)
UNION ALL SELECT try(0, '', error => 'timeout', was_sent => false);

-- Nobody can tell.
SELECT try(409, error('idempotency_error', 'idempotency_key_in_use'))
UNION ALL SELECT try(400, error('idempotency_error'))
UNION ALL SELECT try(400, error('invalid_request_error', 'lock_timeout'), '{"stripe-should-retry": "true"}')
UNION ALL SELECT try(400, '<html>a proxy</html>')
UNION ALL SELECT try(424, error('invalid_request_error'))
UNION ALL SELECT try(500, error('api_error'))
UNION ALL SELECT try(503, '', '{"retry-after": "30"}')
UNION ALL SELECT try(0, '', error => 'timeout')
UNION ALL SELECT try(200, '{"id": "pi_1", "obj', error => 'timeout')
UNION ALL SELECT try(200, '<html>a portal</html>')
UNION ALL SELECT try(200, intent('pi_1', 'requires_capture', amount => 110));

-- The lookup lists from 11:55 to 14:05.  Only a whole list, by a clock like ours, proves absence.
SELECT reply(500, ''), wait('1 minute'), request();
SELECT try(200, page(false))
UNION ALL SELECT try(200, page(false), '{"date": "Sun, 10 Jan 2027 11:55:59 GMT"}')
UNION ALL SELECT try(200, '{"data": []}')
UNION ALL SELECT try(200, page(true))
UNION ALL SELECT try(404, error('invalid_request_error'))
UNION ALL SELECT try(429, '');

-- Each page renews the lease, of which a request has nine tenths.
SELECT wait('50 seconds'), reply(200, page(true, intent('pi_8', 'succeeded', '{"metadata": {}}'), intent('pi_7', 'canceled', '{"metadata": {}}')));
SELECT (call).timeout_ms FROM in_hand;
SELECT wait('50 seconds'), try(200, page(true, intent('pi_1', 'requires_capture')));
SELECT reply(200, page(false));

-- While the first send is in doubt, a refusal of the second stands only if the first did nothing.
SELECT wait('1 minute'), request(), reply(400, error('invalid_request_error', 'resource_missing'));
SELECT try(200, page(false));
SELECT reply(200, page(false, intent('pi_1', 'requires_capture')));

-- A refused capture is judged by the payment.
SELECT request(), reply(400, error('invalid_request_error', 'payment_intent_unexpected_state'));
SELECT try(200, intent('pi_1', 'requires_capture'))
UNION ALL SELECT try(200, intent('pi_1', 'canceled', '{"cancellation_reason": "expired"}'))
UNION ALL SELECT try(200, intent('pi_1', 'canceled', '{"cancellation_reason": "fraudulent"}'))
UNION ALL SELECT try(200, intent('pi_1', 'succeeded', '{"amount_received": 8000}'))
UNION ALL SELECT try(500, '');
SELECT reply(200, intent('pi_1', 'succeeded')), status(1);

-- A refund that is pending is read by its id, and a 404 does not make it missing.
SELECT refund FROM stay.cancel(booking(1));
SELECT request(true), reply(0, '', error => 'timeout');
SELECT wait('1 minute'), request(), reply(200, page(false, refund('re_1', 'pi_1', 11000, 'pending')));
SELECT wait('1 minute'), request(), try(404, error('invalid_request_error', 'resource_missing'));
SELECT try(200, refund('re_1', 'pi_1', 11000, 'failed', '{"failure_reason": "expired_or_canceled_card"}'));
SELECT reply(200, refund('re_1', 'pi_1', 11000)), refunds(1);

-- A declined request is voided.  If someone has captured it in the dashboard, it is refunded.
SELECT pay(2, 'pm_2', 2), request(), reply(200, intent('pi_2', 'requires_capture'));
SELECT state FROM stay.respond(booking(2), false);
SELECT request(), try(200, intent('pi_2', 'canceled')), reply(400, error('invalid_request_error', 'payment_intent_unexpected_state'));
SELECT reply(200, intent('pi_2', 'succeeded')), refunds(2);
SELECT request(), reply(200, refund('re_2', 'pi_2', 11000));

-- A saved method: the guest is there for the deposit, and not for the balance until they pay it.
SELECT d.outcome FROM stay.hold('k', 1, 3, '2027-06-04', '2027-06-05') h, stay.set_deposit(h.booking_id, 25, '2027-01-11') d;
SELECT pay(3, 'cus_3/pm_3'), request(true);
SELECT reply(200, intent('pi_3', 'requires_action', '{"client_secret": "pi_3_secret"}', 2750)), status(3);
SELECT wait('15 seconds'), request(), reply(200, intent('pi_3', 'requires_capture', amount => 2750));
SELECT request(), reply(200, intent('pi_3', 'succeeded', amount => 2750)), wait('1 day');
CALL tick();
SELECT request(true), reply(402, error('card_error', 'authentication_required')), status(3);
SELECT status FROM stay.pay('again', booking(3), 'cus_3/pm_3');
SELECT request(true), reply(200, intent('pi_4', 'requires_confirmation', amount => 8250));
SELECT wait('1 hour'), request(), reply(200, intent('pi_4', 'requires_confirmation', amount => 8250));

-- Defining the provider again keeps it connected, and Stripe's keys still last only a day.
SELECT stay.define_provider('stripe', key_lifetime => '7 days', lease => '2 minutes');
SELECT stay.set_host(10, 'acct_10', true, 'stripe'), pay(5, 'pm_5'), collect(5, 'pi_5');
SELECT outcome FROM stay.cancel(booking(3), 'platform');
SELECT request(), reply(200, refund('re_3', 'pi_3', 2750)), wait('150 days');
CALL tick();
SELECT request(true), reply(502, '');
SELECT wait('1 minute'), request(), try(200, page(false, object('transfer', 'tr_1', NULL, 9700, '{}')));
SELECT reply(200, page(false)), wait('1 day'), request(), reply(200, page(false));

-- Without its keys it is left to outside workers.
SELECT stay.disconnect_stripe(), request();
SELECT action, kind, amount FROM stay.claim_operations('w', 'stripe');
SELECT violations();
