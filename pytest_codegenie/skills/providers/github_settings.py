"""The settings of a provider on GitHub."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pytest_codegenie.skills.model import FrozenModel

# OWNER/REPO, where REPO is neither "." nor "..".
_OWNER_AND_REPO = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.\.?$)[\w.-]+", re.ASCII)
# Text without the characters that git forbids in a ref.
_REF = re.compile(r"[^\s~^:?*\[\\]+")
# `github:OWNER/REPO` or the repository's address, and then an optional `@REF`.
_SOURCE = re.compile(r"(?:github:|https://github\.com/)(?P<repo>[^@]*?)(?:\.git)?/?(?:@(?P<ref>.*))?")
_LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")


class GitHubSettings(FrozenModel):
    """The keys of a `github` provider in `providers.toml`."""

    repo: str
    ref: str = "HEAD"
    api_url: str = "https://api.github.com"
    timeout: float = Field(30, gt=0, le=3600)

    @field_validator("repo")
    @classmethod
    def _check_repo(cls, repo: str) -> str:
        if not _OWNER_AND_REPO.fullmatch(repo):
            raise ValueError("must be OWNER/REPO")
        return repo

    @field_validator("ref")
    @classmethod
    def _check_ref(cls, ref: str) -> str:
        if not _REF.fullmatch(ref) or ".." in ref:
            raise ValueError("must be a branch, tag or commit")
        return ref

    @field_validator("api_url")
    @classmethod
    def _check_url_is_safe_for_a_token(cls, url: str) -> str:
        parts = urlsplit(url)
        is_https = parts.scheme == "https" and bool(parts.hostname)
        is_loopback = parts.scheme == "http" and parts.hostname in _LOOPBACK_HOSTS
        # Reading `port` also raises a `ValueError` for one that is not a number.
        if not (is_https or is_loopback) or parts.port == 0:
            raise ValueError("must start with https://, since a token may go there")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("must hold no credentials or query. Set GITHUB_TOKEN instead")
        return url


def settings_for(source: str) -> dict[str, Any] | None:
    """Return the settings for a SOURCE that names a repository on GitHub, or None for any other."""
    found = _SOURCE.fullmatch(source)
    if found is None:
        return None
    return {key: value for key, value in found.groupdict().items() if value is not None}
