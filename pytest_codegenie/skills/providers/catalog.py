"""A provider's skills as of one commit, as the cache stores them."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pytest_codegenie.skills.providers.interface import SourceFile

SCHEMA = "codegenie.skill-catalog/1"


class CatalogSkill(BaseModel):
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


class SkillCatalog(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    format: Literal["codegenie.skill-catalog/1"] = Field("codegenie.skill-catalog/1", alias="schema")
    source: dict[str, str]
    repo: str
    commit: str
    generated_at: str
    skills: list[CatalogSkill]
