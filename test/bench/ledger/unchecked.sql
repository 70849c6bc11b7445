\set payer random(1, 1000)
WITH t AS (
    INSERT INTO plain_transaction (key) VALUES (gen_random_uuid()::text) RETURNING transaction_id
)
INSERT INTO plain_entry
SELECT transaction_id, account_id, amount
FROM t, (VALUES (:payer::bigint, -100), (0, 100)) leg (account_id, amount);
