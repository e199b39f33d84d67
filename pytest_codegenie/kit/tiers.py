"""The object behind the `skill_tiers` fixture: three empty tiers, and one-line ways to fill them."""

from __future__ import annotations

import json
import logging
import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie.skills.probe import ProbeContext, RepoSnapshot
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, TIERS, Tier
from pytest_codegenie.skills.walk import SKILL_FILE

_BODY = b"# Steps\n\nDo the thing.\n"


@dataclass(frozen=True)
class SkillFile:
    """A well-formed SKILL.md that is not on disk yet."""

    id: str
    tasks: tuple[str, ...] = ("*",)
    languages: tuple[str, ...] = ("*",)
    body: bytes = _BODY
    description: str = "A skill for a test."

    def __bytes__(self) -> bytes:
        fields = {
            "id": self.id,
            "description": self.description,
            "applies_to_tasks": self.tasks,
            "applies_to_languages": self.languages,
        }
        lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
        return f"---\n{''.join(lines)}---\n".encode() + self.body


class SkillTiers:
    """A home folder and a repository that hold the three tiers of skills.

    Each `add_` method returns the path of the SKILL.md that it made.
    """

    def __init__(self, folder: Path) -> None:
        self.home = folder / "home"
        self.root = folder / "repository"
        self._outside = folder / "outside"
        self.search_paths = [self._redirect(path) for path in DEFAULT_PATHS.values()]
        self.user, self.repo, self.org = self.search_paths
        self.snapshot = RepoSnapshot(self.root, git_commit=None, detected_languages={}, config={})
        self.context = ProbeContext(
            cache_dir=folder / "cache",
            output_dir=folder / "output",
            workspace=folder / "workspace",
            logger=logging.getLogger("skill_tiers"),
            config={},
        )
        probe_folders = [self.context.cache_dir, self.context.output_dir, self.context.workspace]
        for path in self.search_paths + probe_folders:
            path.mkdir(parents=True)

    def __getitem__(self, tier: Tier) -> Path:
        """Return a tier's folder."""
        __tracebackhide__ = True
        if tier not in TIERS:
            raise KeyError(f"There is no tier {tier!r}. The tiers are {', '.join(TIERS)}.")
        return self.search_paths[TIERS.index(tier)]

    def add_skill(
        self,
        id: str,
        tier: Tier = "user",
        *,
        tasks: Iterable[str] = ("*",),
        languages: Iterable[str] = ("*",),
        body: str | bytes = _BODY,
        description: str = SkillFile.description,
        folder: str | None = None,
    ) -> Path:
        """Write a good skill. Its `folder`, within the tier, defaults to the ID."""
        __tracebackhide__ = True
        skill = SkillFile(id, _as_tuple(tasks), _as_tuple(languages), _as_bytes(body), description)
        return self.add_raw(folder or id, bytes(skill), tier)

    def add_sparse_skill(self, id: str, tier: Tier = "user", *, body_size: int = 100 * 2**20) -> Path:
        """Write a skill whose body is zeros, and takes no disk space."""
        __tracebackhide__ = True
        path = self.add_skill(id, tier, body=b"")
        os.truncate(path, path.stat().st_size + body_size)
        return path

    def add_symlinked_skill(
        self, id: str, tier: Tier = "user", *, whole_folder: bool = False, dangling: bool = False
    ) -> Path:
        """Make a link, as the SKILL.md or as its folder, to a good skill outside the tiers."""
        __tracebackhide__ = True
        path = self._skill_path(id, tier)
        target = self._outside / tier / id / SKILL_FILE
        if not dangling:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(bytes(SkillFile(id)))
        link = path
        if whole_folder:
            link = path.parent
            target = target.parent
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target, target_is_directory=whole_folder)
        return path

    def add_raw(self, folder: str, content: bytes | str, tier: Tier = "user") -> Path:
        """Write a SKILL.md of exactly these bytes."""
        __tracebackhide__ = True
        path = self._skill_path(folder, tier)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_as_bytes(content))
        return path

    def lay_out(self, layout: Mapping[Tier, Iterable[SkillFile]]) -> None:
        """Empty every tier and write these skills, each tier's in path order. For use with Hypothesis."""
        __tracebackhide__ = True
        for path in self.search_paths:
            shutil.rmtree(path)
            path.mkdir()
        for tier, skills in layout.items():
            for position, skill in enumerate(skills):
                self.add_raw(f"{position:04}", bytes(skill), tier)

    def _redirect(self, default_path: str) -> Path:
        """Return where a tier's default path is within our own home folder or repository."""
        if default_path.startswith("~/"):
            return self.home / default_path.removeprefix("~/")
        return self.root / default_path

    def _skill_path(self, folder: str, tier: Tier) -> Path:
        """Return the path of the SKILL.md in a folder of a tier."""
        __tracebackhide__ = True
        path = Path(os.path.normpath(self[tier] / folder / SKILL_FILE))
        if not path.is_relative_to(self[tier]):
            raise ValueError(f"The folder {folder!r} is outside the tier. Pass folder= with a plain name.")
        return path


def _as_tuple(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names as a tuple. One string is one name, not its letters."""
    if isinstance(names, str):
        return (names,)
    return tuple(names)


def _as_bytes(content: str | bytes) -> bytes:
    if isinstance(content, str):
        return content.encode()
    return content
