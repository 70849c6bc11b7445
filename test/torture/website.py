"""Where the HTTP worker's requests go: it takes any POST, and serves one calendar."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

CALENDAR = b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270401\nEND:VEVENT\nEND:VCALENDAR\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Length", str(len(CALENDAR)))
        self.end_headers()
        self.wfile.write(CALENDAR)

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


class Website(ThreadingHTTPServer):
    def handle_error(self, request: object, client_address: object) -> None:
        """The worker is killed in the middle of requests."""


def start_website() -> str:
    """Returns its URL."""
    site = Website(("127.0.0.1", 0), Handler)
    Thread(target=site.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{site.server_port}/"
