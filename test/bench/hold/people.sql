-- Every guest has an account, and one in three has had two stays and a review.
SELECT setseed(0.1);
INSERT INTO stay_internal.person (person_id, role, signed_up_at, birth_date, longitude, latitude, country)
SELECT id, 'guest', stay.now() - random() * interval '1000 days', date '2008-01-01' - (random() * 18000)::int,
       random() * 10, 40 + random() * 10, CASE WHEN random() < 0.9 THEN 'FR' ELSE 'DE' END
FROM generate_series(1, 1000000) id;
INSERT INTO stay_internal.fact
SELECT id, n, 'infinity', CASE n WHEN 3 THEN 5 END, 'guest', CASE n WHEN 3 THEN 'reviews' ELSE 'stays' END
FROM generate_series(1, 1000000, 3) id, generate_series(1, 3) n ORDER BY id;
VACUUM ANALYZE stay_internal.person, stay_internal.fact;
