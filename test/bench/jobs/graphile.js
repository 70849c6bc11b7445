// Prints how many empty jobs a second graphile-worker runs, with its batching on.
// Its connection comes from the PG* variables.
"use strict";

const { Logger, makeWorkerUtils, run } = require("graphile-worker");

const jobs = Number(process.argv[2]);
const options = { logger: new Logger(() => () => {}), maxPoolSize: 8 };
const worker = {
  concurrentJobs: 24,
  localQueue: { size: 500 },
  completeJobBatchDelay: 0,
  failJobBatchDelay: 0,
};

async function main() {
  const utils = await makeWorkerUtils(options);
  await utils.migrate();
  await utils.withPgClient(async (client) => {
    await client.query(
      `SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
         SELECT ROW('task', json_build_object('user', i), NULL, NULL, NULL, NULL, NULL, NULL)::graphile_worker.job_spec
         FROM generate_series(1, $1::integer) i))`,
      [jobs],
    );
    await client.query("VACUUM ANALYZE");
  });
  await utils.release();

  let ran = 0;
  let started;
  let allRan;
  const finished = new Promise((resolve) => {
    allRan = resolve;
  });
  const task = () => {
    if (ran === 0) started = Date.now();
    if (++ran === jobs) allRan();
  };

  const runner = await run({ ...options, preset: { worker }, taskList: { task }, parsedCronItems: [] });
  await finished;
  console.log((1000 * jobs) / (Date.now() - started));
  await runner.stop();
}

main();
