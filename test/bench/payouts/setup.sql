-- :bookings one-night stays, ten to a listing, all paid for, among :hosts hosts.
-- With :unverified, every other host cannot be paid.
SET stay.clock = '2027-01-10 12:00+00';
SET synchronous_commit = off;

CREATE PROCEDURE book(bookings integer, hosts integer, unverified boolean) LANGUAGE plpgsql AS $$
BEGIN
    FOR listing IN 0 .. bookings / 10 - 1 LOOP
        PERFORM stay.create_listing(listing, listing % hosts, listing % 100, listing % 77, 'UTC', 'EUR', 10000),
                stay.set_host(listing % hosts, 'account', NOT unverified OR listing % 2 = 0, withholding_percent => 10);
        PERFORM stay.confirm(h.booking_id, h.booking_id::text)
        FROM generate_series(0, 9) n,
             stay.hold('k', listing, listing * 10 + n, date '2027-03-01' + n, date '2027-03-02' + n) h;
        COMMIT;
    END LOOP;
    WHILE stay.tick() > 0 LOOP
        COMMIT;
    END LOOP;
END
$$;

-- The payouts' part of tick(), without the completing of bookings.
CREATE PROCEDURE pay() LANGUAGE plpgsql AS $$
BEGIN
    WHILE stay_internal.pay_hosts() > 0 LOOP
        COMMIT;
    END LOOP;
    PERFORM stay.report_disbursement(disbursement_id, 'transfer') FROM stay.disbursements WHERE status = 'due';
END
$$;

CALL book(:bookings, :hosts, :unverified);
VACUUM ANALYZE;
