-- What comes over HTTP, and what is put into requests.  No target sends anything.
SELECT stay.connect_stripe('sk_test_key', 'whsec_secret', base_url => 'http://127.0.0.1:9');

CREATE FUNCTION fuzz.sign(body bytea) RETURNS text
RETURN 'v1=' || encode(stay_internal.hmac_sha256('whsec_secret', '1799582400.' || body), 'hex');

-- No header raises an error, and none passes without the one right signature.
CREATE FUNCTION fuzz.stripe_signature(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    outcome constant text := (stay.receive_stripe_event('{}', input)).outcome;
BEGIN
    ASSERT outcome = 'bad_signature' OR string_to_array(input, ',') @> ARRAY['t=1799582400', fuzz.sign('{}')], outcome;
END $$;
CALL fuzz.add_seeds('stripe_signature', 't=1799582400,' || fuzz.sign('{}'), 'v0=00,' || fuzz.sign('') || ',t=1');

-- Nor does any body that is signed, or Stripe would send it again for days.
CREATE FUNCTION fuzz.stripe_event(input bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    ASSERT (stay.receive_stripe_event(input, 't=1799582400,' || fuzz.sign(input))).outcome IN ('ok', 'unmatched', 'ignored', 'bad_event');
END $$;
CALL fuzz.add_seeds('stripe_event',
    '{"id":"e","type":"refund.failed","data":{"object":{"id":"r","object":"refund","amount":5,"currency":"eur","status":"failed","payment_intent":"p"}}}',
    '{"id":"e","type":"charge.dispute.closed","data":{"object":{"id":"d","amount":500,"currency":"isk","status":"lost",
      "balance_transactions":[{"amount":-500,"fee":15,"currency":"eur"},{"amount":2e2,"fee":-15,"currency":"eur"}]}}}');

-- The same, where few changes spoil the JSON: each line is the value of one field, as JSON or else as a string.
CREATE FUNCTION fuzz.stripe_fields(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v constant jsonb[] := ARRAY(SELECT coalesce(fuzz.json(line), to_jsonb(line)) FROM string_to_table(input, E'\n') line LIMIT 10);
    object constant jsonb := jsonb_build_object(
        'id', 'x', 'object', v[1], 'status', v[2], 'amount', v[3], 'amount_received', v[3], 'currency', v[4], 'payment_intent', v[5],
        'metadata', v[5], 'balance_transactions', jsonb_build_array(jsonb_build_object('amount', v[6], 'fee', v[7], 'currency', v[8]),
                                                                    jsonb_build_object('amount', v[9], 'fee', v[10], 'currency', v[4])));
BEGIN
    PERFORM fuzz.stripe_event(fuzz.utf8(jsonb_build_object('id', type, 'type', type, 'data', jsonb_build_object('object', object))::text))
    FROM unnest('{charge.dispute.closed,refund.updated,payment_intent.succeeded}'::text[]) type;
END $$;
CALL fuzz.add_seeds('stripe_fields', E'dispute\nlost\n500\neur\np\n-5e2\n15\neur\n2\n-15', E'refund\nfailed\n1\nisk\n{}\n[-1]\n[]\nnull\n[1]\ntrue');

-- The value of a response's header, in each of those that stay reads.
CREATE FUNCTION fuzz.response_headers(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    response constant stay_internal.http_response := ROW(429, jsonb_build_object('retry-after', input, 'date', input), '', NULL, true);
BEGIN
    ASSERT coalesce(stay_internal.retry_after(response), '0') BETWEEN '0' AND '24 hours';
    ASSERT stay_internal.stripe_clock_agrees(response) IS NOT NULL;
END $$;
CALL fuzz.add_seeds('response_headers', '120', 'Sun, 10 Jan 2027 12:01:00 GMT', 'Sunday, 10-Jan-27 12:01:00 GMT', 'Sun Jan 10 12:01:00 2027');

-- Nothing that is accepted can break a request's lines, and a secret reads back as its key.
CREATE FUNCTION fuzz.request_parts(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF input LIKE '{%' THEN
        ASSERT NOT EXISTS (SELECT FROM unnest(stay_internal.header_lines(fuzz.json(input))) l WHERE l !~ '^[!-9;-~]+: [ -~]+$');
    ELSIF input LIKE 'w%' THEN
        ASSERT stay_internal.webhook_key(stay_internal.webhook_secret(stay_internal.webhook_key(input))) = stay_internal.webhook_key(input);
    ELSIF input LIKE 'h%' THEN
        PERFORM stay_internal.check_url('url', input);
        ASSERT translate(input, E' \t\r\n', '') = input;
    ELSIF stay_internal.address_is_allowed(input, '{}') THEN
        ASSERT NOT input::inet <<= ANY ('{10.0.0.0/8, 127.0.0.0/8, 192.168.0.0/16, ::1, ::ffff:127.0.0.0/104, fc00::/7}');
    END IF;
EXCEPTION WHEN invalid_parameter_value THEN
END $$;
CALL fuzz.add_seeds('request_parts', '{"X-Key": "a\u0020b", "content-type": "text/plain"}', stay_internal.webhook_secret(sha256('')),
                    'https://example.invalid/a?b', '127.0.0.1', '::ffff:10.0.0.1', '2001:db8::1');
