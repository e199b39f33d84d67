"""What the `skill_registry` fixture gives: a folder, served on loopback as GitHub's API would serve it."""

from __future__ import annotations

import base64
import json
import re
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from pytest_codegenie.kit.commits import Commit

_ROUTE = re.compile(
    r"/repos/(?P<repo>[^/]+/[^/]+)/(?P<what>commits|git/trees|git/blobs|tarball)/(?P<ref>[^?]+)"
)
_HOUR = 3600


@dataclass(frozen=True)
class Request:
    path: str
    #: With names in lower case.
    headers: dict[str, str]
    #: False for a request to the archive server, which counts against no rate limit.
    to_api: bool


@dataclass
class _Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    #: Promise the whole body, and hang up halfway.
    is_cut_off: bool = False


@dataclass
class _Fault:
    #: Takes the right answer, and gives the one to send.
    alter: Callable[[_Response], _Response]
    on: str
    times: int | None


def _json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> _Response:
    return _Response(
        status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})}
    )


class SkillRegistry:
    """Each change to `folder` is a new commit of the branch `main`, and old commits stay.

    A fault applies to the requests whose path holds `on`, `times` times, or until `heal()` for None.
    """

    repo = "acme/skills"
    source = f"github:{repo}"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.requests: list[Request] = []
        #: If set, the repository is private, and this token reads it.
        self.token: str | None = None
        #: Trees with more entries are truncated.
        self.tree_limit = 100_000
        self.submodules: list[str] = []
        #: Paths that the archive leaves out, as `export-ignore` does.
        self.export_ignore: list[str] = []
        #: Other branches and tags, each with its commit.
        self.refs: dict[str, str] = {}
        self._commits: dict[str, Commit] = {}
        self._faults: list[_Fault] = []
        self._lock = threading.RLock()
        self._released = threading.Event()
        # As on GitHub, archives come from another origin, which must never see the token.
        self._servers = [self._start(to_api=True), self._start(to_api=False)]
        self.api_url, self._archive_url = (
            f"http://127.0.0.1:{server.server_port}" for server in self._servers
        )

    @property
    def commit(self) -> str:
        """The commit that `folder` is now."""
        with self._lock:
            commit = Commit.of(self.folder, self.submodules)
            return self._commits.setdefault(commit.sha, commit).sha

    def add_file(self, path: str, content: str | bytes) -> Path:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def fail(
        self, status: int = 500, *, on: str = "", times: int | None = None, message: str = "Failed"
    ) -> None:
        self._faults.append(_Fault(lambda _: _json({"message": message}, status), on, times))

    def stall(self, *, on: str = "", times: int | None = None) -> None:
        """Send nothing until `heal()`."""
        released = self._released

        def wait(response: _Response) -> _Response:
            released.wait()
            return response

        self._faults.append(_Fault(wait, on, times))

    def rate_limit(
        self, *, retry_after: int | None = None, reset_in: int = _HOUR, on: str = "", times: int | None = None
    ) -> None:
        """A secondary limit (429) with `retry_after`, else the hourly one (403)."""

        def limited(_: _Response) -> _Response:
            if retry_after is not None:
                return _json({"message": "Secondary rate limit"}, 429, {"Retry-After": str(retry_after)})
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + reset_in)}
            return _json({"message": "API rate limit exceeded"}, 403, headers)

        self._faults.append(_Fault(limited, on, times))

    def cut_off(self, *, on: str = "", times: int | None = None) -> None:
        """Hang up halfway through the body."""
        self._faults.append(
            _Fault(lambda right: _Response(right.status, right.body, right.headers, True), on, times)
        )

    def tamper(self, change: Callable[[bytes], bytes], *, on: str = "", times: int | None = None) -> None:
        """Send `change` of the right body."""
        self._faults.append(
            _Fault(lambda right: _Response(right.status, change(right.body), right.headers), on, times)
        )

    def redirect(self, to: str, *, on: str = "", times: int | None = None) -> None:
        """Answer 301, as for a repository that was renamed."""
        self._faults.append(_Fault(lambda _: _Response(301, headers={"Location": to}), on, times))

    def heal(self) -> None:
        """End every fault, and let stalled requests go on."""
        with self._lock:
            self._faults.clear()
            self._released.set()
            self._released = threading.Event()

    def close(self) -> None:
        self.heal()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def _start(self, to_api: bool) -> ThreadingHTTPServer:
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                response = respond(
                    Request(self.path, {k.lower(): v for k, v in self.headers.items()}, to_api)
                )
                # A client that has timed out, or was killed, is gone.
                with suppress(ConnectionError):
                    self.send_response(response.status)
                    for name, value in {
                        "Content-Length": str(len(response.body)),
                        **response.headers,
                    }.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(response.body[: len(response.body) // (1 + response.is_cut_off)])

            def log_message(self, format: str, *args: object) -> None:
                """The requests are in `requests`."""

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    def _respond(self, request: Request) -> _Response:
        with self._lock:
            self.requests.append(request)
            response = self._api(request) if request.to_api else self._archive(request)
            fault = next((f for f in self._faults if f.on in request.path and f.times != 0), None)
            if fault and fault.times:
                fault.times -= 1
        return fault.alter(response) if fault else response

    def _api(self, request: Request) -> _Response:
        route, given = _ROUTE.match(request.path), request.headers.get("authorization")
        if "user-agent" not in request.headers:
            return _json({"message": "A User-Agent header is required"}, 403)
        if self.token and given and given.partition(" ")[2] != self.token:
            return _json({"message": "Bad credentials"}, 401)
        not_found = _json({"message": "Not Found"}, 404)
        if not route or route["repo"].lower() != self.repo.lower() or (self.token and not given):
            return not_found
        ref, accept = unquote(route["ref"]), request.headers.get("accept", "")
        if route["what"] == "git/blobs":
            content = next((c.blobs[ref] for c in self._commits.values() if ref in c.blobs), None)
            if content is None or ".raw" in accept:
                return not_found if content is None else _Response(body=content)
            return _json(
                {
                    "sha": ref,
                    "size": len(content),
                    "encoding": "base64",
                    "content": base64.encodebytes(content).decode(),
                }
            )
        commit = self._commits.get(self.commit if ref in ("HEAD", "main") else self.refs.get(ref, ref))
        if route["what"] == "commits":
            if commit is None:
                return _json({"message": f"No commit found for SHA: {ref}"}, 422)
            return (
                _Response(body=commit.sha.encode()) if accept.endswith(".sha") else _json({"sha": commit.sha})
            )
        if commit is None:
            return not_found
        if route["what"] == "tarball":
            return _Response(302, headers={"Location": f"{self._archive_url}/archive/{commit.sha}"})
        entries = [
            entry for entry in commit.tree() if "recursive=" in request.path or "/" not in str(entry["path"])
        ]
        return _json(
            {
                "sha": commit.sha,
                "tree": entries[: self.tree_limit],
                "truncated": len(entries) > self.tree_limit,
            }
        )

    def _archive(self, request: Request) -> _Response:
        commit = self._commits.get(request.path.removeprefix("/archive/"))
        if commit is None:
            return _Response(404)
        return _Response(
            body=commit.archive(f"{self.repo.replace('/', '-')}-{commit.sha[:7]}", self.export_ignore)
        )
