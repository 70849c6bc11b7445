-- A downstream's limit: slow to rise, quick to fall.
\i test/lib/jobs.sql
SELECT stay.define_downstream('bank', initial_limit => 4, max_limit => 6, aimd_window => '10 seconds'),
       stay.define_task('charge', downstream => 'bank', lease => '1 hour', backoff => '1 day'),
       stay.define_task('payout', downstream => 'bank', lease => '1 hour', backoff => '1 day');
CREATE VIEW bank AS SELECT current_limit, running FROM stay.downstreams WHERE downstream = 'bank';
CALL add('charge', 100);
CALL add('payout', 100);

-- Its tasks share it.
SELECT task, count(*) FROM stay.claim('w', 100) GROUP BY 1 ORDER BY 1;
CALL finish('payout');

-- Success with room to spare proves nothing.
CALL at('10 seconds');
CALL finish('charge');
TABLE bank;

-- Fully used, it grows by one in a window, however many jobs succeed.
SELECT started('charge');
SELECT stay.complete_many(array_agg(job_id), array_agg(attempt)) FROM stay.jobs WHERE state = 'running';
SELECT started('charge');
CALL at('19 seconds');
CALL finish('charge');
SELECT started('charge');
CALL at('20 seconds');
CALL finish('charge');
SELECT started('charge');

-- It stops at its maximum, and the same definition again keeps what was learnt.
CALL at('30 seconds');
CALL finish('charge');
SELECT stay.define_downstream('bank', 4, 6, '10 seconds'), started('charge');

-- An ordinary failure leaves it alone.  Three overloads in a window halve it once.
CALL fail('charge', 1);
TABLE bank;
CALL fail('charge', 3, overloaded => true);
TABLE bank;

-- It does not grow in that window either.
CALL at('39 seconds');
SELECT started('payout');
CALL finish('payout');
CALL fail('charge', 1, overloaded => true);
TABLE bank;

-- Later windows halve it again, but never to nothing.
CALL at('40 seconds');
CALL fail('charge', 1, overloaded => true);
SELECT started('charge');
CALL at('50 seconds');
CALL fail('charge', 1, overloaded => true);
TABLE bank;

-- It recovers a step at a time.
CREATE FUNCTION busy_window(second int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    jobs constant bigint := started('charge');
BEGIN
    CALL at(second * interval '1 second');
    CALL finish('charge');
    RETURN jobs;
END $$;
SELECT array_agg(busy_window(second)) FROM generate_series(60, 120, 10) second;

-- After a quiet spell, new load starts from the initial limit.
CALL at('179 seconds');
CALL control();
TABLE bank;
CALL at('180 seconds');
CALL control();
SELECT started('charge');
TABLE stay.downstreams;
