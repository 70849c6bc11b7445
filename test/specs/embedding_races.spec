# A training against another, and against guests.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    DO $$ BEGIN
        PERFORM nextval('run'), stay.create_listing(id, 1, 0, 0, 'UTC', 'EUR', 10000) FROM generate_series(1, 2) id;
        WHILE stay.tick() > 0 LOOP END LOOP;
        INSERT INTO stay_internal.action SELECT nextval('stay_internal.activity_id'), stay.now(), 1 + i % 2, 's', 'click' FROM generate_series(1, 6) i;
        DELETE FROM stay_internal.embedding_run;
    END $$;
}

teardown { SELECT count(*) AS vectors FROM stay_internal.embedding; }

session a
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step a_train { SELECT stay.train_embeddings(); }
step a_tick { SELECT stay.tick(); }
step a_commit { COMMIT; }

session b
setup { SET stay.clock = '2027-01-10 12:00+00'; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM stay_internal.embedding_run; }
step b_train { SELECT stay.train_embeddings(); }
step b_tick { SELECT stay.tick(); }
step b_similar { SELECT listing_id FROM stay.similar_listings(1); }
step b_book { SELECT (stay.confirm(booking_id, 'paid')).outcome FROM stay.hold('k', 1, 7, '2027-03-12', '2027-03-15'); }
step b_end { ROLLBACK; }

# A second call waits its turn, or fails to serialize; the job does not wait.
permutation a_train b_train a_commit
permutation b_repeatable a_train b_train a_commit b_end
permutation a_train b_tick a_commit

# Guests do not wait either.
permutation a_tick b_similar b_book a_commit
