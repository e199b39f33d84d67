"""One provider's catalog and fetched files on disk."""

from __future__ import annotations

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.files import write_atomically
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.providers.catalog import SCHEMA, CatalogSkill, SkillCatalog
from pytest_codegenie.skills.providers.cataloguing import Built, build_catalog, fingerprint, read_checked
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    FetchFailedError,
    ManifestInvalidError,
    Progress,
    SourceFile,
    stays_inside,
)
from pytest_codegenie.skills.providers.manifest import is_installable_name
from pytest_codegenie.skills.providers.settings import Configured, home, locked

MAX_SKILL_BYTES = 200 * 2**20
MAX_SKILL_FILES = 5000


class CacheMissError(CodegenieError):
    """There is no catalog to use, and a refresh would make one."""


@dataclass(frozen=True)
class Fetched:
    provider: str
    commit: str
    skill: CatalogSkill
    #: It holds the skill's files under their paths in the repository.
    folder: Path
    #: Nothing had to be downloaded.
    is_cached: bool


def folder_of(name: str) -> Path:
    return home() / "cache" / "skills" / name


class Cache:
    def __init__(self, configured: Configured, progress: Progress) -> None:
        self.configured = configured
        self.folder = folder_of(configured.name)
        self._file = self.folder / "catalog.json"
        self._lock = self.folder / "lock"
        self._progress = progress

    def load(self) -> SkillCatalog:
        name = self.configured.name
        hint = f"Run `codegenie skills cache refresh --provider {name}`."
        cold = CacheMissError("SKILL_CACHE_MISS", f"The provider {name} has no catalog yet.", hint)
        try:
            data = json.loads(self._file.read_bytes())
            if (schema := str(data["schema"])) != SCHEMA and schema.startswith(SCHEMA.partition("/")[0]):
                message = f"{self._file} is in the format {schema}, and this version reads {SCHEMA}."
                raise CodegenieError("SKILL_CACHE_NEWER", message, "Upgrade pytest-codegenie.")
            catalog = SkillCatalog.model_validate(data)
        except (FileNotFoundError, NotADirectoryError):
            raise cold from None
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise CacheMissError(
                "SKILL_CACHE_DAMAGED", f"{self._file} is damaged or unreadable.", hint
            ) from error
        if catalog.source != self.configured.source:
            raise cold
        return catalog

    def refresh(self, skip_invalid: bool = False) -> Built:
        """Replace the catalog in one step. After any error, and with invalid manifests, the old one stays."""
        with locked(self._lock, self._progress):
            self._progress(f"Refreshing {self.configured.name} from {self.configured.provider.repo}")
            built = build_catalog(self.configured)
            if skip_invalid:
                built.warnings += [f"{error.message} It is left out." for error in built.invalid]
                built.invalid = []
            if not built.invalid:
                data = built.catalog.model_dump(by_alias=True)
                write_atomically(self._file, json.dumps(data, indent=1).encode() + b"\n")
            return built

    def fetch(self, catalog: SkillCatalog, skill: CatalogSkill) -> Fetched:
        # Named by content, so that a skill which a new commit leaves alone stays cached.
        folder = self.folder / "files" / fingerprint(skill.files)[:16]
        self._check(skill, folder)
        missing = [file for file in skill.files if not _is_whole(folder / file.path, file)]
        if missing:
            with locked(self._lock, self._progress):
                self._progress(f"Fetching {self.configured.name}:{skill.name}")
                for file, content in read_checked(self.configured.provider, catalog.commit, missing):
                    _store(folder / file.path, content, file.executable)
        return Fetched(self.configured.name, catalog.commit, skill, folder, is_cached=not missing)

    def _check(self, skill: CatalogSkill, folder: Path) -> None:
        """Again, since the catalog and the cache are files that anything could have changed."""
        inside = Path(os.path.realpath(self.folder), folder.relative_to(self.folder))
        paths = [file.path for file in skill.files]
        for path in (skill.manifest_path, skill.entry_path, *paths):
            if not stays_inside(path) or Path(os.path.realpath(folder / path)) != inside / path:
                message = f"The path {path!r} of {skill.name} leaves the provider's cache."
                raise ManifestInvalidError(message, f"Delete {self.folder}, and refresh.")
        if not is_installable_name(skill.name):
            raise ManifestInvalidError(f"The name {skill.name!r} would leave its tier.", "Refresh the cache.")
        if skill.entry_path not in paths:
            raise FetchFailedError(
                f"{skill.manifest_path} names the entry {skill.entry_path}, which does not exist."
            )
        sizes = [file.size for file in skill.files]
        if max(sizes) > MAX_FILE_BYTES or sum(sizes) > MAX_SKILL_BYTES or len(sizes) > MAX_SKILL_FILES:
            limits = (
                f"{MAX_FILE_BYTES >> 20} MiB a file, {MAX_SKILL_BYTES >> 20} MiB and {MAX_SKILL_FILES} files"
            )
            raise FetchFailedError(f"{skill.name} is too large. The limits are {limits}.")


def _is_whole(path: Path, file: SourceFile) -> bool:
    try:
        return path.is_file() and path.stat().st_size == file.size and file.matches(path.read_bytes())
    except OSError:
        return False


def _store(path: Path, content: bytes, executable: bool) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    write_atomically(path, content)
    if executable:
        path.chmod(path.stat().st_mode | 0o111)
