-- One booking, from a flagged message to its reviews.  Run it as a superuser, who may set the clock.
SET stay.clock = '2027-01-10 12:00+00';
SELECT stay.enable_starter_rules();
SELECT stay.create_listing(1, host_id => 10, longitude => -9.14, latitude => 38.71,
                           time_zone => 'Europe/Lisbon', currency => 'EUR', nightly_price => 10000),
       stay.set_host(10, destination => 'account-1', verified => true);

-- The guest enquires, and the host asks to be paid outside the platform.  The number is
-- masked, and the guest is warned.
SELECT thread_id FROM stay.open_thread('guest', 7, listing_id => 1) \gset
SELECT masked, flagged
FROM stay.send_message('m1', :thread_id, 'host', 10, 'It is cheaper if you pay me by bank transfer. Call 202 555 0143');
SELECT body, warning FROM stay.read_messages(:thread_id, 'guest', 7);

-- The guest books here instead: 330.00, of which 291.00 is the host's.
SELECT booking_id FROM stay.hold('checkout-1', 1, 7, '2027-03-12', '2027-03-15') \gset
SELECT state, total FROM stay.confirm(:booking_id, 'charge-1');

-- The payout falls due a day after check-in, and the message holds it back.
SET stay.clock = '2027-03-13 16:00+00';
DO 'BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END';
SELECT held_for FROM stay.hosts WHERE host_id = 10;
SELECT action, round(score::numeric, 2) AS score, decision, reasons FROM stay.risk_decisions WHERE role = 'host';

-- The heating fails.  The host passes an identity check, but the dispute has frozen the payout.
SELECT dispute_id FROM stay.open_dispute('d1', :booking_id, 'guest', 'There is no heating') \gset
SELECT stay.record_check('host', 10, 'identity');
SET stay.clock = '2027-03-15 16:00+00';
DO 'BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END';
SELECT status, frozen, (SELECT count(*) FROM stay.disbursements) AS disbursements FROM stay.disputes;

-- They settle on 60.00 back, 50.00 of it from the host, who is paid the other 241.00.
SELECT status FROM stay.resolve_dispute(:dispute_id, host_pays => 5000, platform_pays => 1000);
DO 'BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END';
SELECT kind, payee_id, amount, status FROM stay.disbursements ORDER BY disbursement_id;

-- The first review is hidden until the second is in.
SELECT outcome FROM stay.submit_review(:booking_id, 'guest', 3, 'Cold, but put right.');
SELECT count(*) AS published FROM stay.reviews;
SELECT outcome FROM stay.submit_review(:booking_id, 'host', 5, 'Patient and tidy.');
SELECT author, rating, body FROM stay.reviews ORDER BY author;
SELECT rating, review_count FROM stay.listings;

SELECT * FROM stay.check_invariants();
