-- These calls read every row through an index.  But a session keeps its plans, and
-- one made while a table was empty would scan all of it for as long as the
-- transaction lasts that fills it, or until autovacuum comes by.  A plan that must
-- scan a small table then looks costly, and is not to be compiled for that.
DO $$
DECLARE
    call name;
BEGIN
    FOREACH call IN ARRAY ARRAY[
        'extend_hold', 'respond', 'set_deposit', 'refund', 'cancel', 'preview_cancellation',
        'alter_booking', 'preview_alteration', 'withdraw_alteration', 'pay', 'payment_status',
        'claim_operations', 'report_operation', 'set_host', 'report_disbursement', 'retry_disbursement',
        'save_profile', 'pause_profile', 'erase_profile', 'undo_pass', 'unmatch', 'block_profile', 'who_liked']
    LOOP
        EXECUTE pg_catalog.format('ALTER FUNCTION stay.%I SET enable_seqscan = off SET jit = off', call);
    END LOOP;
END
$$;
