-- A kind of HTTP task (see dispatch.sql) that fetches its payload's "url" as a feed's
-- is fetched, keeps the response, and then runs the payload's "then".
CREATE TABLE seen (name text, response stay_internal.http_response);

CREATE FUNCTION stay_internal.probe_request(job stay.claimed_job) RETURNS stay_internal.http_request
RETURN ROW(coalesce(job.payload ->> 'method', 'GET'), job.payload ->> 'url',
           ARRAY['X-Probe: ' || coalesce(job.payload ->> 'header', 'yes')], NULL,
           coalesce(job.payload ->> 'timeout', '1 minute')::interval, 100000, true, NULL)::stay_internal.http_request;

CREATE FUNCTION stay_internal.probe_response(
    job stay.claimed_job, request stay_internal.http_request, response stay_internal.http_response)
RETURNS stay_internal.http_request LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.seen VALUES (job.payload ->> 'name', response);
    EXECUTE coalesce(job.payload ->> 'then', 'SELECT');
    IF job.payload ? 'next' AND request.state IS NULL THEN
        request.url := job.payload ->> 'next';
        request.state := '"second"';
        RETURN request;
    END IF;
    PERFORM stay_internal.http_finish(job, response);
    RETURN NULL;
END
$$;

SELECT stay.define_task('probe', max_attempts => 1), stay_internal.set_http_kind('probe', 'probe');
