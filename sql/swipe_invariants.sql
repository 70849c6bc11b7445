-- Each invariant of swipes fires.
\i test/lib/setup.sql
\i test/lib/people.sql
SELECT add_people(1, 102), swipe_on(1, 2, 51, true), swipe_on(1, 52, 101, false), stay.swipe(2, 1, true);
CALL work();
SELECT * FROM stay.check_invariants();

DELETE FROM stay_internal.pair WHERE high_id = 3;
UPDATE stay_internal.pair SET matched_at = CASE high_id WHEN 4 THEN stay.now() END;
UPDATE stay_internal.pair SET high_liked_at = stay.now(), closed = true WHERE high_id = 5;
DELETE FROM stay_internal.profile WHERE profile_id = 6;
UPDATE stay_internal.seen SET passes = NULL;
SELECT * FROM stay.check_invariants() ORDER BY 1, 2, 3;
