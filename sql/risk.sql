-- Rules, scores, decisions and verdicts.
\i test/lib/setup.sql
CREATE FUNCTION pg_temp.try(id bigint, signals jsonb DEFAULT NULL) RETURNS text
RETURN (SELECT score || ' ' || decision FROM stay.assess('login', 'guest', id, signals));

-- With no rules, all is allowed.
SET ROLE stay_app;
SELECT * FROM stay.assess('login', 'guest', 1);

-- Weights add to the log-odds.  From even odds of 1:9, ln 9 gives 0.5, and two of them 0.9.
SET ROLE stay_admin;
SELECT stay.set_risk_policy('login', base_score => 0.1),
       stay.define_risk_rule('login', 'tor', 'tor', weight => ln(9)),
       stay.define_risk_rule('login', 'far', 'ip_country', weight => ln(9), one_of => '{AQ,BV}'),
       stay.define_risk_rule('login', 'typos', 'typos', weight => ln(2.25), at_least => 3, below => 10),
       stay.define_risk_rule('login', 'model', 'model', weight => ln(36));
TABLE stay.risk_policies;
RESET ROLE;
SELECT signals, pg_temp.try(n, signals)
FROM unnest(ARRAY['{}', '{"tor": false}', '{"tor": true}', '{"ip_country": "aq"}', '{"ip_country": "PT"}', '{"ip_country": 1}',
                  '{"typos": 2}', '{"typos": 3}', '{"typos": 10}', '{"typos": "3"}', '{"model": 0.5}', '{"model": 1}',
                  '{"model": -1e31}', '{"model": null}', '{"tor": true, "ip_country": "BV"}']::jsonb[]) WITH ORDINALITY s (signals, n);

-- A check is the further step, while it is valid, and does no more than that.
SELECT stay.record_check('guest', 20, '3ds'), stay.record_check('guest', 21, 'identity'), stay.record_check('host', 22, 'identity');
SELECT id, pg_temp.try(id, '{"tor": true}') FROM generate_series(20, 22) id;
SET stay.clock = '2027-01-10 13:00+00';
SELECT id, pg_temp.try(id, '{"tor": true}') FROM generate_series(20, 21) id;
SELECT pg_temp.try(21, '{"tor": true, "ip_country": "BV"}');

-- Who waits for a reviewer goes on waiting, and is in the queue once.
SELECT pg_temp.try(21), pg_temp.try(21);
SELECT person_id, score, reasons FROM stay.risk_queue ORDER BY decision_id;
SELECT stay.judge_decision(decision_id, CASE person_id WHEN 21 THEN 'good' ELSE 'bad' END, 'reviewer-1') FROM stay.risk_queue;
SELECT count(*) FROM stay.risk_queue;
SELECT pg_temp.try(21, '{"tor": true, "ip_country": "BV"}');
SET stay.clock = '2027-01-13 13:00+00';
SELECT stay.set_risk_policy('login', when_stopped => 'refuse');
SELECT pg_temp.try(21, '{"tor": true, "ip_country": "BV"}');

-- A hard rule leaves the score alone, and no check or verdict lifts its refusal.
SELECT stay.define_risk_rule('login', 'adults', 'age', decision => 'refuse', below => 18),
       stay.save_person('guest', 30, birth_date => '2009-01-14'), stay.save_person('guest', 31, birth_date => '2009-01-13'),
       stay.record_check('guest', 30, 'identity');
SELECT id, pg_temp.try(id) FROM generate_series(30, 32) id;
SELECT stay.judge_decision(decision_id, 'good', 'reviewer-1'), reasons FROM stay.risk_decisions WHERE person_id = 30;
SELECT stay.define_risk_rule('login', 'adults', 'age', decision => 'refuse', below => 18, if_unknown => true);
SELECT id, pg_temp.try(id) FROM generate_series(30, 32) id;
SELECT stay.drop_risk_rule('login', 'adults');

-- A rule in shadow decides nothing, and the log says what it would have done.
SELECT stay.define_risk_rule('login', 'vpn', 'vpn', weight => ln(9), shadow => true);
SELECT pg_temp.try(40, '{"vpn": true}');
SELECT decision, shadow_score, shadow_decision, reasons FROM stay.risk_decisions WHERE person_id = 40;

-- What stay knows.  Guest 15 was judged bad above.
SELECT stay.save_person('guest', 15, '2027-01-11 01:00+00', '2000-02-29', country => 'pt'),
       stay.set_exchange_rate('EUR', 'JPY', 160, '2026-01-01');
SELECT count(stay.assess('other', 'guest', 50 + i % 3, '{"device": "d1"}')) FROM generate_series(1, 6) i;
SELECT count(stay.assess('other', 'guest', 15, '{"device": "d1"}')) FROM generate_series(1, 2);
SET stay.clock = '2027-01-13 14:00+00';
SELECT count(stay.assess('other', 'guest', 15));
SELECT decision_id FROM stay.assess('other', 'guest', 15, '{"device": "d1", "card_country": "BR"}', 32000, 'JPY') \gset
SELECT key, value FROM stay.risk_decisions, jsonb_each(signals) WHERE decision_id = :decision_id AND value <> '0' ORDER BY key COLLATE "C";

-- A long history counts up to a hundred, and hides nothing else.
SELECT count(stay_internal.note_fact('guest', 15, 'stays', i)), count(stay_internal.note_fact('guest', 15, 'reviews', i, 3 + i % 2))
FROM generate_series(1, 150) i;
SELECT decision_id FROM stay.assess('other', 'guest', 15) \gset
SELECT signals -> 'stays' AS stays, signals -> 'rating' AS rating, signals -> 'bad_verdicts' AS bad_verdicts
FROM stay.risk_decisions WHERE decision_id = :decision_id;

-- Ten sales of 100 euros score 0.1, 0.5 and 0.9, and some have verdicts.  In shadow, all score 0.98.
SELECT stay.set_risk_policy('sale', 0.1), stay.define_risk_rule('sale', 'x', 'x', ln(9)),
       stay.define_risk_rule('sale', 'y', 'y', ln(9), shadow => true);
SELECT count(CASE WHEN verdict IS NOT NULL THEN stay.judge_decision(decision_id, verdict, 'reviewer-1') END)
FROM (VALUES (0, 'good'), (0, 'good'), (0, NULL), (0, 'bad'), (1, 'good'), (1, 'good'), (1, 'bad'), (2, 'good'), (2, 'bad'), (2, NULL))
     s (x, verdict), stay.assess('sale', 'guest', 60, jsonb_build_object('x', x, 'y', 3 - x, 'v', verdict || random()), 10000, 'EUR');
SELECT * FROM stay.risk_report('sale') WHERE threshold IN (0.1, 0.15, 0.5, 0.55, 0.9, 0.95);
SELECT * FROM stay.risk_report('sale', shadow => true) WHERE threshold = 0.95;
SELECT count(*), sum(stopped) FROM stay.risk_report('sale', since => '2028-01-01');

\i test/lib/error_of.sql
SELECT pg_temp.error_of(call) FROM unnest(ARRAY[
    $$assess('a', 'owner', 1)$$, $$assess(NULL, 'guest', 1)$$, $$assess('a', 'guest', NULL)$$, $$assess('a', 'guest', 1, '[]')$$,
    $$assess('a', 'guest', 1, '{"age": 30}')$$, $$assess('a', 'guest', 1, '{"a": {}}')$$, $$assess('a', 'guest', 1, '{"device": 1}')$$,
    $$assess('a', 'guest', 1, jsonb_build_object('a', repeat('x', 9000)))$$, $$assess('a', 'guest', 1, amount => 1)$$,
    $$assess('a', 'guest', 1, NULL, 1, 'EURO')$$,
    $$define_risk_rule('a', 'n', 's')$$, $$define_risk_rule('a', 'n', 's', 1, 'refuse')$$, $$define_risk_rule('a', 'n', 's', 'NaN')$$,
    $$define_risk_rule('a', 'n', 's', NULL, 'allow')$$, $$define_risk_rule('a', 'n', 's', 1, NULL, 2, 2)$$,
    $$define_risk_rule('a', 'n', 'age', 1, one_of => '{a}')$$, $$define_risk_rule('a', 'n', 's', 1, one_of => '{a,NULL}')$$,
    $$set_risk_policy('a', 1)$$, $$set_risk_policy('a', allow_below => 0.9)$$, $$set_holidays('{}', 'Mars')$$,
    $$save_person('guest', 1, birth_date => '2030-01-01')$$, $$save_person('guest', 1, longitude => 1)$$,
    $$save_person('guest', 1, country => 'Portugal')$$, $$record_check('guest', 1, 'selfie')$$,
    $$judge_decision(0, 'good', 'r')$$, $$judge_decision(1, 'fine', 'r')$$]) call;
