-- Defining HTTP tasks, and who gets their jobs.  No worker runs, so nothing is sent.
\i test/lib/jobs.sql
\i test/lib/error_of.sql
CREATE FUNCTION nothing(jsonb) RETURNS integer RETURN 0;
SELECT stay.define_task('call', locality => 1), stay.define_task('outside'), stay.define_task('inside', 'nothing');
SET ROLE stay_admin;
SELECT stay.set_http_handler('call', 'http://127.0.0.1/a', 'PUT', '{"X-Key": "k"}', '10 minutes');
SELECT task, is_http FROM stay.tasks WHERE task !~ '^stay' ORDER BY 1;

SELECT pg_temp.error_of(call) FROM unnest(ARRAY[
    $$set_http_handler('none', 'http://127.0.0.1')$$,
    $$set_http_handler('stay.canary', 'http://127.0.0.1')$$,
    $$set_http_handler('inside', 'http://127.0.0.1')$$,
    $$define_task('call', 'nothing')$$,
    $$set_http_handler('call', 'file:///a')$$,
    $$set_http_handler('call', 'http:///a')$$,
    $$set_http_handler('call', 'http://127.0.0.1/a b')$$,
    $$set_http_handler('call', 'http://127.0.0.1/' || repeat('a', 3984))$$,
    $$set_http_handler('call', 'http://127.0.0.1', 'get')$$,
    $$set_http_handler('call', 'http://127.0.0.1', timeout => '11 minutes')$$,
    $$set_http_handler('call', 'http://127.0.0.1', headers => '[]')$$,
    $$set_http_handler('call', 'http://127.0.0.1', headers => '{"a b": "c"}')$$,
    $$set_http_handler('call', 'http://127.0.0.1', headers => '{"a": "b\r\nc: d"}')$$,
    $$set_http_handler('call', 'http://127.0.0.1', headers => '{"a": null}')$$,
    $$set_http_handler('call', 'http://127.0.0.1', headers => '{"Content-Length": "1"}')$$,
    $$claim('w', 1, '{call}')$$]) call;
SET ROLE stay_app;
SELECT pg_temp.error_of($$set_http_handler('call', 'http://127.0.0.1')$$);
RESET ROLE;

-- An outside worker gets only its own job, and its locality group does not keep the other.
SELECT stay.register_worker('w', 10), stay.enqueue('call', '"call"'), stay.enqueue('outside', '"outside"');
SELECT claimed();
SELECT count(*) FROM stay_internal.http_claim(10, except_tasks => '{call}');

-- The request has nine tenths of the lease of 5 minutes.
SELECT (request).method, (request).url, (request).headers[:2], encode((request).body, 'escape'), timeout_ms, allowed
FROM stay_internal.http_claim(10);

-- retry_after holds a job back for longer than its backoff.
SELECT pg_temp.error_of(format($$fail(1, 1, 'busy', retry_after => %L)$$, span))
FROM unnest('{-1 ms, 31 days, 170000000 years}'::text[]) span;
SELECT stay.fail(1, 1, 'busy', retry_after => '1 hour'), stay.fail(2, 1, 'busy', retry_after => '1 ms');
SELECT run_at - stay.now() FROM stay.jobs WHERE job_id = 1;
SELECT run_at - stay.now() BETWEEN '2.5 seconds' AND '5 seconds' FROM stay.jobs WHERE job_id = 2;

-- Defined again, it is still an HTTP task, until its URL is taken away.
CALL at('1 hour');
SELECT stay.define_task('call');
SELECT claimed();
SELECT stay.set_http_handler('call', NULL);
SELECT claimed(), (SELECT count(*) FROM stay_internal.http_endpoint);

-- It is 13:00 in UTC.
SET timezone = 'Asia/Tokyo';
SELECT given, stay_internal.retry_after(ROW(429, jsonb_build_object('retry-after', given), NULL, NULL, true))
FROM unnest(ARRAY['90', '0', repeat('9', 30), '-1', '1.5', 'tomorrow', 'Sun, 10 Jan 2027 13:05:00 GMT',
                  'Sunday, 10-Jan-27 13:06:00 GMT', 'Sun Jan 10 13:07:00 2027', 'Sat Jan  9 13:00:00 2027',
                  'Fri, 31 Dec 9999 23:59:59 GMT', 'Sun, 31 Feb 2027 13:05:00 GMT']) given;

-- The second test case of RFC 4231.
SELECT stay_internal.hmac_sha256('Jefe', 'what do ya want for nothing?')
       = '\x5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843';
SELECT stay_internal.secrets_match('abc', b) FROM unnest('{abc, abd, bbc, ab, ""}'::bytea[]) b;
