"""`codegenie skills fetch`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.files import absolute
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie.commands.skills.index import skills_loader
from pytest_codegenie.commands.skills.providers import configured_providers
from pytest_codegenie.errors import UsageError
from pytest_codegenie.skills import Err
from pytest_codegenie.skills.providers.install import install_skill
from pytest_codegenie.skills.providers.lookup import SkillLookup
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, Tier, expand_path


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
    #: Its SKILL.md in the tier, if it was installed.
    installed_path: Path | None
    warnings: list[str]


def fetch_skill(
    project_folder: Path,
    ref: str,
    *,
    install: Tier | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> SkillFetchResult:
    """Download a skill to the cache, and copy it into the tier `install` if one is given.

    `ref` is `PROVIDER:NAME`, or a name that only one provider has. `force` overwrites an edited skill.
    """
    if force and install is None:
        raise UsageError("--force goes with --install TIER.")
    lookup = SkillLookup(configured_providers(progress))
    fetched = lookup.fetch(ref)
    warnings = lookup.warnings
    installed_path = None
    if install is not None:
        tier_folder = absolute(expand_path(DEFAULT_PATHS[install], project_folder))
        installed_path = install_skill(fetched, tier_folder, force, progress)
        warnings += _loading_problems(installed_path, project_folder)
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


def _loading_problems(skill_file: Path, project_folder: Path) -> list[str]:
    """Return warnings if an installed skill does not load, is shadowed, or shadows another."""
    result = skills_loader(project_folder).load_all()
    if isinstance(result, Err):
        return []
    problems = [str(error) for error in result.value.per_file_errors if error.path == skill_file]
    for shadowed in result.value.shadowed_skills:
        if skill_file in (shadowed.shadowed_path, shadowed.winning_path):
            problems.append(str(shadowed))
    return problems
