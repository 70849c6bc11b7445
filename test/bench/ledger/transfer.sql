\set payer random(1, 1000)
SELECT stay.transfer(gen_random_uuid()::text, 'payer:' || :payer::text, 'shop', 100, 'USD');
