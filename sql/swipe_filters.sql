-- Folding swipes into filters, and the expiry of passes.
\i test/lib/setup.sql
\i test/lib/people.sql
CREATE VIEW filter AS SELECT folded, ctid AS place FROM stay_internal.seen WHERE profile_id = 1;
SELECT add_people(1, 400);

-- The hundredth swipe asks for a fold.  Later ones leave the filter alone, and are hidden all the same.
SELECT swipe_on(1, 2, 51, true), swipe_on(1, 52, 101, false);
CALL work();
SELECT folded FROM filter;
SELECT place FROM filter \gset
SELECT swipe_on(1, 102, 111, false), runs(deal(1, 10));
SELECT folded, place = :'place' FROM filter;

-- A lost filter is made again.
TRUNCATE stay_internal.seen, stay_internal.stack;
SELECT runs(deal(1, 10));
SELECT folded FROM filter;

-- A filter forgets a pass that is undone.
SELECT stay.undo_pass(1);
TRUNCATE stay_internal.stack;
SELECT runs(deal(1, 10));

-- Passes are hidden on day 90, and back by day 180 with no worker.  Likes are not.
SET stay.clock = '2027-04-10 12:00+00';
SELECT runs(deal(1, 10));
SET stay.clock = '2027-07-09 12:00+00';
SELECT runs(deal(1, 10)), stay.undo_pass(1);
SELECT count(*) FROM stay_internal.swipe;
CALL work();
SELECT count(*), bool_and(liked) FROM stay_internal.swipe;

-- Swipes that follow deleted ones are folded too.
SELECT swipe_on(2, 3, 102, false);
CALL work();
SET stay.clock = '2028-01-05 12:00+00';
CALL work();
SELECT swipe_on(2, 201, 300, true);
CALL work();
SELECT count(*) FROM stay_internal.seen, generate_series(201, 300) id WHERE profile_id = 2 AND stay.bloom_contains(likes, id::bigint);

-- A fold that began just before a generation did keeps the passes from both sides of that instant.
SELECT stay_internal.pass_expiry(3, stay.now()) - stay_internal.generation() AS boundary \gset
SELECT stay.now() AS before \gset
SELECT swipe_on(3, 101, 150, false);
SET stay.clock = :'boundary';
SELECT swipe_on(3, 151, 200, false);
SET stay.clock = :'before';
SELECT stay_internal.refresh_stack(3);
SELECT count(*) FILTER (WHERE stay.bloom_contains(CASE WHEN id <= 150 THEN earlier_passes ELSE passes END, id))
FROM stay_internal.seen, generate_series(101, 200) id WHERE profile_id = 3;

-- Whatever the swiper and the hour, a pass lasts more than 90 days and at most 180.
SELECT min(lasts), max(lasts)
FROM generate_series(-5, 5) id, generate_series(timestamptz '1999-11-01', '2000-03-01', '1 hour') t,
     LATERAL (SELECT stay_internal.pass_expiry(id, t) - t) l (lasts);
SELECT count(*) FROM stay.check_invariants();
