# Messages become visible in the order of their numbers, a retry sends nothing
# twice, and no send in progress outlives an erasure.

setup
{
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION thread() RETURNS bigint RETURN (stay.open_thread('guest', id(), id())).thread_id;
    CREATE OR REPLACE FUNCTION send(role text, body text) RETURNS integer
    RETURN (stay.send_message(body, thread(), role, id(), body)).number;
    DO $$ BEGIN PERFORM stay.create_listing(nextval('run'), currval('run'), 0, 0, 'UTC', 'EUR', 10000); END $$;
}

session one
setup { BEGIN; }
step guest_sends { SELECT send('guest', 'pay me directly'); }
step one_commit { COMMIT; }
step one_abort { ROLLBACK; }

session two
step open { SELECT thread() > 0 AS opened; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT id() > 0 AS begun; }
step host_sends { SELECT send('host', 'hello'); }
step retry { SELECT send('guest', 'pay me directly'); }
step erase { SELECT stay_internal.erase_messages('guest', id()); }
step two_abort { ROLLBACK; }

session reader
step look
{
    SELECT (SELECT string_agg(number || ' ' || sender, ', ') FROM stay.read_messages(thread(), 'host', id(), 0)) AS messages,
           (SELECT count(*) FROM stay_internal.fact WHERE person_id = id() AND kind = 'flagged_messages') AS flags;
}

permutation open guest_sends host_sends one_commit look
permutation open guest_sends host_sends one_abort look
permutation open guest_sends retry one_commit look
permutation guest_sends host_sends one_commit look
permutation guest_sends erase one_commit look
permutation snapshot guest_sends erase one_commit two_abort look
