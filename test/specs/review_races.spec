# Two reviews at once appear together, and each counts once.  Each permutation has a new stay.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION booking() RETURNS bigint RETURN (SELECT booking_id FROM stay.bookings WHERE guest_id = id());
    DO $$ BEGIN
        PERFORM stay.create_listing(nextval('run'), 1, 0, 0, 'UTC', 'EUR', 10000, rating => 5, review_count => 1);
        PERFORM stay.hold('k', id(), id(), '2027-03-12', '2027-03-15');
        PERFORM stay.confirm(booking(), 'pay' || id());
    END $$;
}

teardown
{
    SELECT rating, review_count,
           (SELECT count(*) FROM stay.events WHERE name = 'review.published' AND payload -> 'listing_id' = to_jsonb(id())) AS events
    FROM stay.listings WHERE listing_id = id();
}

session guest
setup { SET stay.clock = '2027-03-29 14:59+00'; }
step g_begin { BEGIN; }
step g_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step g_submit { SELECT outcome FROM stay.submit_review(booking(), 'guest', 2); }
step g_commit { COMMIT; }
step look { SELECT count(*) FROM stay.reviews WHERE listing_id = id(); }

session host
setup { SET stay.clock = '2027-03-29 14:59+00'; }
step h_begin { BEGIN; }
step h_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step h_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step h_submit { SELECT outcome FROM stay.submit_review(booking(), 'host', 4); }
step g_twice { SELECT outcome FROM stay.submit_review(booking(), 'guest', 3); }
step h_commit { COMMIT; }

session worker
setup { SET stay.clock = '2027-03-29 15:00+00'; }
step w_begin { BEGIN; }
step publish { SELECT stay_internal.publish_reviews(); }
step w_commit { COMMIT; }

permutation g_begin h_begin g_submit h_submit g_commit look h_commit look
permutation g_begin h_repeatable g_submit h_submit g_commit h_commit look h_submit look
permutation g_serializable h_serializable g_submit h_submit g_commit h_commit look h_submit look
permutation g_begin g_submit g_twice g_commit h_submit look

# At the deadline, whoever has the guard first decides.
permutation g_submit h_begin h_submit publish h_commit publish look
permutation g_submit w_begin publish h_submit w_commit look
