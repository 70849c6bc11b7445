SELECT stay.open_account('shop', 'USD');
SELECT stay.open_account('payer:' || i, 'USD') FROM generate_series(1, 1000) i;

-- The baseline: a keyed transaction and its entries, with nothing checked.
CREATE TABLE plain_transaction (
    transaction_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    posted_at      timestamptz NOT NULL DEFAULT now(),
    key            text COLLATE "C" NOT NULL UNIQUE
);
CREATE TABLE plain_entry (
    transaction_id bigint NOT NULL,
    account_id     bigint NOT NULL,
    amount         bigint NOT NULL,
    PRIMARY KEY (account_id, transaction_id)
);
