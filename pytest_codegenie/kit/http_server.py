"""A small HTTP server on loopback, which answers each GET request by calling a function."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# How often the server looks whether it should stop. Each test waits this long at its end.
_POLL_SECONDS = 0.01


@dataclass
class HttpResponse:
    """What the server sends."""

    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    #: Promise the whole body, and hang up halfway.
    is_cut_off: bool = False


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> HttpResponse:
    """Return a response whose body is `value` as JSON."""
    all_headers = {"Content-Type": "application/json", **(headers or {})}
    return HttpResponse(status, json.dumps(value).encode(), all_headers)


class LoopbackServer:
    """A running server on a free port. `respond` gets a request's path, and its headers in lower case."""

    def __init__(self, respond: Callable[[str, dict[str, str]], HttpResponse]) -> None:
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                headers = {name.lower(): value for name, value in self.headers.items()}
                response = respond(self.path, headers)
                # A client that has timed out, or was killed, is gone.
                with suppress(ConnectionError):
                    _send(response, self)

            def log_message(self, format: str, *args: object) -> None:
                """Keep the requests out of the test's output."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()

    def close(self) -> None:
        """Stop serving, and free the port."""
        self._server.shutdown()
        self._server.server_close()


def _send(response: HttpResponse, handler: BaseHTTPRequestHandler) -> None:
    handler.send_response(response.status)
    headers = {"Content-Length": str(len(response.body)), **response.headers}
    for name, value in headers.items():
        handler.send_header(name, value)
    handler.end_headers()
    body = response.body
    if response.is_cut_off:
        body = body[: len(body) // 2]
    handler.wfile.write(body)
