"""The values that loading skills returns. A bad file is a value too, so that it never stops the rest."""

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

#: In a list of tasks or languages, it matches any.
WILDCARD = "*"
Count = Annotated[int, Field(ge=0)]
Hash = Annotated[str, Field(pattern=HASH_PATTERN)]

T = TypeVar("T")


class FrozenModel(BaseModel):
    """A pydantic model that cannot be changed, and refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Skill(FrozenModel):
    """A skill without its body. The three `body_` fields, its *anchors*, locate and identify the body."""

    id: SkillId
    applies_to_tasks: list[TaskClassId]
    applies_to_languages: list[Language]
    body_offset: Count
    body_size: Count
    body_blake3: Hash
    path: Path | None = None
    tier: Tier | None = None
    description: str | None = None


class _ErrorModel(FrozenModel):
    """An error that is returned, not raised."""

    def as_json(self) -> str:
        """Return the error's fields as a JSON object."""
        # pydantic's own encoder refuses a file name that is not UTF-8.
        return json.dumps(dict(self), sort_keys=True, default=str)


class SkillLoadError(_ErrorModel):
    """The reason why one file or folder gave no skill."""

    reason: str
    path: Path
    message: str = ""
    line: int | None = None
    tier: Tier | None = None

    def __str__(self) -> str:
        if self.line:
            return f"{self.path}:{self.line}: {self.message}"
        return f"{self.path}: {self.message}"


class SymlinkRefused(SkillLoadError):
    """The file or its folder is a symbolic link."""

    reason: Literal["symlink_refused"] = "symlink_refused"


class UnsafeYaml(SkillLoadError):
    """The frontmatter is not valid YAML, or uses tags, nesting or aliases beyond what is allowed."""

    reason: Literal["unsafe_yaml"] = "unsafe_yaml"


class FrontmatterUnterminated(SkillLoadError):
    """The frontmatter has no closing `---` within the size limit."""

    reason: Literal["frontmatter_unterminated"] = "frontmatter_unterminated"


class SchemaViolation(SkillLoadError):
    """The frontmatter is missing, or one of its fields has the wrong form."""

    reason: Literal["schema"] = "schema"


class IoFailure(SkillLoadError):
    """The file or folder cannot be read, or SKILL.md is not a regular file."""

    reason: Literal["io_failure"] = "io_failure"


class FatalLoadError(_ErrorModel):
    """Some tiers exist, and none of them can be read."""

    reason: Literal["all_tiers_unreadable"] = "all_tiers_unreadable"
    attempted: list[Path]

    def __str__(self) -> str:
        return f"No tier of skills can be read. Tried {', '.join(map(str, self.attempted))}."


class ShadowedSkill(FrozenModel):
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
    """All that the tiers hold: the skills that won their IDs, the bad files, and the shadowed skills."""

    skills: list[Skill] = field(default_factory=list)
    per_file_errors: list[SkillLoadError] = field(default_factory=list)
    shadowed_skills: list[ShadowedSkill] = field(default_factory=list)
    #: Files such as `skill.md`, which are not loaded because of their letter case.
    misnamed_files: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Ok(Generic[T]):
    """The result of a call that succeeded."""

    value: T


@dataclass(frozen=True)
class Err(Generic[T]):
    """The result of a call that failed."""

    error: T


class RefusedError(Exception):
    """A file cannot be a skill. The loader, which knows its path and tier, makes a `SkillLoadError` of it."""

    def __init__(self, kind: type[SkillLoadError], message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.line = line

    def as_load_error(self, path: str | Path, tier: Tier | None) -> SkillLoadError:
        """Return this error as a value that names the file."""
        return self.kind.model_validate({"path": path, "message": str(self), "line": self.line, "tier": tier})
