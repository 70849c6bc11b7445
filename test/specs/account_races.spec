# A round of background work posts for many bookings, and so opens accounts in any
# order.  It must wait for none: the application here opens two in the opposite
# order, which would deadlock.  The round is left for later, and the others go on.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    SELECT count(stay.create_listing(i, i, 0, 0, 'UTC', 'EUR', 10000, instant_book => false)) FROM generate_series(1, 2) i;
    SELECT count(stay.confirm((stay.hold('k', i, i, '2027-03-12', '2027-03-15')).booking_id, 'pay' || i))
    FROM generate_series(1, 2) i;
}

session app
setup { BEGIN; }
step open_2 { SELECT stay.open_account('guest_owed:2', 'EUR'); }
step open_1 { SELECT stay.open_account('guest_owed:1', 'EUR'); }
step commit { COMMIT; }

session runner
setup { SET stay.clock = '2027-01-11 12:01+00'; }
step tick { SELECT stay.tick() > 0 AS ticked; }
step owed { SELECT account, amount FROM stay.ledger_entries WHERE account LIKE 'guest_owed:%' ORDER BY 1; }

permutation open_2 tick open_1 owed commit tick owed
