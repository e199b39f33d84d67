"""What loading skills gives. A bad file is a value, so that it never stops the rest."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Generic, Literal, NewType, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from pytest_codegenie._util.hashing import HASH_PATTERN
from pytest_codegenie.skills.tiers import Tier

SkillId = NewType("SkillId", str)
TaskClassId = NewType("TaskClassId", str)
Language = NewType("Language", str)

WILDCARD = "*"
Count = Annotated[int, Field(ge=0)]
Hash = Annotated[str, Field(pattern=HASH_PATTERN)]

T = TypeVar("T")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Skill(Frozen):
    """A skill without its body. The three `body_` fields are its *anchors*."""

    id: SkillId
    applies_to_tasks: list[TaskClassId]
    applies_to_languages: list[Language]
    body_offset: Count
    body_size: Count
    body_blake3: Hash
    path: Path | None = None
    tier: Tier | None = None
    description: str | None = None


class _Error(Frozen):
    def as_json(self) -> str:
        # Not pydantic's own, which refuses a file name that is not UTF-8.
        return json.dumps(dict(self), sort_keys=True, default=str)


class SkillLoadError(_Error):
    """Why one file or folder gave no skill."""

    reason: str
    path: Path
    message: str = ""
    line: int | None = None
    tier: Tier | None = None

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}"


class SymlinkRefused(SkillLoadError):
    reason: Literal["symlink_refused"] = "symlink_refused"


class UnsafeYaml(SkillLoadError):
    reason: Literal["unsafe_yaml"] = "unsafe_yaml"


class FrontmatterUnterminated(SkillLoadError):
    reason: Literal["frontmatter_unterminated"] = "frontmatter_unterminated"


class SchemaViolation(SkillLoadError):
    reason: Literal["schema"] = "schema"


class IoFailure(SkillLoadError):
    reason: Literal["io_failure"] = "io_failure"


class FatalLoadError(_Error):
    reason: Literal["all_tiers_unreadable"] = "all_tiers_unreadable"
    attempted: list[Path]

    def __str__(self) -> str:
        return f"No tier of skills can be read. Tried {', '.join(map(str, self.attempted))}."


class ShadowedSkill(Frozen):
    """A skill that lost its ID to one in an earlier tier, or at an earlier path."""

    skill_id: SkillId
    winning_path: Path
    winning_tier: Tier
    shadowed_path: Path
    shadowed_tier: Tier

    def __str__(self) -> str:
        return f"{self.shadowed_path}: {self.skill_id} is shadowed by {self.winning_path}."


@dataclass(frozen=True)
class LoadOutcome:
    skills: list[Skill] = field(default_factory=list)
    per_file_errors: list[SkillLoadError] = field(default_factory=list)
    shadowed_skills: list[ShadowedSkill] = field(default_factory=list)


@dataclass(frozen=True)
class Ok(Generic[T]):
    value: T


@dataclass(frozen=True)
class Err(Generic[T]):
    error: T


class RefusedError(Exception):
    """Carries a file's error up to the loader, which knows its path and tier."""

    def __init__(self, kind: type[SkillLoadError], message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.line = line

    def at(self, path: str | Path, tier: Tier | None) -> SkillLoadError:
        return self.kind.model_validate({"path": path, "message": str(self), "line": self.line, "tier": tier})
