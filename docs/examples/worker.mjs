// An outside worker for one task: npm install && node worker.mjs TASK [POLL_SECONDS]
//
// It connects as the PG* variables say, with a role in stay_worker.  If the
// connection breaks it exits, to be restarted; its job returns when the lease ends.
// Behind a pooler in transaction mode, set NO_LISTEN.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

const CLAIM = `SELECT job_id, attempt, payload, extract(epoch FROM lease_until - stay.now())::float8 AS lease
               FROM stay.claim($1, 1, ARRAY[$2])`;

// Your work goes here.  A job can run more than once, so make it safe to repeat.
async function handle(payload) {
  await sleep(1000 * (payload.seconds ?? 0));
  if (payload.error) throw new Error(payload.error);
}

async function run(db, { job_id, attempt, payload, lease }) {
  const heart = setInterval(
    () => db.query('SELECT stay.heartbeat($1, $2)', [job_id, attempt]),
    (1000 * lease) / 3);

  const { rows } = await handle(payload)
    .finally(() => clearInterval(heart))
    .then(
      () => db.query('SELECT stay.complete($1, $2) AS held', [job_id, attempt]),
      (error) => db.query('SELECT stay.fail($1, $2, $3) AS held', [job_id, attempt, String(error)]));
  if (!rows[0].held) console.error(`job ${job_id}: attempt ${attempt} lost its lease`);
}

async function main(task, pollSeconds = 5) {
  const worker = `${hostname()}:${process.pid}`;
  const db = new pg.Client();
  let notified = new AbortController();

  db.on('notification', ({ payload }) => payload === task && notified.abort());
  await db.connect();
  if (!process.env.NO_LISTEN) await db.query('LISTEN stay_jobs');
  for (;;) {
    notified = new AbortController();
    const [job] = (await db.query(CLAIM, [worker, task])).rows;
    if (job) {
      await run(db, job);
    } else {
      // Retries, jobs for later and lapsed leases come with no notification.
      await sleep(1000 * pollSeconds, null, { signal: notified.signal }).catch(() => {});
    }
  }
}

main(...process.argv.slice(2));
