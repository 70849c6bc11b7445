\set ECHO none
-- For stories of support, after bookings.sql.  A guest's booking is their latest.
RESET ROLE;
CREATE OR REPLACE FUNCTION booking(guest bigint) RETURNS bigint STABLE
RETURN (SELECT max(booking_id) FROM stay.bookings WHERE guest_id = guest);

CREATE FUNCTION former(guest bigint) RETURNS bigint STABLE
RETURN (SELECT moved_from FROM stay.bookings WHERE booking_id = booking(guest));

CREATE FUNCTION said(r stay.booking_result) RETURNS text RETURN concat_ws(' ', r.outcome, r.state, r.total, r.currency);

CREATE FUNCTION reinstate(guest bigint, funded_by text DEFAULT 'guest', withdraw boolean DEFAULT false) RETURNS text
RETURN said(stay.reinstate_booking(gen_random_uuid()::text, booking(guest), 'ana', 'a mistake', funded_by, withdraw));

CREATE FUNCTION move(guest bigint, listing bigint, waive text[] DEFAULT '{}', first_night date DEFAULT NULL) RETURNS text
RETURN said(stay.move_guest(gen_random_uuid()::text, booking(guest), listing, 'ana', 'a flood', waive, first_night));

-- Three nights from 12 March at a listing of the guest's id: 330.00, of which the host gets 291.00.
CREATE PROCEDURE trip(guest bigint, changes text DEFAULT NULL, by_card boolean DEFAULT false) LANGUAGE plpgsql AS $$
BEGIN
    CALL list(guest, changes);
    IF by_card THEN
        PERFORM stay.pay('k', h.booking_id, 'card') FROM stay.hold('k', guest, guest, '2027-03-12', '2027-03-15') h;
        PERFORM bank();
    ELSE
        CALL book(guest, guest, '2027-03-12', '2027-03-15');
    END IF;
END $$;

-- Where the money of all of a guest's bookings is.
CREATE FUNCTION books(guest bigint) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', account, amount, nullif(currency, 'EUR')), ', ' ORDER BY account COLLATE "C", currency)
        FROM (SELECT regexp_replace(e.account, '^platform:|_pending|(?<=^guest|_owed):.*', '') AS account, e.currency,
                     sum(e.amount) AS amount
              FROM stay.ledger_entries e JOIN stay.bookings b USING (booking_id)
              WHERE b.guest_id = guest AND e.account !~ '^provider:|:clearing' GROUP BY 1, 2) e
        WHERE amount <> 0);

CREATE FUNCTION due(guest bigint) RETURNS bigint RETURN (stay.payment_status(booking(guest))).amount_due;

CREATE FUNCTION history(id bigint) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', event, amount, CASE WHEN event !~ '_(received|paid|moved)$' THEN detail END), ', ' ORDER BY step)
        FROM stay.booking_history WHERE booking_id = id);

CREATE PROCEDURE send_refunds() LANGUAGE sql
BEGIN ATOMIC
    SELECT stay.report_disbursement(disbursement_id, 'sent-' || disbursement_id)
    FROM stay.disbursements WHERE status = 'due' AND kind = 'refund';
END;
SET ROLE stay_admin;
\pset format unaligned
\pset tuples_only on
\set ECHO all
