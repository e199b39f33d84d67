"""Build a catalog from a provider's manifests and SKILL.md files."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.words import first_few
from pytest_codegenie.skills import frontmatter
from pytest_codegenie.skills.model import RefusedError, SchemaViolation
from pytest_codegenie.skills.providers import manifest
from pytest_codegenie.skills.providers.catalog import CatalogSkill, SkillCatalog
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    FetchFailedError,
    ManifestInvalidError,
    SkillProvider,
    SourceFile,
    stays_inside,
)
from pytest_codegenie.skills.providers.settings import Configured
from pytest_codegenie.skills.walk import SKILL_FILE, SKIPPED_FOLDERS


@dataclass
class Built:
    catalog: SkillCatalog
    #: What is not in the catalog because it is invalid.
    invalid: list[ManifestInvalidError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_checked(
    provider: SkillProvider, commit: str, files: Sequence[SourceFile]
) -> Iterator[tuple[SourceFile, bytes]]:
    """All of the files, each with the content that its digest promises."""
    awaited = {file.path: file for file in files}
    for given, content in provider.read_files(commit, files) if files else ():
        if file := awaited.pop(given.path, None):
            if file.digest and not file.matches(content):
                message = f"{file.path} in {provider.repo} is not the file that the catalog lists."
                raise FetchFailedError(message, "Run `codegenie skills cache refresh`.")
            yield file, content
    if awaited:
        raise FetchFailedError(f"{provider.repo} did not give {first_few(awaited)}.")


def build_catalog(configured: Configured) -> Built:
    provider = configured.provider
    listing = provider.list_files()
    now = datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    catalog = SkillCatalog.model_validate(
        {
            "source": configured.source,
            "repo": provider.repo,
            "commit": listing.commit or "",
            "generated_at": now,
            "skills": [],
        }
    )
    built = Built(catalog, warnings=list(listing.warnings))
    tree = _Tree(listing.files)
    found = []
    for file, content in read_checked(provider, catalog.commit, _describing_files(tree, built)):
        try:
            describe = _from_manifest if manifest.is_manifest(file.path) else _from_skill_file
            found.append(_with_files(describe(file.path, content, provider.repo), tree, built))
        except ManifestInvalidError as error:
            built.invalid.append(error)
        except RefusedError as error:
            built.warnings.append(f"{file.path}:{error.line or 1}: {error} It is left out.")
    built.invalid.sort(key=str)
    catalog.skills = _one_per_name(found, built)
    _fill_in_digests(catalog, provider)
    return built


class _Tree:
    def __init__(self, files: list[SourceFile]) -> None:
        self.files = {f.path: f for f in files if SKIPPED_FOLDERS.isdisjoint(f.path.lower().split("/"))}
        self._paths = sorted(self.files)

    def under(self, folder: str) -> list[SourceFile]:
        # "0" is the character after "/".
        paths = self._paths
        span = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] if folder else paths
        return [self.files[path] for path in span]

    def link_on_the_way_to(self, path: str) -> SourceFile | None:
        steps = path.split("/")
        ancestors = (self.files.get("/".join(steps[:depth])) for depth in range(1, len(steps) + 1))
        return next((file for file in ancestors if file and file.kind != "file"), None)


def _describing_files(tree: _Tree, built: Built) -> list[SourceFile]:
    wanted, not_followed = [], []
    for path, file in sorted(tree.files.items()):
        is_manifest = manifest.is_manifest(path)
        if file.kind != "file":
            not_followed.append(path)
        elif is_manifest and file.size > manifest.MAX_BYTES:
            built.invalid.append(ManifestInvalidError(f"{path}: It is larger than 1 MiB.", "Shorten it."))
        elif posixpath.basename(path) == SKILL_FILE and file.size > MAX_FILE_BYTES:
            built.warnings.append(f"{path}: It is larger than {MAX_FILE_BYTES >> 20} MiB, and is left out.")
        elif is_manifest or posixpath.basename(path) == SKILL_FILE:
            wanted.append(file)
    if not_followed:
        built.warnings.append(f"Symbolic links and submodules are not followed: {first_few(not_followed)}.")
    return wanted


def _from_manifest(path: str, content: bytes, repo: str) -> CatalogSkill:
    data = manifest.read_manifest(path, content)
    skill = data["skill"]
    return CatalogSkill(
        name=skill["name"],
        publisher=data["provider"]["name"],
        version=data["provenance"].get("version"),
        summary=skill["summary"].strip(),
        description=skill["description"].strip(),
        tags=skill["tags"],
        manifest_path=path,
        entry_path=data["entry"]["path"],
        files=[],
    )


def _from_skill_file(path: str, content: bytes, repo: str) -> CatalogSkill:
    text, _ = frontmatter.split_whole(content)
    known, written = frontmatter.read_fields(text), frontmatter.parse(text)
    if not manifest.is_installable_name(known["id"]):
        raise RefusedError(SchemaViolation, f"Its name {known['id'][:80]!r} cannot be a folder's.")
    metadata = written.get("metadata")
    fields: dict[Any, Any] = (metadata if isinstance(metadata, dict) else {}) | written
    tags = fields.get("tags")
    tags = tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else []
    author, version = (
        value if isinstance(value, str) else None for value in map(fields.get, ("author", "version"))
    )
    description = known["description"] or ""
    return CatalogSkill(
        name=known["id"],
        publisher=author
        or (posixpath.basename(repo) if repo.startswith(("/", "~")) else repo.partition("/")[0]),
        version=version,
        summary=" ".join(description.split()),
        description=description,
        tags=[tag.strip() for tag in tags if isinstance(tag, str) and tag.strip()],
        manifest_path=path,
        entry_path=path,
        files=[],
    )


def _with_files(skill: CatalogSkill, tree: _Tree, built: Built) -> CatalogSkill:
    folder, name = posixpath.split(skill.entry_path)
    if link := tree.link_on_the_way_to(skill.entry_path):
        message = f"{skill.manifest_path}: entry.path goes through the {link.kind} {link.path}."
        raise ManifestInvalidError(message, "It could lead out of the provider's cache. Name a regular file.")
    if skill.entry_path not in tree.files:
        built.warnings.append(f"{skill.manifest_path}: its entry {skill.entry_path} does not exist.")
    named = [tree.files[path] for path in (skill.manifest_path, skill.entry_path) if path in tree.files]
    files = list(dict.fromkeys([*named, *(tree.under(folder) if name == SKILL_FILE else ())]))
    if outside := [file.path for file in files if not stays_inside(file.path)]:
        raise ManifestInvalidError(
            f"{skill.manifest_path}: the path {outside[0]!r} would leave the provider's cache."
        )
    skill.files = [file for file in files if file.kind == "file"]
    skill.left_out = [file.path for file in files if file.kind != "file"]
    return skill


def _one_per_name(skills: list[CatalogSkill], built: Built) -> list[CatalogSkill]:
    """A manifest comes before a bare SKILL.md, and then the first path wins, as in a tier."""
    described = {skill.entry_path for skill in skills if skill.entry_path != skill.manifest_path}
    winners: dict[str, CatalogSkill] = {}
    for skill in sorted(skills, key=lambda s: (s.entry_path == s.manifest_path, s.manifest_path.split("/"))):
        if (
            skill.manifest_path not in described
            and (first := winners.setdefault(skill.name, skill)) is not skill
        ):
            built.warnings.append(
                f"{skill.manifest_path}: {skill.name} is shadowed by {first.manifest_path}."
            )
    return [winners[name] for name in sorted(winners)]


def _fill_in_digests(catalog: SkillCatalog, provider: SkillProvider) -> None:
    files = {file.path: file for skill in catalog.skills for file in skill.files}
    unhashed = [file for file in files.values() if not file.digest and file.size <= MAX_FILE_BYTES]
    for file, content in read_checked(provider, catalog.commit, unhashed):
        files[file.path] = replace(file, digest=content_hash_bytes(content))
    for skill in catalog.skills:
        skill.files = [files[file.path] for file in skill.files]
    catalog.commit = catalog.commit or fingerprint(list(files.values()))[:40]


def fingerprint(files: list[SourceFile]) -> str:
    listed = sorted((file.path, file.digest, file.executable) for file in files)
    return content_hash_bytes(ascii(listed).encode()).partition(":")[2]
