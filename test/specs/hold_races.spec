# Two calls on one listing, the first not yet committed when the second starts.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id(n int DEFAULT 0) RETURNS bigint RETURN (SELECT last_value * 10 + n FROM run);
    CREATE OR REPLACE FUNCTION hold(key text, guest int, first int, last int, listing int DEFAULT 0) RETURNS text
    RETURN (stay.hold(key, id(listing), id(guest), date '2027-02-28' + first, date '2027-02-28' + last)).outcome;
    DO $$ BEGIN
        PERFORM nextval('run'), stay.configure('max_open_holds', 1);
        PERFORM stay.create_listing(id(n), 1, 0, 0, 'UTC', 'EUR', 10000, prep_nights => 1) FROM generate_series(0, 1) n;
    END $$;
}

teardown
{
    SELECT count(*) AS bookings, (SELECT count(*) FROM stay.check_invariants()) AS violations
    FROM stay.bookings WHERE listing_id >= id();
}

session a
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step a_hold { SELECT hold('a', 1, 12, 15); }
step a_block { SELECT outcome FROM stay.block(id(), '[2027-03-14,2027-03-15)'); }
step a_raise_price { SELECT outcome FROM stay.update_listing(id(), nightly_price => 20000); }
step a_first_rate { SELECT outcome FROM stay.set_nights(id(), '[2027-06-01,2027-06-02)', price => 1); }
step a_allow_two { SELECT stay.configure('max_open_holds', 2); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET stay.clock = '2027-01-10 12:00+00'; SET default_transaction_isolation = 'read committed'; }
step b_repeatable { SET default_transaction_isolation = 'repeatable read'; }
step b_serializable { SET default_transaction_isolation = 'serializable'; }
step b_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT id() > 0 AS begun; }
step b_begin { BEGIN; }
step b_commit { COMMIT; }
step b_end { ROLLBACK; }
step b_same_nights { SELECT hold('b', 2, 14, 16); }
step b_prep_night { SELECT hold('b', 2, 15, 17); }
step b_other_nights { SELECT hold('b', 2, 16, 18); }
step b_other_listing { SELECT hold('b', 2, 12, 15, listing => 1); }
step b_same_key { SELECT hold('a', 1, 12, 15); }
step b_same_key_elsewhere { SELECT hold('a', 1, 12, 15, listing => 1); }
step b_same_guest { SELECT hold('b', 1, 12, 15, listing => 1); }
step b_old_price { SELECT outcome, total FROM stay.hold('b', id(), id(2), '2027-03-01', '2027-03-02', 1, 11000); }
step b_block { SELECT outcome FROM stay.block(id(), '[2027-03-14,2027-03-15)'); }

session c
setup { SET stay.clock = '2027-01-10 12:00+00'; }
step c_lock_rates { BEGIN; LOCK stay_internal.rate; }
step c_block { SELECT outcome FROM stay.block(id(), '[2027-03-14,2027-03-15)'); }
step c_same_guest { SELECT hold('c', 1, 20, 22); }
step c_commit { COMMIT; }

# Nights.
permutation a_hold b_same_nights a_commit
permutation a_hold b_same_nights a_rollback
permutation a_hold b_prep_night a_commit
permutation a_hold b_other_nights a_commit
permutation a_hold b_other_listing a_commit
permutation a_hold b_block a_commit
permutation a_block b_same_nights a_commit
permutation a_raise_price b_old_price a_commit

# A third call gets in while the hold looks again, which the lock on rates prolongs.
permutation a_first_rate b_same_nights c_lock_rates a_commit c_block c_commit

# The guest's keys, and the cap of one hold.
permutation a_hold b_same_key a_commit
permutation a_hold b_same_key a_rollback
permutation a_hold b_same_key_elsewhere a_commit
permutation a_hold b_same_guest a_commit

# Having waited for a new guest's guard to be added, a hold must still take it.
permutation a_allow_two a_hold b_begin b_same_guest a_commit c_same_guest b_commit

# Above READ COMMITTED the loser fails to serialize, and its retry is refused.
permutation b_repeatable a_hold b_same_nights a_commit b_same_nights
permutation b_repeatable a_hold b_prep_night a_commit b_prep_night
permutation b_repeatable a_hold b_block a_commit b_block
permutation b_repeatable a_block b_same_nights a_commit b_same_nights
permutation b_repeatable a_hold b_same_guest a_commit b_same_guest
permutation b_serializable a_hold b_prep_night a_commit b_prep_night
permutation b_serializable a_hold b_same_key a_commit b_same_key

# So it does when the winner has come and gone since its snapshot.
permutation b_snapshot a_hold a_commit b_prep_night b_end
permutation b_snapshot a_block a_commit b_same_nights b_end
permutation b_snapshot a_hold a_commit b_same_guest b_end
