"""What a probe of a repository takes and gives, and the registry that a planner finds probes in."""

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
    root: Path
    git_commit: str | None
    #: From a language to its number of files.
    detected_languages: Mapping[str, int]
    config: Mapping[str, Any]


@dataclass(frozen=True)
class ProbeContext:
    cache_dir: Path
    output_dir: Path
    workspace: Path
    logger: logging.Logger
    config: Mapping[str, Any]


@dataclass(frozen=True)
class ProbeOutput:
    schema_slice: dict[str, Any]
    raw_artifacts: list[Path]
    confidence: Confidence
    duration_ms: int
    warnings: list[str]
    errors: list[str]


class Probe(Protocol):
    name: ClassVar[str]

    async def run(self, repo: RepoSnapshot, ctx: ProbeContext) -> ProbeOutput: ...


ProbeClass = TypeVar("ProbeClass", bound=type[Probe])


@dataclass(frozen=True)
class Registration:
    cls: type[Probe]
    heaviness: Heaviness
    runs_last: bool


class Registry(Mapping[str, Registration]):
    """Probes by name."""

    def __init__(self) -> None:
        self._by_name: dict[str, Registration] = {}

    def register(
        self, *, heaviness: Heaviness = "medium", runs_last: bool = False
    ) -> Callable[[ProbeClass], ProbeClass]:
        def decorate(cls: ProbeClass) -> ProbeClass:
            if taken := self._by_name.get(cls.name):
                raise ValueError(f"The probe name {cls.name!r} is taken by {taken.cls.__qualname__}.")
            self._by_name[cls.name] = Registration(cls, heaviness, runs_last)
            return cls

        return decorate

    def __getitem__(self, name: str) -> Registration:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)


default_registry = Registry()
register_probe = default_registry.register
