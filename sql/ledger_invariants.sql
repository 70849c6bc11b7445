-- Each of the ledger's invariants fires when its tables are damaged.
SET stay.clock = '2027-01-10 12:00+00';
\pset tuples_only on
\pset format unaligned

SELECT stay.open_account('bank', 'USD'), stay.open_account('ann', 'USD', false),
       stay.open_account('bob', 'USD'), stay.open_account('idle', 'EUR', false);
SELECT stay.transfer('fund', 'bank', 'ann', 500, 'USD');
SELECT count(stay.transfer('k' || i, 'bob', 'bank', 1, 'USD')) FROM generate_series(1, 1100) i;
SELECT stay_internal.checkpoint_balances();
SELECT count(*) FROM stay.check_invariants();

ALTER TABLE stay_internal.entry DISABLE TRIGGER ALL;
ALTER TABLE stay_internal.ledger_transaction DISABLE TRIGGER ALL;
ALTER TABLE stay_internal.account DISABLE TRIGGER ALL;

-- What the check finds after the damage, which is then undone.
CREATE FUNCTION findings(damage text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE damage;
    RETURN QUERY SELECT concat_ws(': ', invariant, subject, detail)
                 FROM stay.check_invariants() ORDER BY 1;
    RAISE no_data_found;
EXCEPTION WHEN no_data_found THEN
END
$$;
SET search_path = public, stay_internal;

SELECT findings('UPDATE entry SET amount = 2 WHERE transaction_id = 1050 AND leg = 2');
SELECT findings('DELETE FROM entry WHERE transaction_id = 1050 AND leg = 1');
SELECT findings('DELETE FROM entry WHERE transaction_id = 1050');
SELECT findings('DELETE FROM ledger_transaction WHERE transaction_id = 1050');
SELECT findings($$UPDATE entry SET currency = 'EUR' WHERE transaction_id = 1050$$);
SELECT findings('UPDATE entry SET amount = amount * 9.1e18 WHERE transaction_id = 1050');
SELECT findings('UPDATE funds SET balance = 499 WHERE balance = 500');
SELECT findings('DELETE FROM funds WHERE balance = 0');
SELECT findings($$UPDATE account SET allow_negative = false WHERE name = 'bob'$$);

-- Folio 0 has the first transfer and 1,022 of the others.
SELECT findings('UPDATE balance_checkpoint SET balance = balance + 1');
SELECT findings($$UPDATE balance_checkpoint SET earliest = 'infinity' WHERE balance > 0$$);
SELECT findings($$UPDATE balance_checkpoint SET latest = '-infinity' WHERE balance > 0$$);
SELECT findings($$UPDATE balance_checkpoint SET horizon = '-infinity' WHERE balance > 0$$);
