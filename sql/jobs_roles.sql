-- Who may enqueue, claim and finish.
\i test/lib/jobs.sql
CREATE ROLE regress_shop IN ROLE stay_app;
CREATE ROLE regress_till IN ROLE regress_shop;
CREATE ROLE regress_blog IN ROLE stay_app;
CREATE ROLE regress_teller IN ROLE stay_worker;
CREATE ROLE regress_mailer IN ROLE stay_worker;
SELECT stay.define_task('charge', enqueuers => 'regress_shop', claimers => 'regress_teller'), stay.define_task('mail');

-- A member of the task's enqueuers may, and is recorded.
SET ROLE regress_till;
SELECT stay.enqueue('charge', '"card"', context => '{"user": 7}'), stay.enqueue('charge', '"spare"');
SET ROLE regress_blog;
SELECT stay.enqueue('mail', '"news"');
SELECT stay.enqueue('charge');
SELECT stay.enqueue_many('charge', '{1}');
SELECT stay.cancel_job(2);
SELECT stay.claim('w');
SELECT stay.pause_jobs();
SET ROLE regress_shop;
SELECT stay.cancel_job(2);

-- Another worker passes over the task, and is refused if it asks by name.
SET ROLE regress_mailer;
SELECT claimed();
SELECT claimed(tasks => '{charge}');
SELECT stay.enqueue('mail');
SET ROLE regress_teller;
SELECT job_id, payload, enqueued_by, context FROM stay.claim('w');

-- Only the role that claimed a job may finish it.
SET ROLE regress_mailer;
SELECT stay.complete(1, 1);
SELECT stay.complete_many('{3,1}', '{1,1}');
SELECT stay.fail(1, 1, 'not mine');
SELECT stay.heartbeat(1, 1);
SELECT stay.complete(3, 1);
SET ROLE regress_teller;
SELECT stay.complete(1, 1);

-- A reader sees figures, and no payloads.
SET ROLE stay_reader;
SELECT task, done FROM stay.task_status WHERE task NOT LIKE 'stay.%' ORDER BY 1;
SELECT FROM stay.tasks, stay.downstreams, stay.workers, stay.traffic LIMIT 0;
TABLE stay.jobs;
TABLE stay.dead_letters;

-- Dropping a task's role does not open it to all.
RESET ROLE;
DROP ROLE regress_till, regress_shop, regress_teller;
SET ROLE regress_blog;
SELECT stay.enqueue('charge');
SET ROLE regress_mailer;
SELECT claimed(tasks => '{charge}');
RESET ROLE;
DROP ROLE regress_blog, regress_mailer;
