"""The object behind the `skill_registry` fixture: a folder, served on loopback as by GitHub's API."""

from __future__ import annotations

import base64
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from pytest_codegenie.kit.commits import FakeCommit
from pytest_codegenie.kit.http_server import HttpResponse, LoopbackServer, json_response

# The four endpoints that are served: /repos/OWNER/REPO/ENDPOINT/REF.
_API_PATH = re.compile(
    r"/repos/(?P<repo>[^/]+/[^/]+)/(?P<endpoint>commits|git/trees|git/blobs|tarball)/(?P<ref>[^?]+)"
)
_HOUR_SECONDS = 3600


@dataclass(frozen=True)
class ReceivedRequest:
    """A request that the registry has had."""

    path: str
    #: With names in lower case.
    headers: dict[str, str]
    #: False for a request to the archive server, which counts against no rate limit.
    to_api: bool


@dataclass
class _Fault:
    """A way in which the registry misbehaves."""

    #: Takes the right response, and returns the one to send.
    alter: Callable[[HttpResponse], HttpResponse]
    path_part: str
    #: None for no limit.
    times_left: int | None


class SkillRegistry:
    """A stand-in for one repository on GitHub, which can be made to misbehave.

    Each change to `folder` is a new commit of the branch `main`, and old commits stay.
    A fault applies to the requests whose path holds `on`, `times` times, or until `heal()` for None.
    """

    repo = "acme/skills"
    source = f"github:{repo}"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.requests: list[ReceivedRequest] = []
        #: If set, the repository is private, and this token reads it.
        self.token: str | None = None
        #: Trees with more entries are truncated.
        self.tree_limit = 100_000
        self.submodules: list[str] = []
        #: Paths that the archive leaves out, as `export-ignore` does.
        self.export_ignore: list[str] = []
        #: Other branches and tags, each with its commit.
        self.refs: dict[str, str] = {}
        self._commits: dict[str, FakeCommit] = {}
        self._faults: list[_Fault] = []
        self._lock = threading.RLock()
        self._healed = threading.Event()
        self._api_server = LoopbackServer(partial(self._respond, to_api=True))
        # As on GitHub, archives come from another origin, which must never see the token.
        self._archive_server = LoopbackServer(partial(self._respond, to_api=False))
        self.api_url = self._api_server.url

    @property
    def commit(self) -> str:
        """The ID of the commit that holds `folder` as it is."""
        with self._lock:
            commit = FakeCommit.from_folder(self.folder, self.submodules)
            self._commits[commit.sha] = commit
            return commit.sha

    def add_file(self, path: str, content: str | bytes) -> Path:
        """Write a file into the repository, and return its path on disk."""
        if isinstance(content, str):
            content = content.encode()
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return file

    def fail(
        self, status: int = 500, *, on: str = "", times: int | None = None, message: str = "Failed"
    ) -> None:
        """Answer with an error status, and a message as GitHub gives one."""
        self._faults.append(_Fault(lambda _: _error(status, message), on, times))

    def stall(self, *, on: str = "", times: int | None = None) -> None:
        """Send nothing until `heal()`."""
        healed = self._healed

        def wait(response: HttpResponse) -> HttpResponse:
            healed.wait()
            return response

        self._faults.append(_Fault(wait, on, times))

    def rate_limit(
        self,
        *,
        retry_after: int | None = None,
        reset_in: int = _HOUR_SECONDS,
        on: str = "",
        times: int | None = None,
    ) -> None:
        """Answer with a secondary limit (429) if `retry_after` is given, else with the hourly one (403)."""

        def limited(_: HttpResponse) -> HttpResponse:
            if retry_after is not None:
                return _error(429, "Secondary rate limit", {"Retry-After": str(retry_after)})
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + reset_in)}
            return _error(403, "API rate limit exceeded", headers)

        self._faults.append(_Fault(limited, on, times))

    def cut_off(self, *, on: str = "", times: int | None = None) -> None:
        """Hang up halfway through the body."""
        self._faults.append(_Fault(lambda right: replace(right, is_cut_off=True), on, times))

    def tamper(self, change: Callable[[bytes], bytes], *, on: str = "", times: int | None = None) -> None:
        """Send what `change` makes of the right body."""
        self._faults.append(_Fault(lambda right: replace(right, body=change(right.body)), on, times))

    def redirect(self, to: str, *, on: str = "", times: int | None = None) -> None:
        """Answer 301, as for a repository that was renamed."""
        self._faults.append(_Fault(lambda _: HttpResponse(301, headers={"Location": to}), on, times))

    def heal(self) -> None:
        """End every fault, and let stalled requests go on."""
        with self._lock:
            self._faults.clear()
            self._healed.set()
            self._healed = threading.Event()

    def close(self) -> None:
        """Stop the servers. The fixture does this itself."""
        self.heal()
        self._api_server.close()
        self._archive_server.close()

    def _respond(self, path: str, headers: dict[str, str], *, to_api: bool) -> HttpResponse:
        """Record a request, and return its response as the first fault that applies leaves it."""
        request = ReceivedRequest(path, headers, to_api)
        with self._lock:
            self.requests.append(request)
            response = self._answer_api(request) if to_api else self._answer_archive(request)
            fault = self._use_fault(path)
        if fault is None:
            return response
        # Outside the lock, so that a stalled request holds up no other.
        return fault.alter(response)

    def _use_fault(self, path: str) -> _Fault | None:
        """Return the first fault that applies to a path, if any, and count this use of it."""
        for fault in self._faults:
            if fault.path_part in path and fault.times_left != 0:
                if fault.times_left is not None:
                    fault.times_left -= 1
                return fault
        return None

    def _answer_api(self, request: ReceivedRequest) -> HttpResponse:
        refusal = self._check_access(request.headers)
        if refusal is not None:
            return refusal
        route = _API_PATH.match(request.path)
        if route is None or route["repo"].lower() != self.repo.lower():
            return _not_found()
        ref = unquote(route["ref"])
        media_type = request.headers.get("accept", "")
        if route["endpoint"] == "git/blobs":
            return self._answer_blob(ref, media_type)
        if route["endpoint"] == "commits":
            return self._answer_commit(ref, media_type)
        commit = self._find_commit(ref)
        if commit is None:
            return _not_found()
        if route["endpoint"] == "tarball":
            return HttpResponse(302, headers={"Location": f"{self._archive_server.url}/archive/{commit.sha}"})
        return self._answer_tree(commit, is_recursive="recursive=" in request.path)

    def _check_access(self, headers: dict[str, str]) -> HttpResponse | None:
        """Return the response that refuses a request with these headers, or None if it may go on."""
        if "user-agent" not in headers:
            return _error(403, "A User-Agent header is required")
        if not self.token:
            return None
        authorization = headers.get("authorization")
        if not authorization:
            # GitHub does not admit that a private repository exists.
            return _not_found()
        _, _, token = authorization.partition(" ")
        if token != self.token:
            return _error(401, "Bad credentials")
        return None

    def _find_commit(self, ref: str) -> FakeCommit | None:
        """Return the commit that a branch, tag or ID names, if there is one."""
        if ref in ("HEAD", "main"):
            return self._commits[self.commit]
        return self._commits.get(self.refs.get(ref, ref))

    def _answer_commit(self, ref: str, media_type: str) -> HttpResponse:
        commit = self._find_commit(ref)
        if commit is None:
            return _error(422, f"No commit found for SHA: {ref}")
        if media_type.endswith(".sha"):
            return HttpResponse(body=commit.sha.encode())
        return json_response({"sha": commit.sha})

    def _answer_tree(self, commit: FakeCommit, is_recursive: bool) -> HttpResponse:
        entries = [entry for entry in commit.tree() if is_recursive or "/" not in str(entry["path"])]
        is_truncated = len(entries) > self.tree_limit
        tree = {"sha": commit.sha, "tree": entries[: self.tree_limit], "truncated": is_truncated}
        return json_response(tree)

    def _answer_blob(self, blob_id: str, media_type: str) -> HttpResponse:
        holders = [commit for commit in self._commits.values() if blob_id in commit.blobs]
        if not holders:
            return _not_found()
        content = holders[0].blobs[blob_id]
        if ".raw" in media_type:
            return HttpResponse(body=content)
        encoded = base64.encodebytes(content).decode()
        return json_response({"sha": blob_id, "size": len(content), "encoding": "base64", "content": encoded})

    def _answer_archive(self, request: ReceivedRequest) -> HttpResponse:
        commit = self._commits.get(request.path.removeprefix("/archive/"))
        if commit is None:
            return HttpResponse(404)
        top_folder = f"{self.repo.replace('/', '-')}-{commit.sha[:7]}"
        return HttpResponse(body=commit.archive(top_folder, self.export_ignore))


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> HttpResponse:
    """Return an error response in the shape that GitHub gives it."""
    return json_response({"message": message}, status, headers)


def _not_found() -> HttpResponse:
    return _error(404, "Not Found")
