-- A job's way from enqueue to its end, and the order of claims.
\i test/lib/setup.sql
CREATE FUNCTION claimed(n int DEFAULT 100, tasks text[] DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(payload #>> '{}', ' ') FROM stay.claim('w', n, tasks));

SELECT stay.define_task('mail'), stay.define_task('report', deadline => '1 hour', max_attempts => 2);

SELECT stay.enqueue('mail', '"hello"', context => '{"user": 7}');
SELECT * FROM stay.claim('w');
SELECT count(*) FROM stay.claim('w');
SELECT stay.complete(1, 2) AS wrong_attempt, stay.complete(1, 1) AS done, stay.complete(1, 1) AS again;

-- Criticality, then the earliest deadline; with none, last and oldest first.
SELECT count(stay.enqueue(task, to_jsonb(name), NULL, stay.now() + due::interval, criticality))
FROM (VALUES ('mail', 'low', '1 second', 'low'), ('mail', 'old', NULL, NULL), ('mail', 'new', NULL, NULL),
             ('report', 'hour', NULL, NULL), ('mail', 'minute', '1 minute', NULL),
             ('report', 'high', '9 hours', 'high'), ('mail', 'critical', NULL, 'critical')) j (task, name, due, criticality);
SELECT claimed();

-- Tasks of equal standing take turns, in a batch and from claim to claim.
SELECT stay.define_task('a'), stay.define_task('b');
SELECT stay.enqueue_many('a', '{1,2,3,4}'), stay.enqueue_many('b', '{10,20,30}');
SELECT claimed(3), claimed(1), claimed(1), claimed();
SELECT stay.complete_many(array_agg(job_id), array_agg(attempt)) FROM stay.jobs;

-- A job for later, and one that is not claimed in time.
SELECT stay.enqueue('mail', '"later"', run_at => '2027-01-10 13:00+00'), stay.enqueue('report', '"late"');
SELECT claimed(tasks => '{mail}');
SET stay.clock = '2027-01-10 13:00:01+00';
SELECT claimed();
SELECT state FROM stay.jobs WHERE job_id = 17;

-- A lease runs out, and the stale attempt has no say.
SET stay.clock = '2027-01-10 13:04+00';
SELECT stay.heartbeat(16, 1);
SET stay.clock = '2027-01-10 13:08:59+00';
SELECT claimed();
SET stay.clock = '2027-01-10 13:09+00';
SELECT job_id, attempt FROM stay.claim('other');
SELECT stay.complete(16, 1), stay.fail(16, 1, 'stale'), stay.heartbeat(16, 1), stay.complete(16, 2);

-- Two failures make a dead letter, which can be sent again.
SELECT stay.enqueue('report', '"flaky"', dedup_key => 'k'), stay.enqueue('report', '"twin"', dedup_key => 'k');
SELECT stay.fail(job_id, attempt, 'first') FROM stay.claim('w');
SELECT claimed();
SET stay.clock = '2027-01-10 13:09:05+00';
SELECT stay.fail(job_id, attempt, 'second') FROM stay.claim('w');
SELECT job_id, attempt, payload, error FROM stay.dead_letters;
SELECT stay.resend_jobs('report');
SELECT job_id, attempt, deadline FROM stay.claim('w');

-- A rate and a concurrency.
SELECT stay.define_task('a', rate_per_second => 2), stay.define_task('b', max_concurrency => 1, downstream => 'bank');
SELECT cardinality(stay.enqueue_many('a', '{1,2,3,4,5}')), cardinality(stay.enqueue_many('b', '{10,20}'));
SELECT claimed(), claimed();
SET stay.clock = '2027-01-10 13:09:06+00';
SELECT stay.complete(job_id, attempt) FROM stay.jobs WHERE payload = '10';
SELECT claimed();

SELECT stay.tick();
SELECT name, payload FROM stay.events ORDER BY event_id;
SELECT task, backlog, oldest_age, running, done, expired, wait_p99, rate_limit, concurrency_limit
FROM stay.task_status WHERE task NOT LIKE 'stay.%' ORDER BY task;
