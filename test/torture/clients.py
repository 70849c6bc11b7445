"""The clients: psql processes, each with one call in hand, which it retries until answered."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable
from typing import Any

from operations import Call
from servers import PATIENCE, Pair, Stalled

ISOLATION = ["read committed"] * 4 + ["repeatable read", "serializable"]
END = b"\\echo == :SQLSTATE\n"
SUCCESS, SERIALIZATION_FAILURE = "00000", "40001"

# Called with a call and its rows, or with the SQLSTATE and message of its error.
Listener = Callable[[Call, list[Any], str, str], None]


class Client:
    def __init__(self, number: int) -> None:
        self.number = number
        self.isolation = ISOLATION[number % len(ISOLATION)]
        self.process: subprocess.Popen[bytes] | None = None
        self.input = self.output = -1
        self.call: Call | None = None
        self.retry_at: float | None = None
        self.clock = ""
        self.reply = b""

    def start(self, address: str) -> None:
        self.process = subprocess.Popen(
            ["psql", "-XAtq", f"{address} user=application"], bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin.fileno(), self.process.stdout.fileno()
        self.clock = ""
        # The lock waits for the session of a killed predecessor, whose call could otherwise
        # succeed after its retry was refused.
        self.write(f"SET default_transaction_isolation = '{self.isolation}';\n"
                   f"DO 'BEGIN PERFORM pg_advisory_lock(-1, {self.number}); END';\n".encode())

    def write(self, text: bytes) -> None:
        try:
            os.write(self.input, text)
        except BrokenPipeError:
            pass  # its output ends too, which is where that is dealt with

    def send(self, clock: str) -> None:
        assert self.call
        setting = "" if clock == self.clock else f"SET stay.clock = '{clock}';\n"
        self.clock, self.reply, self.retry_at = clock, b"", None
        self.write(f"{setting}{self.call.sql};\n".encode() + END)

    def kill(self) -> None:
        if self.process:
            with self.process:
                self.process.kill()
        self.process = None


class Crowd:
    def __init__(self, pair: Pair, size: int, next_call: Callable[[], Call | None],
                 listener: Listener) -> None:
        self.pair, self.next_call, self.listener = pair, next_call, listener
        self.clients = [Client(number) for number in range(size)]
        self.passing_errors: tuple[str, ...] = ()  # that a fault is causing, and that are retried
        self.interrupted = self.conflicts = self.failed = 0
        self.heard_at = time.monotonic()

    def busy(self) -> list[Client]:
        return [client for client in self.clients if client.call]

    def hand_out(self) -> None:
        now, clock = time.monotonic(), str(self.pair.settings["stay.clock"])
        if not self.busy():
            self.heard_at = now
        for client in self.clients:
            if client.call is None:
                client.call = self.next_call()
                if client.call is None:
                    continue
            elif client.retry_at is None or client.retry_at > now:
                continue
            if client.process is None:
                client.start(self.pair.primary.address)
            client.send(clock)

    def listen(self) -> None:
        """Takes in the answers that come within a moment."""
        waiting = {client.output: client for client in self.busy() if client.retry_at is None}
        for output in select.select(list(waiting), [], [], 0.02 if self.busy() else 0)[0]:
            client, more = waiting[output], os.read(output, 1 << 16)
            client.reply += more
            if not more:
                self.interrupt(client, 0.05)
            elif client.reply[-9:-6] == b"== " and client.reply[-10:-9] in b"\n":
                self.conclude(client, client.reply[-6:-1].decode(), client.reply[:-9].decode())
        if time.monotonic() - self.heard_at > PATIENCE:
            raise Stalled(f"no answer to {[c.call.sql for c in self.clients if c.call]}")

    def interrupt(self, client: Client, pause: float = 0) -> None:
        """Whatever answer it had is lost with it."""
        client.kill()
        if client.call:
            self.interrupted += client.retry_at is None
            client.call.was_cut_off = True
            client.retry_at = time.monotonic() + pause

    def conclude(self, client: Client, sqlstate: str, text: str) -> None:
        assert client.call
        if sqlstate == SERIALIZATION_FAILURE and client.isolation != "read committed":
            self.conflicts += 1
            client.retry_at = 0
        elif sqlstate.startswith(self.passing_errors):
            self.failed += 1
            client.retry_at = time.monotonic() + 0.02
        else:
            call, client.call, self.heard_at = client.call, None, time.monotonic()
            rows = [json.loads(line or "null") for line in text.splitlines() if sqlstate == SUCCESS]
            self.listener(call, rows, "" if sqlstate == SUCCESS else sqlstate, text)

    def hear_last_words(self) -> None:
        """After a crash.  An answer that came just before it is a promise like any other."""
        while any(client.retry_at is None for client in self.busy()):
            self.listen()
        self.disconnect()

    def disconnect(self) -> None:
        for client in self.clients:
            self.interrupt(client)
        self.heard_at = time.monotonic()
