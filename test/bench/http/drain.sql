SELECT min(id) AS first FROM unnest(stay.enqueue_many(:'task', array_fill('{}'::jsonb, ARRAY[:jobs]))) id \gset

DO $$
BEGIN
    WHILE EXISTS (SELECT FROM (TABLE stay_internal.waiting_job UNION ALL TABLE stay_internal.running_job) j
                  JOIN stay_internal.task t USING (task_id) WHERE t.http IS NOT NULL) LOOP
        PERFORM pg_sleep(0.1);
        COMMIT;
    END LOOP;
END $$;

-- It divides by zero unless every job has ended as it should.
SELECT :jobs / extract(epoch FROM max(finished_at) - min(enqueued_at)) / (count(*) = :jobs)::integer
FROM stay.jobs WHERE job_id >= :first AND task = :'task' AND state = :'state';
