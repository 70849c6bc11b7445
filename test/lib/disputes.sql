\i test/lib/setup.sql
\i test/lib/bookings.sql
\set ECHO none
-- For stories of disputes and chargebacks.  A night costs the guest 110.00, and earns the host 97.00.
RESET ROLE;
CREATE FUNCTION dispute(guest bigint) RETURNS bigint
RETURN (SELECT max(dispute_id) FROM stay.disputes WHERE guest_id = guest);

CREATE FUNCTION payouts(host bigint) RETURNS text LANGUAGE sql SECURITY DEFINER AS $$
    CALL tick();
    SELECT string_agg(amount || ' ' || status, ', ' ORDER BY disbursement_id)
    FROM stay.disbursements WHERE kind = 'payout' AND payee_id = host;
$$;

CREATE FUNCTION owed(guest bigint) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', amount, reason, status), ', ' ORDER BY disbursement_id)
        FROM stay.disbursements WHERE booking_id = booking(guest));

CREATE FUNCTION facts(whose text, id bigint) RETURNS text SECURITY DEFINER
RETURN (SELECT string_agg(kind, ' ') FROM stay_internal.fact
        WHERE role = whose AND person_id = id AND kind IN ('disputes', 'chargebacks'));

-- Books one night, which is known by the guest's number.
CREATE PROCEDURE night(guest int, listing bigint) LANGUAGE sql
AS $$ CALL book(guest, listing, '2027-03-01'::date + guest, '2027-03-02'::date + guest) $$;

-- Claims an operation of the provider "bank", and leaves it unanswered.
CREATE FUNCTION sending() RETURNS text SECURITY DEFINER
RETURN (SELECT operation_key FROM stay.claim_operations('worker', 'bank'));
\pset format unaligned
\pset tuples_only on
SET ROLE stay_admin;
\set ECHO all
