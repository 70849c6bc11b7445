-- Between the jobs of HTTP tasks and the worker that makes their requests.
--
-- The column task.http names a task's kind, which is two functions of stay_internal:
--
--   <kind>_request(job) returns the http_request to make, in the transaction of the claim
--   <kind>_response(job, request, response) returns a further one, in a later transaction
--
-- Whichever returns NULL has ended the attempt, as http_finish() does.  An error in
-- either fails the attempt.  Neither should be slow, since all requests wait for it.

CREATE OR REPLACE FUNCTION stay_internal.http_worker_runs() RETURNS boolean
    LANGUAGE c AS 'MODULE_PATHNAME', 'stay_http_worker_runs';
CREATE OR REPLACE FUNCTION stay_internal.start_http_worker() RETURNS integer
    LANGUAGE c AS 'MODULE_PATHNAME', 'stay_start_http_worker';

CREATE OR REPLACE FUNCTION stay_internal.http_worker_is_due() RETURNS boolean
LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
RETURN NOT stay_internal.http_worker_runs() AND EXISTS (
    SELECT FROM stay_internal.task t
    WHERE t.http IS NOT NULL AND EXISTS (SELECT FROM stay_internal.waiting_job j
                                         WHERE j.lane >= t.task_id::bigint << 19 AND j.lane < (t.task_id + 1)::bigint << 19));

-- A request, which must end in time to be reported within its job's lease.
CREATE OR REPLACE FUNCTION stay_internal.http_call(job stay.claimed_job, kind text, request stay_internal.http_request)
RETURNS stay_internal.http_call LANGUAGE sql STABLE
RETURN ROW(job, kind, request, 1000 * extract(epoch FROM least(request.timeout, (job.lease_until - stay.now()) * 0.9)),
           CASE WHEN request.is_foreign THEN ARRAY(SELECT n.network FROM stay_internal.allowed_network n) END
       )::stay_internal.http_call;

CREATE OR REPLACE FUNCTION stay_internal.http_claim(room integer) RETURNS SETOF stay_internal.http_call
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    job stay.claimed_job;
    kind text;
    request stay_internal.http_request;
BEGIN
    -- Fewer than the 64 subtransactions that a backend can advertise to the others.
    FOR job IN SELECT * FROM stay.claim('stay http', least(room, 50),
                                        ARRAY(SELECT t.name FROM stay_internal.task t WHERE t.http IS NOT NULL))
    LOOP
        BEGIN
            SELECT t.http INTO STRICT kind FROM stay_internal.task t WHERE t.name = job.task;
            EXECUTE format('SELECT * FROM stay_internal.%I($1)', kind || '_request') INTO request USING job;
            IF request.url IS NOT NULL THEN
                RETURN NEXT stay_internal.http_call(job, kind, request);
            END IF;
        EXCEPTION WHEN OTHERS THEN
            PERFORM stay.fail(job.job_id, job.attempt, SQLSTATE || ': ' || SQLERRM);
        END;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION stay_internal.http_settle(call stay_internal.http_call, response stay_internal.http_response)
RETURNS SETOF stay_internal.http_call
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    further stay_internal.http_request;
BEGIN
    EXECUTE format('SELECT * FROM stay_internal.%I($1, $2, $3)', call.kind || '_response')
    INTO further USING call.job, call.request, response;
    IF further.url IS NOT NULL THEN
        RETURN NEXT stay_internal.http_call(call.job, call.kind, further);
    END IF;
EXCEPTION WHEN OTHERS THEN
    PERFORM stay.fail((call.job).job_id, (call.job).attempt, SQLSTATE || ': ' || SQLERRM);
END
$$;

-- What went wrong, in words that hold no secret, or NULL after a 2xx.
CREATE OR REPLACE FUNCTION stay_internal.http_problem(response stay_internal.http_response)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(response.error, CASE WHEN response.status NOT BETWEEN 200 AND 299 THEN 'HTTP ' || response.status END);

CREATE OR REPLACE FUNCTION stay_internal.is_overloaded(response stay_internal.http_response)
RETURNS boolean LANGUAGE sql IMMUTABLE RETURN (response.status IN (429, 503) OR response.error = 'timeout') IS TRUE;

-- What Retry-After asks for, as seconds or a date, up to a day.
CREATE OR REPLACE FUNCTION stay_internal.retry_after(response stay_internal.http_response)
RETURNS interval LANGUAGE plpgsql STABLE AS $$
DECLARE
    given constant text := response.headers ->> 'retry-after';
BEGIN
    IF given ~ '^[0-9]+$' THEN
        RETURN least(given::numeric, 86400) * interval '1 second';
    ELSIF given ~ '^[A-Za-z]{3}, [0-9]{2} [A-Za-z]{3} [0-9]{4} [0-9:]{8} GMT$' THEN
        RETURN least(greatest((substr(given, 6, 20) || '+00')::timestamptz - stay.now(), '0'), '24 hours');
    END IF;
    RETURN NULL;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END
$$;

-- Ends an attempt by its response.  Most of 4xx will not mend, and are not retried unless "always".
CREATE OR REPLACE FUNCTION stay_internal.http_finish(
    job stay.claimed_job, response stay_internal.http_response, always_retry boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- If a crash loses this, the request is made again, as it would be after a crash just before.
    SET LOCAL synchronous_commit = off;

    IF response.status BETWEEN 200 AND 299 THEN
        PERFORM stay.complete(job.job_id, job.attempt);
    ELSE
        PERFORM stay.fail(job.job_id, job.attempt, stay_internal.http_problem(response), stay_internal.is_overloaded(response),
                          always_retry OR response.status NOT BETWEEN 300 AND 499 OR response.status IN (408, 409, 425, 429),
                          stay_internal.retry_after(response));
    END IF;
END
$$;
