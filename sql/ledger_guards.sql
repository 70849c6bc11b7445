-- What the ledger refuses even to its owner, who can write the tables directly.
SET timezone = 'UTC';
SET stay.clock = '2027-01-10 12:00+00';
\set VERBOSITY terse
\pset tuples_only on
\pset format unaligned

SELECT stay.open_account('a', 'USD'), stay.open_account('b', 'USD'), stay.open_account('c', 'EUR');
SELECT stay.transfer('first', 'a', 'b', 100, 'USD');

CREATE PROCEDURE put(id bigint, leg int, legs int, account text, amount bigint, currency text = 'USD')
BEGIN ATOMIC
    INSERT INTO stay_internal.entry
    SELECT id, stay.now(), amount, a.account_id, leg, legs, put.currency
    FROM stay_internal.account a WHERE a.name = account;
END;

-- Nothing changes, not even for a replication tool.
SET session_replication_role = replica;
UPDATE stay_internal.entry SET amount = -amount;
\echo :SQLSTATE
DELETE FROM stay_internal.entry;
TRUNCATE stay_internal.entry;
UPDATE stay_internal.ledger_transaction SET key = 'other';
DELETE FROM stay_internal.ledger_transaction;
TRUNCATE stay_internal.ledger_transaction;
UPDATE stay_internal.account SET name = 'z';
DELETE FROM stay_internal.account;
TRUNCATE stay_internal.account;
CALL put(10, 1, 1, 'a', 5);
\echo :SQLSTATE
RESET session_replication_role;
DELETE FROM stay.ledger_entries;

-- An old transaction takes no more entries, even a pair that balances.
BEGIN; CALL put(1, 3, 4, 'a', 5); CALL put(1, 4, 4, 'b', -5); COMMIT;
\echo :SQLSTATE
BEGIN; CALL put(1, 3, 2, 'a', 5); CALL put(1, 4, 2, 'b', -5); COMMIT;
BEGIN; CALL put(1, 0, 2, 'a', 5); CALL put(1, -1, 2, 'b', -5); COMMIT;
CALL put(1, 2, 2, 'a', 5);

-- The check waits for the commit, and legs may come in any order.
BEGIN; CALL put(10, 2, 2, 'a', -5); CALL put(10, 1, 2, 'b', 5); COMMIT;
\set VERBOSITY default
BEGIN; CALL put(11, 1, 2, 'a', -5); CALL put(11, 2, 2, 'b', 4); COMMIT;
\set VERBOSITY terse
BEGIN; CALL put(11, 1, 2, 'a', -5); CALL put(11, 2, 2, 'c', 5, 'EUR'); COMMIT;
BEGIN; CALL put(11, 1, 2, 'a', -5); CALL put(11, 2, 2, 'c', 5, 'USD'); COMMIT;
BEGIN; CALL put(11, 1, 3, 'a', -5); CALL put(11, 3, 3, 'b', 5); COMMIT;
BEGIN; CALL put(11, 2, 3, 'a', -5); CALL put(11, 3, 3, 'b', 5); COMMIT;
BEGIN;
CALL put(11, 1, 3, 'a', 9223372036854775807);
CALL put(11, 2, 3, 'a', 9223372036854775807);
CALL put(11, 3, 3, 'b', 2);
COMMIT;

-- Legs at different times would unbalance the books as of an instant between.
BEGIN;
CALL put(11, 1, 2, 'a', -5);
SET LOCAL stay.clock = '2027-01-11 12:00+00';
CALL put(11, 2, 2, 'b', 5);
COMMIT;

-- Passing the check early excuses neither a later insert ...
BEGIN;
SET CONSTRAINTS ALL IMMEDIATE;
SELECT stay.transfer('early', 'a', 'b', 1, 'USD');
SET CONSTRAINTS ALL DEFERRED;
CALL put(2, 3, 2, 'a', 5);
COMMIT;

-- ... nor the loss of a leg to a savepoint.
BEGIN;
CALL put(11, 1, 2, 'a', -5);
SAVEPOINT s;
CALL put(11, 2, 2, 'b', 5);
SET CONSTRAINTS ALL IMMEDIATE;
ROLLBACK TO s;
CALL put(11, 2, 2, 'b', 6);
COMMIT;

SELECT transaction_id, leg, account, amount FROM stay.ledger_entries ORDER BY 1, 2;

-- The check reads each of n legs once, and the first again for each of the others.
CREATE FUNCTION entries_read() RETURNS bigint
    RETURN pg_stat_get_xact_tuples_returned('stay_internal.entry_pkey'::regclass);
BEGIN;
SELECT stay.post('wide', jsonb_agg(jsonb_build_object(
    'account', CASE WHEN i % 2 = 0 THEN 'a' ELSE 'b' END, 'currency', 'USD', 'amount', 1 - i % 2 * 2))) > 0
FROM generate_series(1, 5000) i;
SELECT entries_read() AS before \gset
SET CONSTRAINTS ALL IMMEDIATE;
SELECT entries_read() - :before;
COMMIT;
