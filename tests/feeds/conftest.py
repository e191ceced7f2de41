import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.feeds.labs import make_lab
from tests.feeds.publishers import KEY, Answer, Publisher


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.publisher.answer(self.path, self.headers)
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        if answer.hang:
            # Until the client gives up and closes the connection.
            self.rfile.read(1)
            return
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(body)} | answer.headers).items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(monkeypatch):
    """A server on loopback. Its `routes` give the answer for each path."""
    monkeypatch.setenv("ODDS_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("HARNESS_KEY", "HARNESS_EPHEMERAL"):
        monkeypatch.delenv(name, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.publisher = Publisher(f"http://127.0.0.1:{server.server_port}")
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server.publisher
        server.shutdown()
        thread.join()


@pytest.fixture
def lab(tmp_path):
    return make_lab(tmp_path / "lab")
