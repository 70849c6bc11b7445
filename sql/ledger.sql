-- Accounts, transfers, postings and their keys.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET stay.clock = '2027-01-10 12:00+00';
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned

-- The SQLSTATE and message of a call that fails.
CREATE FUNCTION error_of(call text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT ' || call;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
CREATE FUNCTION leg(account text, currency text, amount numeric) RETURNS jsonb
    RETURN jsonb_build_object('account', account, 'currency', currency, 'amount', amount);
CREATE VIEW balances AS
SELECT account, currency, stay.balance(account, currency) FROM stay.accounts ORDER BY 1, 2;
GRANT SELECT ON balances TO PUBLIC;

SET ROLE stay_app;
SELECT stay.open_account('bank', 'usd'), stay.open_account('bank', 'EUR'),
       stay.open_account('ann', 'USD', allow_negative => false),
       stay.open_account('ann', 'EUR', allow_negative => false), stay.open_account('bob', 'USD');
SELECT stay.open_account('bank', 'USD');
SELECT error_of($$stay.open_account('ann', 'USD')$$);

-- A retry returns the first id and moves nothing, even when the funds are gone.
SELECT stay.transfer('fund', 'bank', 'ann', 1000, 'USD', memo => 'top-up');
SELECT stay.transfer('spend', 'ann', 'bob', 1000, 'usd');
SELECT stay.transfer('spend', 'ann', 'bob', 1000, 'USD');
SELECT stay.post('spend', jsonb_build_array(leg('ann', 'USD', -1000), leg('bob', 'USD', 1000)));
SELECT * FROM balances;

-- Any other argument is a mistake.
SELECT error_of(call) FROM (VALUES
    ($$stay.transfer('spend', 'ann', 'bob', 999, 'USD')$$),
    ($$stay.transfer('spend', 'bob', 'ann', 1000, 'USD')$$),
    ($$stay.transfer('spend', 'ann', 'bank', 1000, 'USD')$$),
    ($$stay.transfer('spend', 'ann', 'bob', 1000, 'USD', '')$$),
    ($$stay.transfer('fund', 'bank', 'ann', 1000, 'USD')$$),
    ($$stay.transfer('fund', 'bank', 'ann', 1000, 'EUR', 'top-up')$$)) v (call);

-- A call that fails does not use up its key.
SELECT stay.transfer('later', 'ann', 'bob', 300, 'USD');
\echo :SQLSTATE
RESET ROLE;
SET stay.clock = '2027-01-11 12:00+00';
SET ROLE stay_app;
SELECT stay.transfer('refill', 'bank', 'ann', 500, 'USD') > 0,
       stay.transfer('later', 'ann', 'bob', 300, 'USD') > 0;

-- Each currency balances by itself, and funds are judged on an account's net change.
SELECT stay.post('exchange', jsonb_build_array(
    leg('ann', 'USD', -250), leg('ann', 'USD', 50.0), leg('bank', 'USD', 200),
    leg('bank', 'EUR', -160), leg('ann', 'eur', 160))) > 0;
SELECT * FROM balances;
SELECT error_of($$stay.post('exchange', jsonb_build_array(
    leg('ann', 'USD', -250), leg('ann', 'USD', 50), leg('bank', 'USD', 200)))$$);
SELECT error_of($$stay.post('k', jsonb_build_array(
    leg('ann', 'EUR', -100), leg('ann', 'EUR', -100), leg('bank', 'EUR', 200)))$$);

-- as_of includes its own instant.
SELECT t, stay.balance('bob', 'USD', t), stay.balance('ann', 'EUR', t)
FROM unnest('{-infinity, 2027-01-10 11:59:59.999999, 2027-01-10 12:00, 2027-01-11 12:00, infinity}'
            ::timestamptz[]) t;

-- Mistakes.
SELECT error_of(call) FROM (VALUES
    ($$stay.transfer(NULL, 'bank', 'bob', 1, 'USD')$$),
    ($$stay.transfer('', 'bank', 'bob', 1, 'USD')$$),
    ($$stay.transfer('k', 'bank', NULL, 1, 'USD')$$),
    ($$stay.transfer('k', 'bank', 'bob', NULL, 'USD')$$),
    ($$stay.transfer('k', 'bank', 'bob', 0, 'USD')$$),
    ($$stay.transfer('k', 'bank', 'bob', -1, 'USD')$$),
    ($$stay.transfer('k', 'bank', 'bank', 1, 'USD')$$),
    ($$stay.transfer('k', 'bank', 'eve', 1, 'USD')$$),
    ($$stay.transfer('k', 'bank', 'bob', 1, 'EUR')$$),
    ($$stay.transfer('k', 'bank', 'bob', 1, 'ABC')$$),
    ($$stay.transfer('k', 'bank', 'bob', 1, 'USD', repeat('x', 1001))$$),
    ($$stay.balance('eve', 'USD')$$),
    ($$stay.balance(NULL, 'USD')$$),
    ($$stay.open_account(repeat('x', 256), 'USD')$$),
    ($$stay.open_account('eve', 'USD', NULL)$$)) v (call);
SELECT error_of(format('stay.post(%L, %L)', 'k', entries)) FROM (VALUES
    (NULL::jsonb), ('{}'), ('7'), ('[]'), ('[null]'), ('[[1, 2, 3]]'),
    (jsonb_build_array(leg('bob', 'USD', 1) - 'currency')),
    (jsonb_build_array(leg('bob', 'USD', 1) || '{"memo": "x"}')),
    (jsonb_build_array(leg('bob', 'USD', 1) || '{"amount": "1"}')),
    (jsonb_build_array(leg('bob', 'USD', 1), leg('bank', 'USD', -0.5))),
    (jsonb_build_array(leg('bob', 'USD', 0))),
    (jsonb_build_array(leg('bob', 'USD', 1e19))),
    (jsonb_build_array(leg('bob', 'USD', 1))),
    (jsonb_build_array(leg('bob', 'USD', 1), leg('bank', 'EUR', -1))),
    -- These sum to 2^64, which is zero in 64 bits.
    (jsonb_build_array(leg('bob', 'USD', 9223372036854775807), leg('bank', 'USD', 2),
                       leg('ann', 'USD', 9223372036854775807)))) v (entries);

-- A balance stops short of overflow, with or without a row of funds.
SELECT stay.open_account('mint', 'JPY'), stay.open_account('mint 2', 'JPY'),
       stay.open_account('vault', 'JPY', false);
SELECT stay.transfer('all', 'mint', 'vault', 9000000000000000000, 'JPY') > 0;
SELECT error_of($$stay.transfer('k', 'mint 2', 'vault', 1, 'JPY')$$);
SELECT error_of($$stay.transfer('k', 'mint', 'mint 2', 9000000000000000000, 'JPY')$$);
SELECT * FROM balances WHERE currency = 'JPY';
RESET ROLE;

-- A booking opens its accounts, adds up the legs of each, and drops those that come to nothing.
SELECT stay_internal.post_legs(77, 'confirm',
    stay_internal.move('guest:1', 'host_pending:2', 29100, 'USD')
    || stay_internal.move('guest:1', 'platform:revenue', 4000, 'USD') || stay_internal.move('guest:1', 'tax:city', 0, 'USD'),
    reversed => stay_internal.move('guest:1', 'platform:revenue', 100, 'USD')) > 0;
SELECT stay_internal.post_legs(78, NULL, stay_internal.move('guest:3', 'tax:city', 0, 'USD')) IS NULL;
SELECT error_of($$stay_internal.post_legs(78, NULL, '{"(guest:3,USD,-1)", "(tax:city,USD,2)"}')$$);
SELECT error_of($$stay_internal.post_legs(78, NULL, '{"(guest:3,USD,-1)", "(tax:city,EUR,1)"}')$$);
SELECT error_of($$stay_internal.post_legs(78, NULL, stay_internal.move('guest:3', NULL, 1, 'USD'))$$);
SELECT * FROM balances WHERE account LIKE '%:%';
SELECT leg, account, currency, amount, booking_id, posted_at, memo, idempotency_key
FROM stay.ledger_entries WHERE booking_id = 77 OR transaction_id = 1 ORDER BY transaction_id, leg;

-- No posting has locked or updated an account's row.
SELECT count(*) FROM stay_internal.account WHERE xmax::text <> '0';

-- By hand, only stay_admin touches reserved accounts.
SET ROLE stay_app;
SELECT error_of(format('stay.open_account(%L, %L)', prefix || ':9', 'USD'))
FROM unnest('{guest, guest_owed, host_pending, host_paid, platform, tax, provider, guests}'::text[]) prefix;
SELECT error_of($$stay.transfer('k', 'platform:revenue', 'bob', 1, 'USD')$$);
SELECT error_of($$stay.post('k', jsonb_build_array(leg('bob', 'USD', -1), leg('guest:1', 'USD', 1)))$$);
SET ROLE stay_admin;
SELECT error_of($$stay.open_account('provider:bank', 'USD', false)$$);
SELECT stay.open_account('provider:bank', 'USD');
SELECT stay.transfer('sweep', 'platform:revenue', 'provider:bank', 900, 'USD') > 0;

-- A reader reads, in a transaction that could not write.
SET ROLE stay_reader;
SELECT error_of($$stay.transfer('k', 'bank', 'bob', 1, 'USD')$$);
BEGIN READ ONLY;
SELECT stay.balance('platform:revenue', 'USD'), pg_current_xact_id_if_assigned() IS NULL;
RESET ROLE;
SELECT stay.transfer('k', 'bank', 'bob', 1, 'USD');
ROLLBACK;
