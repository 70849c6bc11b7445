-- What an operator sees, and for how long.
\i test/lib/jobs.sql
SELECT stay.configure('job_retention', '2 hours'), stay.register_worker('w', 8),
       stay.define_task('mail', rate_per_second => 50, max_concurrency => 9, downstream => 'smtp', lease => '1 day');

-- A hundred jobs wait from 1 to 100 seconds.
CALL add('mail', 104);
DO $$
BEGIN
    FOR second IN 1..100 LOOP
        CALL at(second * interval '1 second');
        PERFORM stay.complete(job_id, attempt) FROM stay.claim('w');
    END LOOP;
END $$;

-- Of the rest one dies, one runs and two wait.  One more is for later, and one too late.
SELECT started('mail', 2), stay.fail(101, 1, 'no such address', retry => false),
       stay.enqueue('mail', run_at => '2027-02-01'), stay.enqueue('mail', deadline => '2027-01-01');
\x on
SELECT * FROM stay.task_status WHERE task = 'mail';
SELECT * FROM stay.jobs WHERE job_id = 102;
\x off
SELECT worker, capacity, running, alive FROM stay.workers;

-- The sweep does not change the figures.  Waits are those of the last hour.
CALL at('1 hour 90 seconds');
CALL control();
SELECT done, expired, wait_p50 FROM stay.task_status WHERE task = 'mail';

-- Finished jobs go after the retention, and dead letters stay.
CALL at('2 hours 51 seconds');
CALL control();
SELECT done FROM stay.task_status WHERE task = 'mail';
CALL at('4 hours');
CALL control();
SELECT state, count(*) FROM stay.jobs WHERE task = 'mail' GROUP BY 1 ORDER BY 1;

-- A worker that has been silent for a week is forgotten.
SELECT worker, alive FROM stay.workers;
CALL at('8 days');
CALL control();
SELECT count(*) FROM stay.workers;
