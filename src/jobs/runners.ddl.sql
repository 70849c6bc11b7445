-- stay's own recurring work, which later modules seed.  A runner enqueues a job of
-- the task, to run after the delay, when it has none and the named function of
-- stay_internal says that there is something to do.
CREATE TABLE stay_internal.chore (
    task_id integer PRIMARY KEY,
    is_due  text, -- NULL for always
    delay   interval NOT NULL DEFAULT '0'
);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.chore', 'WHERE task_id >= 1000');
