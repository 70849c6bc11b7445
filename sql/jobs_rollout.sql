-- A new handler takes a share of a task's jobs, and is withdrawn if it is worse.
\i test/lib/jobs.sql
CREATE TABLE run (handler text, job int);

-- The old handler and its equal fail one job in ten, and the bad one fails half.
CREATE FUNCTION work(handler text, job int, one_in int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.run VALUES (handler, job);
    ASSERT job % one_in <> 0;
END $$;
CREATE FUNCTION usual(jsonb) RETURNS void RETURN work('usual', $1::int, 10);
CREATE FUNCTION equal(jsonb) RETURNS void RETURN work('equal', $1::int, 10);
CREATE FUNCTION bad(jsonb) RETURNS void RETURN work('bad', $1::int, 2);

-- Runs so many jobs, and returns the percentage of the successes that each handler had.
CREATE PROCEDURE batch(jobs int, INOUT shares text DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM run;
    CALL add('score', jobs);
    WHILE stay.tick() > 0 LOOP
        COMMIT;
    END LOOP;
    SELECT string_agg(handler || ' ' || round(100.0 * n / total, -1), ', ' ORDER BY handler) INTO shares
    FROM (SELECT handler, count(*), sum(count(*)) OVER () FROM run GROUP BY 1) r (handler, n, total);
END $$;
CREATE VIEW score AS SELECT handler, candidate_handler, candidate_percent FROM stay.tasks WHERE task = 'score';
SELECT stay.define_task('score', 'usual', max_attempts => 1);

-- One that is no worse stays, also when the task is defined again.
SELECT stay.roll_out('score', 'equal', 30);
CALL batch(1000);
SELECT stay.define_task('score', 'usual', max_attempts => 1);
TABLE score;

-- A worse one goes by itself, though its predecessor's record was good.
SELECT stay.roll_out('score', 'bad', 30);
CALL batch(200) \g /dev/null
TABLE score;
SELECT payload->>'task' AS task, payload->>'handler' AS handler FROM stay.events WHERE name = 'task.rolled_back';
CALL batch(50);

-- A few failures are no verdict.
SELECT stay.roll_out('score', 'bad', 50);
CALL batch(8) \g /dev/null
TABLE score;

-- 0 withdraws a handler, and 100 adopts it.
SELECT stay.roll_out('score', 'bad', 0);
TABLE score;
SELECT stay.roll_out('score', 'equal', 100);
TABLE score;
CALL batch(50);

-- Another role that defines the task again could otherwise choose who feeds the new handler.
CREATE ROLE regress_other IN ROLE stay_admin;
SELECT stay.define_task('score', 'usual', enqueuers => current_user::text), stay.roll_out('score', 'equal', 99);
SET ROLE regress_other;
SELECT stay.define_task('score', 'usual');
RESET ROLE;
TABLE score;
DROP ROLE regress_other;
