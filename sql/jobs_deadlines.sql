-- Of equal-sized jobs with one criticality, as many start in time as under the
-- best schedule there is.  So all of them do, whenever any schedule manages it.
--
-- A job takes a minute, and a place is one worker for one minute.  The best
-- schedule is a largest matching of jobs to places, found by augmenting paths.
\i test/lib/jobs.sql
CREATE TABLE trial (trial int, workers int, earliest int[], latest int[]);

-- Finds the job a place, moving others if need be.  "holder" is NULL if there is none.
CREATE FUNCTION seat(t trial, job int, INOUT holder int[], INOUT tried int[]) LANGUAGE plpgsql AS $$
DECLARE
    moved record;
BEGIN
    FOR place IN t.earliest[job] * t.workers .. (t.latest[job] + 1) * t.workers - 1 LOOP
        CONTINUE WHEN place = ANY (tried);
        tried := tried || place;
        IF holder[place] IS NOT NULL THEN
            moved := seat(t, holder[place], holder, tried);
            tried := moved.tried;
            CONTINUE WHEN moved.holder IS NULL;
            holder := moved.holder;
        END IF;
        holder[place] := job;
        RETURN;
    END LOOP;
    holder := NULL;
END $$;

CREATE FUNCTION best(t trial) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    holder int[] := '{}';
BEGIN
    FOR job IN 1..cardinality(t.earliest) LOOP
        holder := coalesce((seat(t, job, holder, '{}')).holder, holder);
    END LOOP;
    RETURN (SELECT count(job) FROM unnest(holder) job);
END $$;

-- The jobs are spread over three tasks.  Half are enqueued ahead, and half on arrival.
CREATE FUNCTION scheduled(t trial) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    start constant timestamptz := timestamptz '2027-01-10 12:00+00' + t.trial * interval '1 hour';
    in_time bigint := 0;
BEGIN
    FOR minute IN 0..12 LOOP
        CALL at(make_interval(hours => t.trial, mins => minute));
        PERFORM stay.enqueue('t' || job % 3, to_jsonb(job), start + make_interval(mins => earliest),
                             start + make_interval(mins => latest))
        FROM unnest(t.earliest, t.latest) WITH ORDINALITY j (earliest, latest, job)
        WHERE minute = earliest * (job % 2);
        in_time := in_time + (SELECT count(*) FILTER (WHERE stay.complete(job_id, attempt)
                                                      AND minute BETWEEN t.earliest[payload::int] AND t.latest[payload::int])
                              FROM stay.claim('w', t.workers));
    END LOOP;
    CALL control();
    RETURN in_time;
END $$;

SELECT count(stay.define_task('t' || i)) FROM generate_series(0, 2) i;

-- From one to three workers, with about as many jobs as they have places.
CREATE FUNCTION draw(below int, VARIADIC seed int[]) RETURNS int
RETURN ('x' || left(md5(seed::text), 7))::bit(28)::int % below;
INSERT INTO trial
SELECT trial, workers, array_agg(earliest), array_agg(earliest + draw(5, trial, job, 1))
FROM generate_series(1, 300) trial, LATERAL (SELECT 1 + trial % 3) w (workers),
     generate_series(1, workers * (6 + draw(5, trial))) job, draw(8, trial, job) earliest
GROUP BY trial, workers;

CREATE TABLE outcome (jobs int, best bigint, scheduled bigint);
DO $$
DECLARE
    t trial;
BEGIN
    FOR t IN SELECT * FROM trial ORDER BY trial LOOP
        INSERT INTO outcome VALUES (cardinality(t.earliest), best(t), scheduled(t));
        COMMIT;
    END LOOP;
END $$;
SELECT jobs = best AS feasible, count(*) >= 50 AS well_covered, count(*) FILTER (WHERE scheduled <> best) AS worse
FROM outcome GROUP BY 1 ORDER BY 1;
