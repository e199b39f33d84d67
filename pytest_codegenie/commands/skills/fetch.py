"""`codegenie skills fetch`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.files import absolute
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie.commands.skills.index import search_folders
from pytest_codegenie.commands.skills.providers import configured_providers
from pytest_codegenie.errors import UsageError
from pytest_codegenie.skills import Err
from pytest_codegenie.skills.loader import load_folders
from pytest_codegenie.skills.providers.install import check_holds_no_other_work, install_skill
from pytest_codegenie.skills.providers.lookup import SkillLookup
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, TIERS, TierFolder, expand_path


@dataclass(frozen=True)
class SkillFetchResult:
    """A fetched skill, and where its files are on this machine."""

    provider: str
    name: str
    publisher: str
    version: str | None
    commit: str
    local_manifest_path: Path
    local_entry_path: Path
    #: Nothing had to be downloaded.
    is_cached: bool
    #: Its SKILL.md in the tier or folder, if it was installed.
    installed_path: Path | None
    warnings: list[str]


def fetch_skill(
    project_folder: Path,
    ref: str,
    *,
    install: str | Path | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> SkillFetchResult:
    """Download a skill to the cache, and copy it to `install`, a tier or a folder, if one is given.

    `ref` is `PROVIDER:NAME`, or a name that only one provider has. `force` overwrites an edited skill.
    """
    if force and install is None:
        raise UsageError("--force goes with --install.")
    folder = None
    if install is not None:
        folder = _install_folder(install, project_folder)
    lookup = SkillLookup(configured_providers(progress))
    fetched = lookup.fetch(ref)
    warnings = lookup.warnings
    installed_path = None
    if folder is not None:
        if install not in TIERS:
            check_holds_no_other_work(folder / fetched.skill.name)
        installed_path = install_skill(fetched, folder, force, progress)
        warnings += _loading_problems(installed_path, folder, project_folder)
    return SkillFetchResult(
        provider=fetched.provider,
        name=fetched.skill.name,
        publisher=fetched.skill.publisher,
        version=fetched.skill.version,
        commit=fetched.commit,
        local_manifest_path=fetched.folder / fetched.skill.manifest_path,
        local_entry_path=fetched.folder / fetched.skill.entry_path,
        is_cached=fetched.is_cached,
        installed_path=installed_path,
        warnings=warnings,
    )


def _install_folder(install: str | Path, project_folder: Path) -> Path:
    """Return the folder of the tier with this name, or else the folder at this path."""
    for tier, path in DEFAULT_PATHS.items():
        if install == tier:
            return absolute(expand_path(path, project_folder))
    folder = absolute(expand_path(install, project_folder))
    if os.path.isdir(folder):
        return folder
    if os.path.lexists(folder):
        raise UsageError(f"{install} is not a folder.", "Name the folder that holds skills.")
    # A mistyped tier must not become a new folder.
    if isinstance(install, str) and install.isalpha():
        hint = f"The tiers are {', '.join(TIERS)}. For a new folder, write ./{install}."
        raise UsageError(f"There is no tier or folder {install!r}.", hint)
    return folder


def _loading_problems(skill_file: Path, folder: Path, project_folder: Path) -> list[str]:
    """Return warnings if a skill installed in `folder` does not load, is shadowed, or shadows another."""
    folders = search_folders(project_folder)
    if all(folder != absolute(known.path) for known in folders):
        # No agent reads our tiers, so only this folder's other skills are its rivals.
        folders = [TierFolder("repo", folder)]
    result = load_folders(folders)
    if isinstance(result, Err):
        return []
    problems = [str(error) for error in result.value.per_file_errors if error.path == skill_file]
    for shadowed in result.value.shadowed_skills:
        if skill_file in (shadowed.shadowed_path, shadowed.winning_path):
            problems.append(str(shadowed))
    return problems
