"""One provider's catalog and fetched files on disk."""

from __future__ import annotations

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.files import write_atomically
from pytest_codegenie._util.progress import Progress
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.providers.build_catalog import BuiltCatalog, build_catalog
from pytest_codegenie.skills.providers.catalog import (
    CATALOG_FORMAT,
    CatalogSkill,
    SkillCatalog,
    fingerprint_files,
)
from pytest_codegenie.skills.providers.configured import ConfiguredProvider
from pytest_codegenie.skills.providers.download import download_checked
from pytest_codegenie.skills.providers.home import codegenie_home, write_lock
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    MIB,
    FetchFailedError,
    ManifestInvalidError,
    SourceFile,
    stays_inside,
)
from pytest_codegenie.skills.providers.manifest import is_installable_name

MAX_SKILL_BYTES = 200 * MIB
MAX_SKILL_FILES = 5000


class CacheMissError(CodegenieError):
    """There is no catalog to use, and a refresh would make one."""


@dataclass(frozen=True)
class FetchedSkill:
    """A skill whose files are all in the cache."""

    provider: str
    commit: str
    skill: CatalogSkill
    #: It holds the skill's files under their paths in the repository.
    folder: Path
    #: Nothing had to be downloaded.
    is_cached: bool


def cache_folder(provider_name: str) -> Path:
    """Return the folder that holds a provider's catalog and fetched files."""
    return codegenie_home() / "cache" / "skills" / provider_name


class ProviderCache:
    """Reads and writes the cache of one provider."""

    def __init__(self, configured: ConfiguredProvider, progress: Progress) -> None:
        self.configured = configured
        self.folder = cache_folder(configured.name)
        self._catalog_file = self.folder / "catalog.json"
        self._lock_file = self.folder / "lock"
        self._progress = progress

    def load(self) -> SkillCatalog:
        """Return the catalog. Raise `CacheMissError` if it is missing, damaged or of another source."""
        name = self.configured.name
        hint = f"Run `codegenie skills cache refresh --provider {name}`."
        no_catalog = CacheMissError("SKILL_CACHE_MISS", f"The provider {name} has no catalog yet.", hint)
        try:
            catalog = _read_catalog(self._catalog_file)
        except (FileNotFoundError, NotADirectoryError):
            raise no_catalog from None
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            message = f"{self._catalog_file} is damaged or unreadable."
            raise CacheMissError("SKILL_CACHE_DAMAGED", message, hint) from error
        if catalog.source != self.configured.source:
            raise no_catalog
        return catalog

    def refresh(self, skip_invalid: bool = False) -> BuiltCatalog:
        """Replace the catalog in one step. After any error, and with invalid manifests, the old one stays."""
        with write_lock(self._lock_file, self._progress):
            self._progress(f"Refreshing {self.configured.name} from {self.configured.provider.repo}")
            built = build_catalog(self.configured)
            if skip_invalid:
                built.warnings += [f"{error.message} It is left out." for error in built.invalid]
                built.invalid = []
            if not built.invalid:
                data = built.catalog.model_dump(by_alias=True)
                write_atomically(self._catalog_file, json.dumps(data, indent=1).encode() + b"\n")
            return built

    def fetch(self, catalog: SkillCatalog, skill: CatalogSkill) -> FetchedSkill:
        """Download those of a skill's files that the cache lacks, or holds with the wrong content."""
        # Named by content, so that a skill which a new commit leaves alone stays cached.
        folder = self.folder / "files" / fingerprint_files(skill.files)[:16]
        self._check_paths(skill, folder)
        _check_size(skill)
        missing = [file for file in skill.files if not _is_intact(folder / file.path, file)]
        if missing:
            with write_lock(self._lock_file, self._progress):
                self._progress(f"Fetching {self.configured.name}:{skill.name}")
                for file, content in download_checked(self.configured.provider, catalog.commit, missing):
                    _store(folder / file.path, content, file.executable)
        return FetchedSkill(self.configured.name, catalog.commit, skill, folder, is_cached=not missing)

    def _check_paths(self, skill: CatalogSkill, folder: Path) -> None:
        """Raise unless the skill has its entry, and all its paths stay in `folder`.

        A refresh checks this too, but the catalog and the cache are files that anything could have changed.
        """
        real_folder = Path(os.path.realpath(self.folder), folder.relative_to(self.folder))
        paths = [file.path for file in skill.files]
        for path in (skill.manifest_path, skill.entry_path, *paths):
            if not stays_inside(path) or Path(os.path.realpath(folder / path)) != real_folder / path:
                message = f"The path {path!r} of {skill.name} leaves the provider's cache."
                raise ManifestInvalidError(message, f"Delete {self.folder}, and refresh.")
        if not is_installable_name(skill.name):
            raise ManifestInvalidError(f"The name {skill.name!r} would leave its tier.", "Refresh the cache.")
        if skill.entry_path not in paths:
            message = f"{skill.manifest_path} names the entry {skill.entry_path}, which does not exist."
            raise FetchFailedError(message)


def _read_catalog(file: Path) -> SkillCatalog:
    """Return the catalog in a file. One in another version of the format is refused by name."""
    data = json.loads(file.read_bytes())
    found_format = str(data["schema"])
    format_name = CATALOG_FORMAT.partition("/")[0]
    if found_format != CATALOG_FORMAT and found_format.startswith(format_name):
        message = f"{file} is in the format {found_format}, and this version reads {CATALOG_FORMAT}."
        raise CodegenieError("SKILL_CACHE_NEWER", message, "Upgrade pytest-codegenie.")
    return SkillCatalog.model_validate(data)


def _check_size(skill: CatalogSkill) -> None:
    sizes = [file.size for file in skill.files]
    if max(sizes) > MAX_FILE_BYTES or sum(sizes) > MAX_SKILL_BYTES or len(sizes) > MAX_SKILL_FILES:
        raise FetchFailedError(
            f"{skill.name} is too large. The limits are {MAX_FILE_BYTES // MIB} MiB a file, "
            f"{MAX_SKILL_BYTES // MIB} MiB and {MAX_SKILL_FILES} files."
        )


def _is_intact(path: Path, file: SourceFile) -> bool:
    """Return whether `path` holds just the content that the catalog lists for `file`."""
    try:
        return path.is_file() and path.stat().st_size == file.size and file.matches(path.read_bytes())
    except OSError:
        return False


def _store(path: Path, content: bytes, executable: bool) -> None:
    """Write a fetched file, in place of whatever is at its path."""
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    write_atomically(path, content)
    if executable:
        path.chmod(path.stat().st_mode | 0o111)
