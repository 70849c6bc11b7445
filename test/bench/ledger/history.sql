-- An account with an entry for every second, posted a hundred at a time.
SELECT stay.open_account('long', 'USD');

CREATE PROCEDURE post_history(postings int) LANGUAGE plpgsql AS $$
DECLARE
    legs jsonb := (SELECT jsonb_agg('{"account": "long", "currency": "USD", "amount": 1}'::jsonb)
                          || '{"account": "shop", "currency": "USD", "amount": -100}'
                   FROM generate_series(1, 100));
BEGIN
    FOR i IN 1..postings LOOP
        PERFORM set_config('stay.clock', to_timestamp(i * 100)::text, true);
        PERFORM stay.post('history ' || i, legs);
        IF i % 1000 = 0 THEN
            COMMIT;
        END IF;
    END LOOP;

    WHILE stay_internal.checkpoint_balances() > 0 LOOP
        COMMIT;
    END LOOP;
END
$$;
CALL post_history(:entries / 100);
VACUUM ANALYZE;
