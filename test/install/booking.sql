-- The main job on a new installation, as an application's role.  Three nights at
-- 100.00: the guest pays 10% on top, and the host 3% out of their share.
SET client_min_messages = warning;
CREATE EXTENSION stay CASCADE;
SET stay.clock = '2027-01-10 12:00+00';
SET ROLE stay_app;

SELECT FROM stay.create_listing(1, host_id => 10, longitude => -9.14, latitude => 38.71,
    time_zone => 'Europe/Lisbon', currency => 'EUR', nightly_price => 10000);

PREPARE search AS SELECT 'found', count(*), min(total)
FROM stay.search(ST_MakeEnvelope(-9.2, 38.7, -9.1, 38.8, 4326), '2027-03-12', '2027-03-15');
EXECUTE search;

SELECT outcome, booking_id FROM stay.hold('first', 1, 7, '2027-03-12', '2027-03-15') \gset
\echo hold :outcome
SELECT 'rival', outcome FROM stay.hold('second', 1, 8, '2027-03-14', '2027-03-16');
SELECT 'confirm', outcome, state FROM stay.confirm(:booking_id, 'charge-1');
EXECUTE search;

SELECT account, sum(amount) FROM stay.ledger_entries GROUP BY account ORDER BY account COLLATE "C";
SELECT 'violations', count(*) FROM stay.check_invariants();
