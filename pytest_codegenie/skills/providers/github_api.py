"""Requests to GitHub's REST API: headers, redirects, retries, rate limits and size limits.

They go through requests, because httpx installs anyio: a pytest plugin that slows the start of every test
run by a third.
"""

from __future__ import annotations

import io
import json
import os
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import urljoin

import requests
import urllib3

from pytest_codegenie import __version__
from pytest_codegenie._util.progress import Progress
from pytest_codegenie.skills.providers.interface import MIB, FetchFailedError

JSON_MEDIA_TYPE = "application/vnd.github+json"

_API_VERSION = "2022-11-28"
_ATTEMPTS = 3
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_MOST_REDIRECTS = 5
_CHUNK_BYTES = 64 * 1024
_MAX_ANSWER_BYTES = 80 * MIB
# A server that drips bytes never trips the time-out for one read, so the whole answer has one too.
_TIMEOUTS_PER_ANSWER = 20
_HINTS_BY_STATUS = {
    401: "Check GITHUB_TOKEN.",
    404: "Check the repository's name. A private one needs a GITHUB_TOKEN that may read it.",
    422: "Check that the branch, tag or commit exists.",
}


class _TemporaryError(Exception):
    """A request failed in a way that another attempt may not."""

    def __init__(self, problem: str, wait: float | None = None, hint: str = "Try again later.") -> None:
        self.problem = problem
        #: The seconds that the server asks us to wait, if it does.
        self.wait = wait
        self.hint = hint


class GitHubApi:
    """A client of one API address. It sends `GITHUB_TOKEN`, and keeps that out of every message."""

    def __init__(self, api_url: str, timeout: float, progress: Progress) -> None:
        self._base_url = api_url.rstrip("/")
        self._timeout = timeout
        self._progress = progress
        self._token = os.environ.get("GITHUB_TOKEN", "").strip()

    def get_json(self, path: str) -> Any:
        """Return the JSON data at a path of the API."""
        try:
            return json.loads(self.get(path, JSON_MEDIA_TYPE))
        except (ValueError, RecursionError):
            raise self.failure(path, "the answer is not JSON", "Check api_url.") from None

    def get(self, path: str, media_type: str) -> bytes:
        """Return the bytes at a path of the API."""
        buffer = io.BytesIO()
        self.download(path, media_type, buffer, _MAX_ANSWER_BYTES)
        return buffer.getvalue()

    def download(self, path: str, media_type: str, into: IO[bytes], max_bytes: int) -> None:
        """Write the bytes at a path of the API to a file. A temporary failure is tried again."""
        for attempt in range(1, _ATTEMPTS + 1):
            into.seek(0)
            into.truncate()
            try:
                self._download_once(path, media_type, into, max_bytes)
                return
            except _TemporaryError as error:
                wait = error.wait
                if wait is None:
                    wait = _FIRST_WAIT_SECONDS * 2 ** (attempt - 1)
                if attempt == _ATTEMPTS or wait > _LONGEST_WAIT_SECONDS:
                    raise self.failure(path, error.problem, error.hint) from None
                self._progress(f"Trying again in {wait:.0f} s: {self._redact(error.problem)}")
                time.sleep(wait)

    def failure(self, path: str, problem: str, hint: str = "") -> FetchFailedError:
        """Return the error for a request that failed for good."""
        return FetchFailedError(self._redact(f"Cannot get {self._base_url}{path}: {problem}."), hint)

    def _redact(self, text: str) -> str:
        """Return the text with the token hidden."""
        if not self._token:
            return text
        return text.replace(self._token, "***")

    def _download_once(self, path: str, media_type: str, into: IO[bytes], max_bytes: int) -> None:
        """Make one attempt. Raise `_TemporaryError` if another may succeed, else `FetchFailedError`."""
        deadline = time.monotonic() + self._timeout * _TIMEOUTS_PER_ANSWER
        try:
            with requests.Session() as session, self._send(session, path, media_type) as response:
                if response.status_code != HTTPStatus.OK:
                    raise self._error_for_status(path, response)
                # `read1` returns what has come, so that the deadline is seen between drips.
                while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
                    if into.tell() + len(chunk) > max_bytes:
                        raise self.failure(path, f"the answer is larger than {max_bytes // MIB} MiB")
                    if time.monotonic() > deadline:
                        hint = "Raise the provider's timeout."
                        raise self.failure(path, "the answer comes too slowly", hint)
                    into.write(chunk)
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise _TemporaryError(f"timed out after {self._timeout:g} s") from None
        except requests.TooManyRedirects:
            raise self.failure(path, "it redirects too often") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            raise _TemporaryError(_root_cause(error), hint="Check the network.") from None

    def _send(self, session: requests.Session, path: str, media_type: str) -> requests.Response:
        """Send a request, follow its redirects, and return the response with its body still unread."""
        if not (self._token.isascii() and self._token.isprintable()):
            raise FetchFailedError("GITHUB_TOKEN holds a character that no token has.", "Set it again.")
        certificates = os.environ.get("SSL_CERT_FILE")
        if certificates and not os.path.exists(certificates):
            raise self.failure(path, f"{certificates} does not exist", "Check SSL_CERT_FILE.")

        def refuse_losing_tls(response: requests.Response, **_: object) -> None:
            target = urljoin(response.url, response.headers.get("location", ""))
            loses_tls = self._base_url.startswith("https:") and not target.startswith("https:")
            if response.is_redirect and loses_tls:
                raise self.failure(path, "it redirects to an address without TLS")

        session.max_redirects = _MOST_REDIRECTS
        return session.get(
            self._base_url + path,
            headers={
                "Accept": media_type,
                "User-Agent": f"pytest-codegenie/{__version__}",
                "X-GitHub-Api-Version": _API_VERSION,
            },
            auth=self._add_token,
            hooks={"response": refuse_losing_tls},
            timeout=self._timeout,
            verify=certificates or True,
            stream=True,
        )

    def _add_token(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Put the token in the request. requests drops that header on a redirect to another host or port."""
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _error_for_status(self, path: str, response: requests.Response) -> Exception:
        """Return the error for a response that is not 200. Rate limits and server errors are temporary."""
        status = response.status_code
        problem = self._describe(response)
        wait = _wait_asked_for(response.headers)
        # A secondary rate limit may come as a 403 that only GitHub's message tells from a refusal.
        looks_limited = wait is not None or "rate limit" in problem.lower()
        if status == HTTPStatus.TOO_MANY_REQUESTS or (status == HTTPStatus.FORBIDDEN and looks_limited):
            return self._rate_limit_error(problem, wait)
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return _TemporaryError(problem, wait)
        return self.failure(path, problem, _HINTS_BY_STATUS.get(status, ""))

    def _rate_limit_error(self, problem: str, wait: float | None) -> _TemporaryError:
        if wait is None:
            # Without a header, GitHub asks for at least a minute.
            wait = _LONGEST_WAIT_SECONDS + 1
        hint = f"Try again in {_format_wait(wait)}"
        if not self._token:
            hint += ", or set GITHUB_TOKEN for a higher limit"
        return _TemporaryError(f"rate limit reached ({problem})", wait, f"{hint}.")

    def _describe(self, response: requests.Response) -> str:
        """Return a failed response's status, with the start of GitHub's own message if it has one."""
        status = f"HTTP {response.status_code}"
        try:
            first_chunk = next(response.iter_content(_CHUNK_BYTES), b"")
            message = str(json.loads(first_chunk)["message"])
        except (ValueError, KeyError, TypeError, RecursionError):
            return status
        return f"{status}, {self._redact(message)[:200].rstrip('.')}"


def _root_cause(error: BaseException) -> str:
    """Return the innermost error's message. The outer ones repeat the address, which may hold a secret."""
    cause = error.__cause__ or error.__context__
    if cause is not None:
        return _root_cause(cause)
    return str(error).rstrip(".") or type(error).__name__


def _wait_asked_for(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a response's headers ask us to wait, or None."""
    # Twelve digits are plenty, and keep the number finite.
    retry_after = headers.get("retry-after", "")
    if retry_after.isdecimal():
        return float(retry_after[:12])
    reset_time = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset_time.isdecimal():
        return max(float(reset_time[:12]) - time.time(), 0) + 1
    return None


def _format_wait(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes"
