-- A penalty and its return stay due when the reinstated stay moves.
\i test/lib/setup.sql
\i test/lib/bookings.sql
\i test/lib/support.sql
CALL given('configure(''host_penalty_percent'', 10)');
CALL trip(1);
SELECT stay.set_host(1, 'account', true), stay.create_listing(2, 1, 0, 0, 'UTC', 'EUR', 10000);
CALL book(2, 2, '2027-01-12', '2027-01-13');

-- The penalty of 30.00 is parked, since the host is owed nothing yet.
SELECT refund FROM stay.cancel(booking(1), 'host');
CALL tick();
SELECT reinstate(1, withdraw => true);
SELECT status FROM stay.alter_booking('later', booking(1), '2027-03-19', '2027-03-22');

-- So the other stay's 97.00 is paid whole.
CALL at('2027-01-14 12:00');
CALL tick();
SELECT amount FROM stay.disbursements WHERE kind = 'payout';
SELECT violations();
