"""The providers that the user has added: `providers.toml` in the home folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock, Timeout
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from pytest_codegenie._util.files import absolute, read_text, write_atomically
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UnreadableError, UsageError
from pytest_codegenie.skills.providers.interface import Progress, ProviderKind, SkillProvider

VERSION = 1

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_TOP_KEYS = ("version", "auto_refresh", "providers")
_LONGEST_LOCK_WAIT = 600


def home() -> Path:
    return absolute(Path(os.path.expanduser(os.environ.get("CODEGENIE_HOME") or "~/.codegenie")))


@contextmanager
def locked(lock: Path, progress: Progress) -> Iterator[None]:
    """Let one process at a time write. The system frees the lock if its holder is killed."""
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        guard = FileLock(lock)
        try:
            guard.acquire(timeout=0)
        except Timeout:
            progress("Waiting for another codegenie")
            guard.acquire(timeout=_LONGEST_LOCK_WAIT)
        try:
            yield
        finally:
            guard.release()
    except Timeout:
        raise CodegenieError("SKILL_CACHE_BUSY", f"Another process holds {lock}.", "Let it finish.") from None
    except OSError as error:
        message = f"Cannot write {error.filename or lock.parent}: {error.strerror}."
        raise CodegenieError("WRITE_FAILED", message) from error


@dataclass(frozen=True)
class Configured:
    name: str
    kind: str
    auto_refresh: bool
    settings: dict[str, Any]
    provider: SkillProvider

    @property
    def source(self) -> dict[str, str]:
        """What a catalog was built from. One of another source is no catalog of this provider."""
        return {"kind": self.kind} | {
            key: str(value) for key, value in self.settings.items() if key != "timeout"
        }


class Providers:
    def __init__(self, kinds: Mapping[str, ProviderKind], progress: Progress) -> None:
        self.file = home() / "providers.toml"
        self.progress = progress
        self._kinds = kinds

    def all(self) -> list[Configured]:
        data = self._document().unwrap()
        return [self._configured(name, data) for name in data.get("providers", {})]

    def named(self, name: str | None) -> list[Configured]:
        """That provider, or all of them for None. There is at least one."""
        data = self._document().unwrap()
        known = list(data.get("providers", {}))
        if not known or (name is not None and name not in known):
            raise self._not_found(name, known)
        return [self._configured(each, data) for each in (known if name is None else [name])]

    def add(self, name: str, source: str, options: Mapping[str, Any]) -> Configured:
        if not _NAME.fullmatch(name):
            raise UsageError(f"{name!r} cannot name a provider.", "Use letters, digits, '-', '_' and '.'.")
        offers = ((kind.name, kind.settings_for(source)) for kind in self._kinds.values())
        kind, settings = next((offer for offer in offers if offer[1] is not None), ("", None))
        if settings is None:
            raise UsageError("SOURCE is neither github:OWNER/REPO[@REF] nor a folder that exists.")
        table = {"kind": kind, **settings, **options}
        with locked(self.file.with_suffix(".lock"), self.progress):
            document = self._document()
            data = document.unwrap()
            taken = {known.lower(): found for known, found in data.get("providers", {}).items()}
            if taken.get(name.lower(), table) != table or (
                name.lower() in taken and name not in data["providers"]
            ):
                hint = f"Choose another name, or run `codegenie skills provider remove {name}`."
                raise CodegenieError("SKILL_PROVIDER_EXISTS", f"There is a provider {name!r} already.", hint)
            try:
                added = self._create(name, table, data)
            except ValueError as error:
                raise UsageError(f"{_explained(error)}.") from None
            document.setdefault("version", VERSION)
            document.setdefault("providers", tomlkit.table(is_super_table=True)).setdefault(name, table)
            write_atomically(self.file, tomlkit.dumps(document).encode())
        return added

    def remove(self, name: str) -> None:
        with locked(self.file.with_suffix(".lock"), self.progress):
            document = self._document()
            tables = document.get("providers", {})
            if name not in tables:
                raise self._not_found(name, list(tables))
            del tables[name]
            write_atomically(self.file, tomlkit.dumps(document).encode())

    def _document(self) -> tomlkit.TOMLDocument:
        try:
            document = tomlkit.parse(read_text(self.file) if os.path.lexists(self.file) else "")
        except (UnreadableError, TOMLKitError) as error:
            raise self._invalid(f"{error}".rstrip("."), getattr(error, "line", 1)) from error
        data = document.unwrap()
        if (version := data.get("version", VERSION)) != VERSION:
            is_newer = isinstance(version, int) and version > VERSION
            fix = "Upgrade pytest-codegenie" if is_newer else f"Write version = {VERSION}"
            raise self._invalid(f"version {version!r} is not {VERSION}. {fix}", "version")
        for key in data.keys() - _TOP_KEYS:
            raise self._invalid(f"unknown key {key!r}. {did_you_mean(key, _TOP_KEYS) or 'Remove it'}", key)
        tables = data.get("providers", {})
        if not isinstance(tables, dict) or not all(
            _NAME.fullmatch(n) and isinstance(t, dict) for n, t in tables.items()
        ):
            raise self._invalid(
                "each provider must be a table [providers.NAME], with a plain name", "providers"
            )
        return document

    def _configured(self, name: str, data: Mapping[str, Any]) -> Configured:
        try:
            return self._create(name, data["providers"][name], data)
        except ValueError as error:
            raise self._invalid(f"provider {name}: {_explained(error)}", name) from None

    def _create(self, name: str, table: Mapping[str, Any], data: Mapping[str, Any]) -> Configured:
        settings = dict(table)
        kind = str(settings.pop("kind", ""))
        auto_refresh = settings.pop("auto_refresh", data.get("auto_refresh", False))
        if kind not in self._kinds:
            raise ValueError(f"kind must be one of {', '.join(sorted(self._kinds))}, not {kind!r}")
        if not isinstance(auto_refresh, bool):
            raise ValueError("auto_refresh must be true or false, without quotes")
        return Configured(
            name, kind, auto_refresh, settings, self._kinds[kind].create(settings, self.progress)
        )

    def _invalid(self, problem: str, where: int | str) -> CodegenieError:
        """`where` is a line, or a word to find it by."""
        if isinstance(where, str):
            word = re.compile(rf"[^#=]*(?<![\w-]){re.escape(where)}(?![\w-])")
            where = next(
                (n for n, line in enumerate(read_text(self.file).split("\n"), 1) if word.match(line)), 1
            )
        ending = "" if problem.endswith("?") else "."
        return CodegenieError("CONFIG_INVALID", f"{self.file}:{where}: {problem}{ending}")

    def _not_found(self, name: str | None, known: list[str]) -> CodegenieError:
        message = "No provider has been added." if name is None else f"There is no provider {name!r}."
        listed = f"{did_you_mean(name or '', known)} The providers are {', '.join(known)}.".strip()
        hint = listed if known else "Run `codegenie skills provider add NAME SOURCE`."
        return CodegenieError("SKILL_PROVIDER_NOT_FOUND", message, hint)


def _explained(error: ValueError) -> str:
    """Without the value, which might be a secret."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    problems = {"extra_forbidden": "is no setting of this kind of provider", "missing": "is missing"}
    problem = problems.get(first["type"]) or first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{'.'.join(map(str, first['loc']))} {problem}"
