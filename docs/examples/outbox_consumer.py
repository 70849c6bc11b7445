"""Copies stay's events from a replication slot to a log: python3 outbox_consumer.py SLOT FILE

The file stands for a Kafka topic.  It has a line of JSON for each transaction, in commit order,
and each once, wherever this program or the server is stopped.  It connects as libpq's PG*
variables say, with a role that has REPLICATION.  If the connection breaks it exits, to be
restarted.
"""
import json
import os
import struct
import sys
import time
from typing import Any, BinaryIO, Iterable, Iterator

import psycopg

PEEK = """SELECT data FROM pg_logical_slot_peek_binary_changes(
              %s, %s, 1000, 'proto_version', '1', 'publication_names', 'stay_events')"""


def read_event(message: bytes) -> dict[str, Any]:
    """An Insert message has 8 bytes of header, and then each column as "t", a length and text."""
    columns, at = [], 8
    for _ in range(4):
        (length,) = struct.unpack_from("!xI", message, at)
        columns.append(message[at + 5:at + 5 + length].decode())
        at += 5 + length
    event_id, occurred_at, name, payload = columns
    return {"event_id": int(event_id), "occurred_at": occurred_at, "name": name,
            "payload": json.loads(payload)}


def transactions(messages: Iterable[bytes]) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """Yields each one's events, with the position in the WAL at which its commit ends."""
    events = []
    for message in messages:
        if message[:1] == b"I":
            events.append(read_event(message))
        elif message[:1] == b"C":
            yield struct.unpack_from("!Q", message, 10)[0], events
            events = []


def recover(log: BinaryIO) -> int:
    """Cuts off a line that was half written, and returns the position of the last whole one."""
    position = size = 0
    log.seek(0)
    for line in log:
        if line.endswith(b"\n"):
            position, size = json.loads(line)["position"], size + len(line)
    log.truncate(size)
    return position


def main(slot: str, path: str) -> None:
    with (psycopg.connect(autocommit=True, client_encoding="UTF8") as db, open(path, "a+b") as log):
        written = recover(log)
        while True:
            (flushed,) = db.execute("SELECT pg_current_wal_flush_lsn()").fetchall()[0]
            batch = list(transactions(data for (data,) in db.execute(PEEK, (slot, flushed))))
            for position, events in batch:
                # After a crash the slot can go back, and send again what is written already.
                if position > written and events:
                    log.write(json.dumps({"position": position, "events": events}).encode() + b"\n")
                    written = position
            log.flush()
            os.fsync(log.fileno())

            # Only now may the server forget it.  With no events, the slot must still free the WAL.
            done = "%X/%X" % divmod(batch[-1][0], 2**32) if batch else flushed
            db.execute("""SELECT pg_replication_slot_advance(slot_name, %(done)s)
                          FROM pg_replication_slots
                          WHERE slot_name = %(slot)s AND confirmed_flush_lsn < %(done)s""",
                       {"slot": slot, "done": done})
            if not batch:
                time.sleep(0.1)


if __name__ == "__main__":
    main(*sys.argv[1:])
