"""Read a skill's name, publisher, version and tags from its manifest or its SKILL.md."""

from __future__ import annotations

import posixpath

from pytest_codegenie.skills.fences import split_file
from pytest_codegenie.skills.frontmatter import Frontmatter, parse_frontmatter, skill_fields
from pytest_codegenie.skills.model import RefusedError, SchemaViolation
from pytest_codegenie.skills.providers.catalog import CatalogSkill
from pytest_codegenie.skills.providers.manifest import is_installable_name, is_manifest, read_manifest


def describe_skill(path: str, content: bytes, repo: str) -> CatalogSkill:
    """Return the skill that a manifest or a SKILL.md describes, with its `files` still empty.

    A bad manifest raises `ManifestInvalidError`, and a bad SKILL.md raises `RefusedError`.
    """
    if is_manifest(path):
        return _from_manifest(path, content)
    return _from_skill_file(path, content, repo)


def _from_manifest(path: str, content: bytes) -> CatalogSkill:
    manifest = read_manifest(path, content)
    skill = manifest["skill"]
    return CatalogSkill(
        name=skill["name"],
        publisher=manifest["provider"]["name"],
        version=manifest["provenance"].get("version"),
        summary=skill["summary"].strip(),
        description=skill["description"].strip(),
        tags=skill["tags"],
        manifest_path=path,
        entry_path=manifest["entry"]["path"],
        files=[],
    )


def _from_skill_file(path: str, content: bytes, repo: str) -> CatalogSkill:
    text, _ = split_file(content)
    frontmatter = parse_frontmatter(text)
    fields = skill_fields(frontmatter)
    name = fields["id"]
    if not is_installable_name(name):
        raise RefusedError(SchemaViolation, f"Its name {name[:80]!r} cannot be a folder's.")
    description = fields["description"] or ""
    # Public skills put these keys at the top, or under `metadata`.
    metadata = frontmatter.get("metadata")
    if isinstance(metadata, dict):
        frontmatter = metadata | frontmatter
    return CatalogSkill(
        name=name,
        publisher=_text_or_none(frontmatter, "author") or _default_publisher(repo),
        version=_text_or_none(frontmatter, "version"),
        summary=" ".join(description.split()),
        description=description,
        tags=_tags(frontmatter),
        manifest_path=path,
        entry_path=path,
        files=[],
    )


def _text_or_none(frontmatter: Frontmatter, key: str) -> str | None:
    value = frontmatter.get(key)
    if isinstance(value, str):
        return value
    return None


def _default_publisher(repo: str) -> str:
    """Return the name of a local folder, or the OWNER of OWNER/REPO."""
    if repo.startswith(("/", "~")):
        return posixpath.basename(repo)
    return repo.partition("/")[0]


def _tags(frontmatter: Frontmatter) -> list[str]:
    """Return the tags, from a YAML list or from text with commas. Anything else is ignored."""
    tags: object = frontmatter.get("tags")
    if isinstance(tags, str):
        tags = tags.split(",")
    if not isinstance(tags, list):
        return []
    return [tag.strip() for tag in tags if isinstance(tag, str) and tag.strip()]
