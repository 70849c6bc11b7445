# The daily round waits for no host, and undoes nothing that a host has just done.

setup
{
    SET stay.clock = '2027-01-09 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    DO $$ BEGIN
        PERFORM stay.create_listing(nextval('run'), 1, 0, 0, 'UTC', 'EUR', 10000);
        PERFORM stay.set_pricing(id(), 7000, 7000, auto_apply => true);
        WHILE stay.tick() > 0 LOOP END LOOP;
    END $$;
}

session host
setup { SET stay.clock = '2027-01-10 11:00+00'; BEGIN; }
step set_price { SELECT outcome FROM stay.set_nights(id(), '[2027-03-12,2027-03-13)', price => 12345); }
step opt_out { SELECT outcome FROM stay.stop_pricing(id()); }
step host_commit { COMMIT; }

session worker
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step round { SELECT stay_internal.suggest_prices(); }
step worker_commit { COMMIT; }
step prices { SELECT array_agg(price) AS prices FROM stay.calendar(id(), '[2027-03-12,2027-03-14)'); }

permutation set_price round host_commit round worker_commit prices
permutation round set_price worker_commit host_commit prices
permutation opt_out round host_commit round worker_commit prices
permutation round opt_out worker_commit host_commit prices
