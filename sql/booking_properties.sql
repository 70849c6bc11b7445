-- Random bookings are paid for, altered, refunded and cancelled as 30 days pass,
-- and their money is checked against a model that shares no code with stay.
\i test/lib/setup.sql
\i test/lib/bookings.sql
RESET ROLE;
\set ECHO none
\i test/lib/booking_model.sql
\set ECHO all
SELECT setseed(0.25);
SELECT count(model.open(guest)) FROM generate_series(1, 100) guest;

DO $$
BEGIN
    FOR round IN 1 .. 42 LOOP
        CALL at(stay.now() + interval '17 hours');
        PERFORM model.act(m) FROM (SELECT * FROM model.booking ORDER BY guest) m;
    END LOOP;
END $$;

-- A failed check is an error.  Each was made many times.
SELECT name, count(*) >= 15 AS often FROM model.checked GROUP BY 1 ORDER BY 1;
SELECT violations();
