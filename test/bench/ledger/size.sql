-- Bytes per transfer, over all that grows with transfers.
-- VACUUM gives back the empty pages that the server adds ahead of busy writers.
VACUUM stay_internal.ledger_transaction, stay_internal.entry;
SELECT sum(pg_total_relation_size('stay_internal.' || name))
       / (SELECT count(*) FROM stay_internal.ledger_transaction)
FROM unnest('{ledger_transaction, entry, balance_checkpoint}'::text[]) name;
