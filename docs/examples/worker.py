"""An outside worker for one task: python3 worker.py TASK [POLL_SECONDS]

It connects as libpq's PG* variables say, with a role in stay_worker.  If the
connection breaks it exits, to be restarted; its job returns when the lease ends.
Behind a pooler in transaction mode, set NO_LISTEN.
"""
import os
import select
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import psycopg

CLAIM = """SELECT job_id, attempt, payload, extract(epoch FROM lease_until - stay.now())::float8
           FROM stay.claim(%s, 1, ARRAY[%s])"""


def handle(payload: Any) -> None:
    """Your work goes here.  A job can run more than once, so make it safe to repeat."""
    time.sleep(payload.get("seconds", 0))
    if "error" in payload:
        raise RuntimeError(payload["error"])


def run(db: psycopg.Connection[Any], job_id: int, attempt: int, payload: Any, lease: float) -> None:
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(handle, payload)
        while wait([work], timeout=lease / 3).not_done:
            db.execute("SELECT stay.heartbeat(%s, %s)", (job_id, attempt))

    if (error := work.exception()) is None:
        answer = db.execute("SELECT stay.complete(%s, %s)", (job_id, attempt))
    else:
        answer = db.execute("SELECT stay.fail(%s, %s, %s)", (job_id, attempt, repr(error)))
    if answer.fetchone() != (True,):
        print(f"job {job_id}: attempt {attempt} lost its lease", file=sys.stderr)


def main(task: str, poll_seconds: str = "5") -> None:
    worker = f"{socket.gethostname()}:{os.getpid()}"
    notified = threading.Event()

    with psycopg.connect(autocommit=True, prepare_threshold=None) as db:
        db.add_notify_handler(lambda notice: notified.set())
        if not os.environ.get("NO_LISTEN"):
            db.execute("LISTEN stay_jobs")
        while True:
            notified.clear()
            if job := db.execute(CLAIM, (worker, task)).fetchone():
                run(db, *job)
            elif not notified.is_set():
                # Retries, jobs for later and lapsed leases come with no notification.
                select.select([db], [], [], float(poll_seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
