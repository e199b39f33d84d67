"""The interface of a probe, which inspects a repository for a planner, and the registry of probes."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, TypeVar

Confidence = Literal["high", "medium", "low"]
Heaviness = Literal["light", "medium", "heavy"]


@dataclass(frozen=True)
class RepoSnapshot:
    """The repository that a probe inspects."""

    root: Path
    git_commit: str | None
    #: From a language to its number of files.
    detected_languages: Mapping[str, int]
    config: Mapping[str, Any]


@dataclass(frozen=True)
class ProbeContext:
    """The folders, logger and settings that a probe runs with."""

    cache_dir: Path
    output_dir: Path
    workspace: Path
    logger: logging.Logger
    config: Mapping[str, Any]


@dataclass(frozen=True)
class ProbeOutput:
    """What a probe found, the files that it wrote, and what went wrong."""

    schema_slice: dict[str, Any]
    raw_artifacts: list[Path]
    confidence: Confidence
    duration_ms: int
    warnings: list[str]
    errors: list[str]


class RepoProbe(Protocol):
    """A named inspection of a repository."""

    name: ClassVar[str]

    async def run(self, repo: RepoSnapshot, ctx: ProbeContext) -> ProbeOutput:
        """Inspect the repository."""
        ...


ProbeClass = TypeVar("ProbeClass", bound=type[RepoProbe])


@dataclass(frozen=True)
class RegisteredProbe:
    """A probe's class, and what a planner needs to schedule it."""

    cls: type[RepoProbe]
    heaviness: Heaviness
    runs_last: bool


class ProbeRegistry(Mapping[str, RegisteredProbe]):
    """The registered probes, by name."""

    def __init__(self) -> None:
        self._by_name: dict[str, RegisteredProbe] = {}

    def register(
        self, *, heaviness: Heaviness = "medium", runs_last: bool = False
    ) -> Callable[[ProbeClass], ProbeClass]:
        """Return a class decorator that registers a probe under its `name`."""

        def decorate(cls: ProbeClass) -> ProbeClass:
            if cls.name in self._by_name:
                holder = self._by_name[cls.name].cls.__qualname__
                raise ValueError(f"The probe name {cls.name!r} is taken by {holder}.")
            self._by_name[cls.name] = RegisteredProbe(cls, heaviness, runs_last)
            return cls

        return decorate

    def __getitem__(self, name: str) -> RegisteredProbe:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)


default_registry = ProbeRegistry()
register_probe = default_registry.register
