\set ECHO none
\i test/lib/setup.sql
\set ECHO none
-- What the stories about jobs share.  Their payloads are names or numbers.
\pset format unaligned
SET intervalstyle = postgres;

-- Sets the clock to so long after the story's start.
CREATE PROCEDURE at(elapsed interval) LANGUAGE sql
AS $$ SELECT set_config('stay.clock', (timestamptz '2027-01-10 12:00+00' + elapsed)::text, false) $$;

-- Enqueues the numbers from 1.
CREATE PROCEDURE add(task text, jobs int, region text DEFAULT NULL) LANGUAGE sql
AS $$ SELECT stay.enqueue_many(task, array_agg(to_jsonb(i)), region => region) FROM generate_series(1, jobs) i $$;

-- Claims, and returns the payloads in order, or how many there were.
CREATE FUNCTION claimed(jobs int DEFAULT 100, tasks text[] DEFAULT NULL, worker text DEFAULT 'w') RETURNS text
RETURN (SELECT string_agg(payload #>> '{}', ' ') FROM stay.claim(worker, jobs, tasks));
CREATE FUNCTION started(task text, jobs int DEFAULT 10000, worker text DEFAULT 'w') RETURNS bigint
RETURN (SELECT count(*) FROM stay.claim(worker, jobs, ARRAY[task]));

-- These end a task's oldest running jobs.
CREATE PROCEDURE finish(of_task text, how_many int DEFAULT NULL) LANGUAGE sql AS $$
    SELECT count(stay.complete(job_id, attempt))
    FROM (SELECT * FROM stay.jobs WHERE task = of_task AND state = 'running' ORDER BY job_id LIMIT how_many) j $$;
CREATE PROCEDURE fail(of_task text, how_many int DEFAULT NULL, overloaded boolean DEFAULT false) LANGUAGE sql AS $$
    SELECT count(stay.fail(job_id, attempt, 'it broke', overloaded))
    FROM (SELECT * FROM stay.jobs WHERE task = of_task AND state = 'running' ORDER BY job_id LIMIT how_many) j $$;

-- The scheduler's part of a tick.
CREATE PROCEDURE control() LANGUAGE sql AS $$ SELECT stay_internal.control_jobs() $$;
\set ECHO all
