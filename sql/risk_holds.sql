-- What the starter rules, and a host's wishes, do to holds.  The 12th of March is a Friday.
\i test/lib/setup.sql
SELECT count(stay.create_listing(id, 10, -9.14, 38.71, 'Europe/Lisbon', 'EUR', 10000, max_guests => 8, room_type => 'Entire home/apt'))
FROM generate_series(1, 99) id;
SELECT stay.save_person('guest', 1, birth_date => '2010-01-01');
SELECT outcome, instant_book FROM stay.hold('before', 1, 1, '2027-05-01', '2027-05-02');
SELECT count(*) FROM stay.risk_decisions;

-- In shadow they only watch.
SELECT stay.enable_starter_rules(shadow => true);
SELECT outcome FROM stay.hold('shadow', 1, 1, '2027-05-02', '2027-05-03');
SELECT action, decision, shadow_decision, listing_id, booking_id IS NOT NULL AS booked FROM stay.risk_decisions ORDER BY decision_id;

-- A refusal books nothing, and does not use up its key.  A retry is not judged again.
SELECT stay.enable_starter_rules();
SET ROLE stay_app;
SELECT * FROM stay.hold('a', 1, 1, '2027-03-01', '2027-03-04');
SELECT outcome FROM stay.hold('shadow', 1, 1, '2027-05-02', '2027-05-03', signals => '{"outside_score": 1}');
SELECT stay.save_person('guest', 2, '2027-01-10 11:00+00', country => 'PT');
SELECT outcome FROM stay.hold('a', 1, 2, '2027-01-11', '2027-01-14', signals => '{"card_country": "BR"}');
SELECT stay.record_check('guest', 2, '3ds');
SELECT outcome FROM stay.hold('a', 1, 2, '2027-01-11', '2027-01-14', signals => '{"card_country": "BR"}');
SELECT outcome FROM stay.hold('a', 1, 3, '2027-03-01', '2027-03-04', signals => '{"outside_score": 0.95}');
SELECT outcome FROM stay.hold('a', 1, 3, '2027-03-01', '2027-03-04');
RESET ROLE;
SELECT stay.judge_decision(decision_id, 'good', 'reviewer-1') FROM stay.risk_queue;
SELECT outcome FROM stay.hold('a', 1, 3, '2027-03-01', '2027-03-04', signals => '{"outside_score": 0.95}');
SELECT person_id, score, decision, booking_id IS NOT NULL AS booked, jsonb_path_query_array(reasons, '$[*].rule') AS rules
FROM stay.risk_decisions WHERE action = 'hold' AND decision_id > 2 ORDER BY decision_id;

-- Every mix of the seven signs of a party.  Up to four never make a request, and six always do.
SELECT count(stay.create_listing(1000 + mix, 10, -9.14, 38.71, 'Europe/Lisbon', 'EUR', 10000, max_guests => 2 + 6 * (mix & 1),
                                 room_type => CASE WHEN mix & 2 > 0 THEN 'entire home' ELSE 'private room' END)),
       count(stay.save_person('guest', 1000 + mix, NULL, CASE WHEN mix & 4 > 0 THEN date '2005-01-01' ELSE '1980-01-01' END,
                              -9.14, CASE WHEN mix & 8 > 0 THEN 38.8 ELSE 41.2 END)),
       count(stay_internal.note_fact('guest', 1000 + mix, 'reviews', 1, 5)) FILTER (WHERE mix & 16 = 0)
FROM generate_series(0, 127) mix;
SELECT bit_count(mix::bit(7)) AS signs, count(*) FILTER (WHERE outcome = 'ok') AS held, count(*) FILTER (WHERE NOT instant_book) AS requests
FROM generate_series(0, 127) mix, LATERAL (SELECT date '2027-03-09' + CASE WHEN mix & 32 > 0 THEN 3 ELSE 0 END) d (first),
     stay.hold('k', 1000 + mix, 1000 + mix, first, first + CASE WHEN mix & 64 > 0 THEN 1 ELSE 2 END)
GROUP BY 1 ORDER BY 1;

-- The host decides, and a check makes no difference.
SELECT stay.record_check('guest', 1127, 'identity');
SELECT c.state FROM stay.hold('again', 2, 1127, '2027-03-13', '2027-03-14') h, stay.confirm(h.booking_id, 'p1') c;
SELECT r.state FROM stay.bookings b, stay.respond(b.booking_id, true) r WHERE b.listing_id = 2;

-- Weekends are Friday and Saturday nights.  Holidays are everywhere's, or the zone's.
SELECT stay.set_holidays('{[2027-06-10,2027-06-11)}', 'europe/lisbon'), stay.set_holidays('{[2027-06-15,2027-06-16)}', 'Europe/Paris');
SELECT count(stay.hold('k', 10 + n, 10 + n, first, first + nights))
FROM (VALUES (1, date '2027-03-07', 5), (2, '2027-03-07', 6), (3, '2027-03-11', 1), (4, '2027-03-13', 1), (5, '2027-06-10', 1),
             (6, '2027-06-15', 1), (7, '2028-10-31', 1)) s (n, first, nights);
SELECT to_char(b.check_in, 'Dy DD Mon') AS first, d.signals -> 'nights' AS nights, d.signals -> 'weekend_or_holiday' AS counts
FROM stay.risk_decisions d JOIN stay.bookings b USING (booking_id) WHERE action = 'party' AND person_id BETWEEN 11 AND 17 ORDER BY person_id;

-- A host's needs hold with no rules at all.  Guest 22's reviews are poor.
SELECT count(stay.drop_risk_rule(action, name)) FROM stay.risk_rules;
SELECT stay.record_check('guest', 21, 'identity'), stay.record_check('guest', 22, '3ds'),
       stay_internal.note_fact('guest', 21, 'reviews', 1, 4), stay_internal.note_fact('guest', 22, 'reviews', 1, 3);
SELECT count(stay.update_listing(20 + n, instant_book_needs => needs::text[]))
FROM unnest(ARRAY['{}', '{identity}', '{3ds}', '{any_check}', '{good_reviews}', '{3ds,good_reviews}']) WITH ORDINALITY s (needs, n);
SELECT l.instant_book_needs, array_agg(guest ORDER BY guest) FILTER (WHERE h.instant_book) AS book_instantly
FROM stay.listings l, generate_series(20, 22) guest,
     stay.hold('k' || l.listing_id, l.listing_id, guest, date '2027-03-01' + guest, date '2027-03-02' + guest) h
WHERE l.listing_id BETWEEN 21 AND 26 GROUP BY l.listing_id, 1 ORDER BY l.listing_id;

-- Stays and cancellations become history.
SELECT count(stay.confirm(h.booking_id, 'q' || id)) FROM generate_series(31, 33) id, stay.hold('k' || id, id, 30, '2027-02-01', '2027-02-02') h;
SELECT count(stay.cancel(booking_id, CASE listing_id WHEN 31 THEN 'guest' ELSE 'host' END)) FROM stay.bookings WHERE listing_id IN (31, 32);
SET stay.clock = '2027-02-03';
DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
SELECT count(stay.assess('look', 'guest', 30)), count(stay.assess('look', 'host', 10));
SELECT role, signals -> 'stays' AS stays, signals -> 'cancellations' AS cancellations FROM stay.risk_decisions WHERE action = 'look' ORDER BY 1;

\i test/lib/error_of.sql
SELECT pg_temp.error_of(call) FROM unnest(ARRAY[
    $$hold('x', 1, 1, '2027-09-01', '2027-09-02', signals => '1')$$, $$update_listing(1, instant_book_needs => '{passport}')$$,
    $$update_listing(1, instant_book_needs => '{NULL}')$$]) call;
SELECT * FROM stay.check_invariants() WHERE invariant <> 'refund_overdue';
