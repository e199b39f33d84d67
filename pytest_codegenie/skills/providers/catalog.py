"""The format of `catalog.json`, which lists a provider's skills as of one commit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, Field

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.skills.providers.interface import SourceFile

CATALOG_FORMAT: Final = "codegenie.skill-catalog/1"


class CatalogSkill(BaseModel):
    """One skill of a provider, and the files that a fetch gets for it."""

    name: str
    publisher: str
    version: str | None
    summary: str
    description: str
    tags: list[str]
    #: Both are the SKILL.md, for a skill that has no manifest.
    manifest_path: str
    entry_path: str
    files: list[SourceFile]
    #: Links and submodules in its folder, which are never fetched.
    left_out: list[str] = []

    @property
    def has_manifest(self) -> bool:
        """Whether a manifest describes the skill, and not just its own SKILL.md."""
        return self.manifest_path != self.entry_path


class SkillCatalog(BaseModel):
    """The whole file."""

    model_config = ConfigDict(populate_by_name=True)

    format: Literal["codegenie.skill-catalog/1"] = Field(default=CATALOG_FORMAT, alias="schema")
    #: The provider's settings when the catalog was built.
    source: dict[str, str]
    repo: str
    commit: str
    generated_at: str
    skills: list[CatalogSkill]


def fingerprint_files(files: Iterable[SourceFile]) -> str:
    """Return a hash, in hex digits, of the files' paths, contents and executable bits."""
    listed = sorted((file.path, file.digest, file.executable) for file in files)
    return content_hash_bytes(ascii(listed).encode()).removeprefix("blake3:")
