"""Requests to GitHub's REST API: headers, redirects, retries, rate limits and size limits.

Not with httpx, which installs anyio: a pytest plugin that slows the start of every test run by a third.
"""

from __future__ import annotations

import contextlib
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
from pytest_codegenie.skills.providers.interface import FetchFailedError, Progress

API_VERSION = "2022-11-28"
ATTEMPTS = 3
LONGEST_WAIT = 60
JSON = "application/vnd.github+json"

_CHUNK = 64 * 1024
_FIRST_BACKOFF = 0.5
_MAX_ANSWER_BYTES = 80 * 2**20
# A server that drips bytes never trips the time-out for one read, so the whole answer has one too.
_TIMEOUTS_PER_ANSWER = 20


class _RetryError(Exception):
    def __init__(self, problem: str, wait: float | None = None, hint: str = "Try again later.") -> None:
        self.problem, self.wait, self.hint = problem, wait, hint


class GitHubApi:
    def __init__(self, api_url: str, timeout: float, progress: Progress) -> None:
        self._base = api_url.rstrip("/")
        self._timeout = timeout
        self._progress = progress
        self._token = os.environ.get("GITHUB_TOKEN", "").strip()

    def get_json(self, path: str) -> Any:
        try:
            return json.loads(self.get(path, JSON))
        except (ValueError, RecursionError):
            raise self.failure(path, "the answer is not JSON", "Check api_url.") from None

    def get(self, path: str, accept: str) -> bytes:
        buffer = io.BytesIO()
        self.download(path, accept, buffer, _MAX_ANSWER_BYTES)
        return buffer.getvalue()

    def download(self, path: str, accept: str, into: IO[bytes], most_bytes: int) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            into.seek(0)
            into.truncate()
            try:
                return self._attempt(path, accept, into, most_bytes)
            except _RetryError as error:
                wait = _FIRST_BACKOFF * 2 ** (attempt - 1) if error.wait is None else error.wait
                if attempt == ATTEMPTS or wait > LONGEST_WAIT:
                    raise self.failure(path, error.problem, error.hint) from None
                self._progress(f"Trying again in {wait:.0f} s: {self._redacted(error.problem)}")
                time.sleep(wait)
        return None

    def failure(self, path: str, problem: str, hint: str = "") -> FetchFailedError:
        return FetchFailedError(self._redacted(f"Cannot get {self._base}{path}: {problem}."), hint)

    def _redacted(self, text: str) -> str:
        return text.replace(self._token, "***") if self._token else text

    def _attempt(self, path: str, accept: str, into: IO[bytes], most_bytes: int) -> None:
        headers = {
            "Accept": accept,
            "User-Agent": f"pytest-codegenie/{__version__}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        if not (self._token.isascii() and self._token.isprintable()):
            raise FetchFailedError("GITHUB_TOKEN holds a character that no token has.", "Set it again.")
        certificates = os.environ.get("SSL_CERT_FILE")
        if certificates and not os.path.exists(certificates):
            raise self.failure(path, f"{certificates} does not exist", "Check SSL_CERT_FILE.")
        deadline = time.monotonic() + self._timeout * _TIMEOUTS_PER_ANSWER

        def refuse_downgrade(response: requests.Response, **_: object) -> None:
            target = urljoin(response.url, response.headers.get("location", ""))
            if self._base.startswith("https:") and response.is_redirect and not target.startswith("https:"):
                raise self.failure(path, "it redirects to an address without TLS")

        try:
            with requests.Session() as session:
                session.max_redirects = 5
                with session.get(
                    self._base + path,
                    headers=headers,
                    auth=self._authorise,
                    hooks={"response": refuse_downgrade},
                    timeout=self._timeout,
                    verify=certificates or True,
                    stream=True,
                ) as response:
                    if response.status_code != HTTPStatus.OK:
                        raise self._refusal(path, response)
                    # `read1` returns what has come, so that the deadline is seen between drips.
                    while chunk := response.raw.read1(_CHUNK, decode_content=True):
                        if into.tell() + len(chunk) > most_bytes:
                            raise self.failure(path, f"the answer is larger than {most_bytes >> 20} MiB")
                        if time.monotonic() > deadline:
                            raise self.failure(
                                path, "the answer comes too slowly", "Raise the provider's timeout."
                            )
                        into.write(chunk)
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise _RetryError(f"timed out after {self._timeout:g} s") from None
        except requests.TooManyRedirects:
            raise self.failure(path, "it redirects too often") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            raise _RetryError(_first_cause(error), hint="Check the network.") from None

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """requests drops this header on a redirect to another host or port."""
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _refusal(self, path: str, response: requests.Response) -> Exception:
        status = response.status_code
        problem = f"HTTP {status}{self._explanation(response)}"
        wait = _wait_asked_for(response.headers)
        if status == 429 or (status == 403 and (wait is not None or "rate limit" in problem.lower())):
            # Without a header, GitHub asks for at least a minute.
            wait = LONGEST_WAIT + 1 if wait is None else wait
            more = "" if self._token else ", or set GITHUB_TOKEN for a higher limit"
            return _RetryError(f"rate limit reached ({problem})", wait, f"Try again in {_about(wait)}{more}.")
        if status >= 500:
            return _RetryError(problem, wait)
        hints = {
            401: "Check GITHUB_TOKEN.",
            404: "Check the repository's name. A private one needs a GITHUB_TOKEN that may read it.",
            422: "Check that the branch, tag or commit exists.",
        }
        return self.failure(path, problem, hints.get(status, ""))

    def _explanation(self, response: requests.Response) -> str:
        with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
            message = json.loads(next(response.iter_content(_CHUNK), b""))["message"]
            return f", {self._redacted(str(message))[:200].rstrip('.')}"
        return ""


def _first_cause(error: BaseException) -> str:
    """The layers above it repeat the address, which for a download holds a secret."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error).rstrip(".") or type(error).__name__


def _wait_asked_for(headers: Mapping[str, str]) -> float | None:
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if retry_after.isdecimal():
        return float(retry_after[:12])
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset[:12]) - time.time(), 0) + 1
    return None


def _about(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"
