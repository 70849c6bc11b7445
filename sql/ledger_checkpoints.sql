-- Checkpoints change how much a balance reads, and never what it says.
SET timezone = 'UTC';
\set VERBOSITY terse
\pset tuples_only on
\pset format unaligned

SELECT stay.open_account('shop', 'USD'), stay.open_account('till', 'USD', false),
       count(stay.open_account('payer ' || i, 'USD'))
FROM generate_series(0, 49) i;
SELECT stay_internal.checkpoint_balances();

-- A transfer a minute from the given time on; one in five goes to the till.
CREATE PROCEDURE pay(label text, count int, start timestamptz) LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..count LOOP
        PERFORM set_config('stay.clock', (start + i * interval '1 minute')::text, true);
        PERFORM stay.transfer(label || i, 'payer ' || i % 50,
                              CASE WHEN i % 5 = 0 THEN 'till' ELSE 'shop' END, i, 'USD');
    END LOOP;
END
$$;
CREATE FUNCTION catch_up(OUT rounds int) LANGUAGE plpgsql AS $$
BEGIN
    rounds := 0;
    WHILE stay_internal.checkpoint_balances() > 0 LOOP
        rounds := rounds + 1;
    END LOOP;
END
$$;
CREATE FUNCTION entries_read(account text, as_of timestamptz = NULL) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before bigint := pg_stat_get_xact_tuples_returned('stay_internal.entry_account'::regclass);
BEGIN
    PERFORM stay.balance(account, 'USD', as_of);
    RETURN pg_stat_get_xact_tuples_returned('stay_internal.entry_account'::regclass) - before;
END
$$;

-- Balances at each checkpoint's own instants, either side of them, and twice a day.
CREATE VIEW comparison AS
SELECT count(*) > 100 AS many,
       count(*) FILTER (WHERE stay.balance(account, 'USD', as_of) <> expected) AS wrong
FROM unnest('{shop, till, payer 7}'::text[]) a (account),
     (SELECT t + step * interval '1 microsecond'
      FROM stay_internal.balance_checkpoint, unnest(ARRAY[earliest, latest]) t, generate_series(-1, 1) step
      UNION SELECT generate_series(timestamptz '2026-12-30', '2027-01-20', '12 hours')
      UNION SELECT NULL) t (as_of),
     LATERAL (SELECT coalesce(sum(amount), 0) AS expected FROM stay.ledger_entries e
              WHERE e.account = a.account AND posted_at <= coalesce(as_of, 'infinity')) e;

-- 12,000 ids fill eleven folios.  A round takes 20,000 entries, so two are needed.
CALL pay('a', 12000, '2027-01-05');
SELECT entries_read('shop');
SELECT catch_up(), catch_up();
SELECT * FROM comparison;

-- The shop has about 820 entries in a folio and the till 205; payers need no checkpoint.
SELECT name, array_agg(end_folio ORDER BY end_folio)
FROM stay_internal.balance_checkpoint JOIN stay_internal.account USING (account_id)
GROUP BY 1 ORDER BY 1;
SELECT entries_read('shop') < 1500, entries_read('shop', '2027-01-08') < 3500, entries_read('till');

-- The clock leaps ahead, then goes back to before the first entry.
CALL pay('b', 10, '2030-01-01');
CALL pay('c', 6000, '2027-01-01');
SELECT catch_up();
SELECT * FROM comparison;
SELECT entries_read('shop', '2027-01-18') < 3500;

-- A round in the transaction that posts, and one that is rolled back with its entries.
BEGIN ISOLATION LEVEL REPEATABLE READ;
CALL pay('d', 3000, '2027-01-14');
SELECT catch_up();
SAVEPOINT s;
CALL pay('e', 3000, '2027-01-15');
SELECT catch_up();
ROLLBACK TO s;
CALL pay('f', 100, '2027-01-16');
COMMIT;
SELECT catch_up();
SELECT * FROM comparison;

-- One wide transaction is summarized too.
SELECT stay.post('wide', jsonb_agg(jsonb_build_object(
    'account', CASE WHEN i % 2 = 0 THEN 'shop' ELSE 'payer 7' END, 'currency', 'USD',
    'amount', 1 - i % 2 * 2))) > 0
FROM generate_series(1, 5000) i;
SELECT catch_up();
SELECT entries_read('shop');

-- Small postings can creep past the limit on a balance; these entries stand for them.
-- Reading it is then an error, rounds go on, and a posting can bring it back.
SELECT stay.open_account('high', 'USD'), stay.open_account('low', 'USD');
WITH id AS (SELECT nextval('stay_internal.ledger_transaction_id') AS id)
INSERT INTO stay_internal.entry
SELECT id, now(), CASE name WHEN 'high' THEN 1e16 ELSE -1e16 END, account_id,
       row_number() OVER (), 4000, 'USD'
FROM id, generate_series(1, 2000), stay_internal.account WHERE name IN ('high', 'low');
CALL pay('g', 1024, '2027-01-17');
SELECT catch_up();
SELECT stay.balance('high', 'USD');
\echo :SQLSTATE
SELECT count(stay.transfer('back ' || i, 'high', 'low', 9000000000000000000, 'USD'))
FROM generate_series(1, 2) i;
SELECT stay.balance('high', 'USD'), stay.balance('low', 'USD'), entries_read('high');
