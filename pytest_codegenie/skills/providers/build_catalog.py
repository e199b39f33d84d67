"""Build a catalog from a provider's manifests and SKILL.md files."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.words import first_few
from pytest_codegenie.skills.model import RefusedError
from pytest_codegenie.skills.providers.catalog import CatalogSkill, SkillCatalog, fingerprint_files
from pytest_codegenie.skills.providers.configured import ConfiguredProvider
from pytest_codegenie.skills.providers.download import download_checked
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    MIB,
    ManifestInvalidError,
    SkillProvider,
    SourceFile,
    stays_inside,
)
from pytest_codegenie.skills.providers.manifest import MAX_MANIFEST_BYTES, is_manifest
from pytest_codegenie.skills.providers.skill_metadata import describe_skill
from pytest_codegenie.skills.walk import SKILL_FILE, SKIPPED_FOLDERS, is_misnamed, misnamed_warning

_COMMIT_ID_LENGTH = 40


@dataclass
class BuiltCatalog:
    """A new catalog, and the problems that were met in building it."""

    catalog: SkillCatalog
    #: One error for each skill that is not in the catalog because it is invalid.
    invalid: list[ManifestInvalidError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def build_catalog(configured: ConfiguredProvider) -> BuiltCatalog:
    """List a provider's files, and return the catalog of the skills among them."""
    provider = configured.provider
    listing = provider.list_files()
    catalog = SkillCatalog(
        source=configured.source,
        repo=provider.repo,
        commit=listing.commit or "",
        generated_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        skills=[],
    )
    built = BuiltCatalog(catalog, warnings=list(listing.warnings))
    repository = _RepositoryFiles(listing.files)
    skills = _read_skills(provider, repository, built)
    catalog.skills = _one_per_name(skills, built)
    built.warnings += map(misnamed_warning, _misnamed_files(repository, skills))
    files = _fill_in_digests(catalog, provider)
    if not catalog.commit:
        catalog.commit = fingerprint_files(files)[:_COMMIT_ID_LENGTH]
    return built


class _RepositoryFiles:
    """A repository's files by path, without those in skipped folders."""

    def __init__(self, files: list[SourceFile]) -> None:
        self.by_path = {
            file.path: file for file in files if SKIPPED_FOLDERS.isdisjoint(file.path.lower().split("/"))
        }
        self._sorted_paths = sorted(self.by_path)

    def under(self, folder: str) -> list[SourceFile]:
        """Return the files in a folder and below it, in path order. The root is the empty string."""
        paths = self._sorted_paths
        if folder:
            # "0" is the character after "/".
            paths = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
        return [self.by_path[path] for path in paths]

    def link_on_the_way_to(self, path: str) -> SourceFile | None:
        """Return the first link or submodule among the path and its folders, if there is one."""
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            file = self.by_path.get("/".join(parts[:depth]))
            if file is not None and file.kind != "file":
                return file
        return None


def _read_skills(
    provider: SkillProvider, repository: _RepositoryFiles, built: BuiltCatalog
) -> list[CatalogSkill]:
    """Return the skill of each manifest and SKILL.md. Those that cannot be used are noted in `built`."""
    skills = []
    files = _manifests_and_skill_files(repository, built)
    for file, content in download_checked(provider, built.catalog.commit, files):
        try:
            skill = describe_skill(file.path, content, provider.repo)
            _attach_files(skill, repository, built)
            skills.append(skill)
        except ManifestInvalidError as error:
            built.invalid.append(error)
        except RefusedError as error:
            built.warnings.append(f"{file.path}:{error.line or 1}: {error} It is left out.")
    built.invalid.sort(key=str)
    return skills


def _manifests_and_skill_files(repository: _RepositoryFiles, built: BuiltCatalog) -> list[SourceFile]:
    """Return the files that describe a skill. Links and files that are too large are noted in `built`."""
    wanted = []
    not_followed = []
    for file in repository.under(""):
        is_skill_file = posixpath.basename(file.path) == SKILL_FILE
        if file.kind != "file":
            not_followed.append(file.path)
        elif is_manifest(file.path) and file.size > MAX_MANIFEST_BYTES:
            message = f"{file.path}: It is larger than {MAX_MANIFEST_BYTES // MIB} MiB."
            built.invalid.append(ManifestInvalidError(message, "Shorten it."))
        elif is_skill_file and file.size > MAX_FILE_BYTES:
            message = f"{file.path}: It is larger than {MAX_FILE_BYTES // MIB} MiB, and is left out."
            built.warnings.append(message)
        elif is_skill_file or is_manifest(file.path):
            wanted.append(file)
    if not_followed:
        built.warnings.append(f"Symbolic links and submodules are not followed: {first_few(not_followed)}.")
    return wanted


def _misnamed_files(repository: _RepositoryFiles, skills: list[CatalogSkill]) -> list[str]:
    """Return the files such as `skill.md` that are part of no skill."""
    used = {file.path for skill in skills for file in skill.files}
    unused = sorted(repository.by_path.keys() - used)
    return [path for path in unused if is_misnamed(posixpath.basename(path))]


def _attach_files(skill: CatalogSkill, repository: _RepositoryFiles, built: BuiltCatalog) -> None:
    """Give a skill its files: its manifest, its entry, and the whole folder if the entry is a SKILL.md."""
    link = repository.link_on_the_way_to(skill.entry_path)
    if link is not None:
        message = f"{skill.manifest_path}: entry.path goes through the {link.kind} {link.path}."
        raise ManifestInvalidError(message, "It could lead out of the provider's cache. Name a regular file.")

    files = [repository.by_path[skill.manifest_path]]
    if skill.entry_path in repository.by_path:
        files.append(repository.by_path[skill.entry_path])
    else:
        built.warnings.append(f"{skill.manifest_path}: its entry {skill.entry_path} does not exist.")
    folder, entry_name = posixpath.split(skill.entry_path)
    if entry_name == SKILL_FILE:
        files += repository.under(folder)

    for file in dict.fromkeys(files):
        if not stays_inside(file.path):
            message = f"{skill.manifest_path}: the path {file.path!r} would leave the provider's cache."
            raise ManifestInvalidError(message)
        if file.kind == "file":
            skill.files.append(file)
        else:
            skill.left_out.append(file.path)


def _one_per_name(skills: list[CatalogSkill], built: BuiltCatalog) -> list[CatalogSkill]:
    """Return the winner of each name, sorted by name. The shadowed skills are noted in `built`."""
    entries_of_manifests = {skill.entry_path for skill in skills if skill.has_manifest}
    winners: dict[str, CatalogSkill] = {}
    for skill in sorted(skills, key=_precedence):
        if skill.manifest_path in entries_of_manifests:
            continue  # This SKILL.md is in the catalog through its manifest.
        if skill.name in winners:
            winning_path = winners[skill.name].manifest_path
            built.warnings.append(f"{skill.manifest_path}: {skill.name} is shadowed by {winning_path}.")
        else:
            winners[skill.name] = skill
    return [winners[name] for name in sorted(winners)]


def _precedence(skill: CatalogSkill) -> tuple[bool, list[str]]:
    """Return a sort key: a manifest comes before a bare SKILL.md, and then the first path, as in a tier."""
    return not skill.has_manifest, skill.manifest_path.split("/")


def _fill_in_digests(catalog: SkillCatalog, provider: SkillProvider) -> list[SourceFile]:
    """Hash the catalog's files that the provider listed without a digest. Return all its files."""
    by_path = {}
    for skill in catalog.skills:
        for file in skill.files:
            by_path[file.path] = file
    unhashed = [file for file in by_path.values() if not file.digest and file.size <= MAX_FILE_BYTES]
    for file, content in download_checked(provider, catalog.commit, unhashed):
        by_path[file.path] = replace(file, digest=content_hash_bytes(content))
    for skill in catalog.skills:
        skill.files = [by_path[file.path] for file in skill.files]
    return list(by_path.values())
