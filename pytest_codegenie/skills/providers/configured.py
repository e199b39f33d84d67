"""List, add and remove the user's providers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit

from pytest_codegenie._util.files import write_atomically
from pytest_codegenie._util.progress import Progress
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.skills.providers.home import codegenie_home, write_lock
from pytest_codegenie.skills.providers.interface import ProviderKind, SkillProvider
from pytest_codegenie.skills.providers.providers_toml import (
    PROVIDER_NAME,
    VERSION,
    ProvidersToml,
    ProviderTable,
    error_at_key,
    explain_bad_setting,
    read_providers_toml,
)


@dataclass(frozen=True)
class ConfiguredProvider:
    """A provider that the user has added, with its name and settings."""

    name: str
    kind: str
    auto_refresh: bool
    #: The settings of its kind, as written.
    settings: dict[str, Any]
    provider: SkillProvider

    @property
    def source(self) -> dict[str, str]:
        """The settings that say where the skills come from. A catalog of another source is not used."""
        settings = {key: str(value) for key, value in self.settings.items() if key != "timeout"}
        return {"kind": self.kind, **settings}


class ConfiguredProviders:
    """The providers in `providers.toml`. Each method reads the file again."""

    def __init__(self, kinds: Mapping[str, ProviderKind], progress: Progress) -> None:
        self.progress = progress
        self._kinds = kinds
        self._file = codegenie_home() / "providers.toml"
        self._lock_file = self._file.with_suffix(".lock")

    def all(self) -> list[ConfiguredProvider]:
        """Return every provider, in the file's order."""
        stored, _ = read_providers_toml(self._file)
        return [self._load(name, stored) for name in stored.providers]

    def select(self, name: str | None) -> list[ConfiguredProvider]:
        """Return the provider of that name, or all of them for None. Raise if that leaves none."""
        stored, _ = read_providers_toml(self._file)
        if name is None and stored.providers:
            return [self._load(each, stored) for each in stored.providers]
        if name is None or name not in stored.providers:
            raise _not_found(name, list(stored.providers))
        return [self._load(name, stored)]

    def add(self, name: str, source: str, options: Mapping[str, Any]) -> ConfiguredProvider:
        """Add a provider of the first kind that knows `source`. Adding the same one again changes nothing."""
        if not re.fullmatch(PROVIDER_NAME, name):
            raise UsageError(f"{name!r} cannot name a provider.", "Use letters, digits, '-', '_' and '.'.")
        table = {**self._table_for(source), **options}
        with write_lock(self._lock_file, self.progress):
            stored, document = read_providers_toml(self._file)
            _check_name_is_free(name, table, stored)
            try:
                added = self._create(name, table, stored.auto_refresh)
            except ValueError as error:
                raise UsageError(f"{explain_bad_setting(error)}.") from None
            document.setdefault("version", VERSION)
            tables = document.setdefault("providers", tomlkit.table(is_super_table=True))
            tables.setdefault(name, table)
            write_atomically(self._file, tomlkit.dumps(document).encode())
        return added

    def remove(self, name: str) -> None:
        """Take a provider out of the file."""
        with write_lock(self._lock_file, self.progress):
            stored, document = read_providers_toml(self._file)
            if name not in stored.providers:
                raise _not_found(name, list(stored.providers))
            tables: Any = document["providers"]
            del tables[name]
            write_atomically(self._file, tomlkit.dumps(document).encode())

    def _table_for(self, source: str) -> dict[str, Any]:
        """Return the kind and the settings that a SOURCE of `provider add` stands for."""
        for kind in self._kinds.values():
            settings = kind.settings_for(source)
            if settings is not None:
                return {"kind": kind.name, **settings}
        raise UsageError("SOURCE is neither github:OWNER/REPO[@REF] nor a folder that exists.")

    def _load(self, name: str, stored: ProvidersToml) -> ConfiguredProvider:
        """Return a provider of the file. A mistake in its table is reported with its line."""
        try:
            return self._create(name, stored.providers[name], stored.auto_refresh)
        except ValueError as error:
            raise error_at_key(self._file, name, f"provider {name}: {explain_bad_setting(error)}") from None

    def _create(self, name: str, written: Mapping[str, Any], auto_refresh: bool) -> ConfiguredProvider:
        """Return the provider of a table, or raise `ValueError`. The table may override `auto_refresh`."""
        kind = str(written.get("kind", ""))
        if kind not in self._kinds:
            raise ValueError(f"kind must be one of {', '.join(sorted(self._kinds))}, not {kind!r}")
        table = ProviderTable.model_validate(written)
        if table.auto_refresh is not None:
            auto_refresh = table.auto_refresh
        settings = table.model_extra or {}
        provider = self._kinds[kind].create(settings, self.progress)
        return ConfiguredProvider(name, kind, auto_refresh, settings, provider)


def _check_name_is_free(name: str, table: dict[str, Any], stored: ProvidersToml) -> None:
    """Raise if another provider has this name, in any case: some systems would give both one cache folder."""
    if stored.providers.get(name) == table:
        return
    if name.lower() in map(str.lower, stored.providers):
        hint = f"Choose another name, or run `codegenie skills provider remove {name}`."
        raise CodegenieError("SKILL_PROVIDER_EXISTS", f"There is a provider {name!r} already.", hint)


def _not_found(name: str | None, known: list[str]) -> CodegenieError:
    """Return the error for an unknown provider, or for None the error that there is not any."""
    message = f"There is no provider {name!r}."
    if name is None:
        message = "No provider has been added."
    hint = "Run `codegenie skills provider add NAME SOURCE`."
    if known:
        hint = f"{did_you_mean(name or '', known)} The providers are {', '.join(known)}.".strip()
    return CodegenieError("SKILL_PROVIDER_NOT_FOUND", message, hint)
