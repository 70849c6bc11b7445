-- Which job comes next, and which never does.
\i test/lib/jobs.sql
SELECT stay.define_task('a'), stay.define_task('b'), stay.define_task('c', criticality => 'high');

-- A crowd in one task does not keep another waiting; a more critical task takes no turns.
CALL add('a', 1000);
SELECT stay.enqueue_many('b', '{-1,-2,-3}'), stay.enqueue_many('c', '{0.1,0.2}');
SELECT claimed(10);

-- A paused task, a throttled one and a job for later are in nobody's way.
SELECT stay.pause_jobs('a'), stay.define_task('c', criticality => 'high', max_concurrency => 1);
SELECT stay.enqueue_many('c', '{0.3,0.4}'), stay.enqueue('b', '"tomorrow"', '2027-01-11 12:00+00', criticality => 'critical'),
       stay.enqueue('b', '"humble"', criticality => 'low');
SELECT claimed();

-- Resuming everything does not resume a task that was paused by name.
SELECT stay.pause_jobs(), stay.enqueue('b', '"held"');
SELECT claimed(), (SELECT bool_and(paused) FROM stay.tasks) AS all_paused;
SELECT stay.resume_jobs();
SELECT claimed();
SELECT stay.resume_jobs('a');
SELECT claimed(2);
SELECT stay.pause_jobs('a'), stay.pause_jobs('b'), stay.pause_jobs('c');

-- A job whose time has come takes its place by deadline, which counts from run_at.
SELECT stay.define_task('report', deadline => '1 hour');
SELECT stay.enqueue('report', '"second"', '2027-01-10 12:10+00'), stay.enqueue('report', '"first"'),
       stay.enqueue('report', '"third"', deadline => '2027-01-10 13:11+00');
CALL at('10 minutes');
SELECT payload, deadline FROM stay.claim('w', 10);
CALL finish('report');

-- A large claim gets all of a crowd that falls due at once.
SELECT cardinality(stay.enqueue_many('report', array_fill('0'::jsonb, '{1500}'), '2027-01-10 12:11+00'));
CALL at('11 minutes');
SELECT started('report');
CALL finish('report');

-- A job may start at its deadline, and no later, unless its task runs late.
SELECT stay.define_task('ping', deadline => '1 minute'), stay.define_task('refund', deadline => '1 minute', run_late => true);
SELECT stay.enqueue_many('ping', '{1,2}'), stay.enqueue('refund', '"owed"');
CALL at('12 minutes');
SELECT claimed(1, '{ping}');
CALL at('12 minutes 0.000001 seconds');
SELECT task, payload, state FROM stay.jobs WHERE task IN ('ping', 'refund') ORDER BY job_id;
CALL control();
CALL control();
SELECT name, payload FROM stay.events;
SELECT stay.enqueue('ping', '"fresh"');
SELECT claimed();

-- A key belongs to one job of a task, while that waits, runs or awaits a retry.
SELECT stay.define_task('sync'), stay.define_task('other');
SELECT stay.enqueue('sync', '"kept"', dedup_key => 'k') AS job \gset
SELECT stay.enqueue('sync', '"dropped"', dedup_key => 'k') = :job AS waiting,
       stay.enqueue('other', dedup_key => 'k') = :job AS other_task;
SELECT claimed(1, '{sync}'), stay.enqueue('sync', dedup_key => 'k') = :job AS running, stay.cancel_job(:job) AS cancelled;
CALL fail('sync');
SELECT stay.enqueue('sync', dedup_key => 'k') = :job AS retrying;

-- Cancelling frees it, and so do completing and expiring, even before the sweep.
SELECT stay.cancel_job(:job) AS cancelled, stay.cancel_job(:job) AS again, stay.cancel_job(0) AS unknown;
SELECT stay.enqueue('sync', '"after cancel"', dedup_key => 'k') > 0, claimed(9, '{sync}');
CALL finish('sync');
SELECT stay.enqueue('sync', '"too late"', deadline => '2027-01-10 12:00+00', dedup_key => 'k') > 0;
SELECT stay.enqueue('sync', '"after expiry"', dedup_key => 'k') > 0, claimed(9, '{sync}');
SELECT state FROM stay.jobs WHERE task = 'sync' ORDER BY job_id;

-- A job goes with the transaction that enqueued it.
BEGIN;
SELECT stay.enqueue('sync', '"undone"') > 0;
ROLLBACK;
SELECT claimed(9, '{sync}');
