\set ECHO none
-- For the stories of reconciliation: payments of any amount, and short reports.
DO $$ BEGIN PERFORM stay.configure('guest_fee_percent', 0); END $$;
CREATE SEQUENCE ids;

CREATE FUNCTION held(amount bigint, currency text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    id constant bigint := nextval('ids');
BEGIN
    PERFORM stay.create_listing(id, id, 0, 0, 'UTC', currency, amount);
    RETURN (stay.hold('k', id, id, '2027-03-12', '2027-03-13')).booking_id;
END $$;

-- The application collects a payment.
CREATE PROCEDURE collect(ref text, amount bigint, currency text DEFAULT 'EUR') LANGUAGE plpgsql AS $$
BEGIN
    ASSERT (stay.confirm(held(amount, currency), ref)).outcome = 'ok';
END $$;

-- Its guest cancels, and the application pays it all back.
CREATE PROCEDURE give_back(payment_ref text, ref text) LANGUAGE plpgsql AS $$
DECLARE
    booking constant bigint := (SELECT booking_id FROM stay_internal.payment WHERE provider_ref = payment_ref);
BEGIN
    PERFORM stay.cancel(booking);
    PERFORM stay.report_disbursement(disbursement_id, ref) FROM stay.disbursements WHERE booking_id = booking;
END $$;

CREATE FUNCTION stripe(lines text) RETURNS bytea RETURN convert_to(
    'balance_transaction_id,created,reporting_category,source_id,payment_intent_id,currency,gross,fee,net,'
    'customer_facing_amount,customer_facing_currency' || lines, 'UTF8');

CREATE FUNCTION adyen(lines text) RETURNS bytea RETURN convert_to(
    'Merchant Account,Batch Number,Creation Date,Type,Psp Reference,Modification Reference,Gross Currency,'
    'Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC)'
    || lines, 'UTF8');

CREATE VIEW queue AS
SELECT provider, provider_ref, kind, class, status, amount, currency, ledger_amount, booking_id IS NOT NULL AS booking
FROM stay.settlement_lines WHERE status <> 'closed' ORDER BY provider_ref, line_id;

CREATE VIEW books AS
SELECT account COLLATE "C", currency COLLATE "C", sum(amount) AS balance FROM stay.ledger_entries
WHERE account ~ '^(provider|platform):' AND account <> 'platform:revenue'
GROUP BY 1, 2 HAVING sum(amount) <> 0 ORDER BY 2, 1;

CREATE FUNCTION resolve(ref text, note text, account text DEFAULT 'platform:adjustments') RETURNS text
RETURN (stay.resolve_settlement_line(
    (SELECT max(line_id) FROM stay.settlement_lines WHERE provider_ref = ref), note, account)).outcome;
\set ECHO all
