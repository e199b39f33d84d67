"""The `guidance_tree` fixture."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.guidance.harness import HarnessCall
from pytest_codegenie.guidance.measuring import SHADOW_TEXT, measure
from pytest_codegenie.guidance.profile import Profile, checked_path, find_profile, read_profile
from pytest_codegenie.guidance.repository import extra_file
from pytest_codegenie.guidance.tree import Tree

__all__ = ["GuidanceTree", "HarnessCall"]


class GuidanceTree:
    """A folder that a test fills with guidance files, to measure which of them a harness loads."""

    def __init__(self, root: Path, work_folder: Path) -> None:
        self.root = root
        self._work_folder = work_folder
        self._shadows: list[str] = []

    def write(self, path: str, text: str = "Follow the house style.\n") -> Path:
        """Write a guidance file at a path inside the tree, and return it."""
        file = self.root / _inside_tree(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    @contextmanager
    def shadowed(self, path: str, text: str = SHADOW_TEXT) -> Iterator[Path]:
        """Add a guidance file, uncommitted, for the length of the block."""
        name = _inside_tree(path)
        if Tree(self.root).is_taken(PurePosixPath(name)):
            raise FileExistsError(f"{name} is taken, so it cannot be a shadow file.")
        self._shadows.append(name)
        try:
            with extra_file(self.root / name, text.encode()):
                yield self.root / name
        finally:
            self._shadows.remove(name)

    def run(
        self,
        harness: str | os.PathLike[str] | Callable[[HarnessCall], str],
        *,
        scenarios: Sequence[str] = (),
        only: Sequence[str] = (),
        names: Sequence[str] = ("AGENTS.md", "CLAUDE.md"),
        shadow_file: str | None = None,
    ) -> dict[str, dict[str, str]]:
        """Run a harness, and return each file's class under each scenario's name.

        `harness` is a profile's path, a built-in profile's name, or a callable. `names` and `shadow_file` are
        for a callable. A refusal raises ValueError, and a harness that fails raises RuntimeError.
        """
        __tracebackhide__ = True
        try:
            if callable(harness):
                function = harness
                profile = _profile_for_callable(names, shadow_file)
            else:
                function = None
                profile = read_profile(find_profile(os.fspath(harness), Path()))
            shadow_names = [glob.escape(PurePosixPath(path).name) for path in self._shadows]
            measurement = measure(
                self.root,
                replace(profile, names=(*profile.names, *shadow_names)),
                kinds=_as_list(scenarios),
                only=_as_list(only),
                work_folder=self._work_folder,
                uncommitted=self._shadows,
                function=function,
            )
        except CodegenieError as error:
            raise ValueError(str(error)) from None
        for scenario in measurement.scenarios:
            if scenario.error:
                raise RuntimeError(scenario.failure)
        return {scenario.name: dict(scenario.files) for scenario in measurement.scenarios}


def _profile_for_callable(names: Sequence[str], shadow_file: str | None) -> Profile:
    profile = Profile("callable", tuple(_inside_tree(name) for name in _as_list(names)))
    if shadow_file:
        return replace(profile, shadow_file=_inside_tree(shadow_file))
    return profile


def _as_list(values: Sequence[str]) -> list[str]:
    """Return the values as a list. A single string is one value, and not its letters."""
    if isinstance(values, str):
        return [values]
    return list(values)


def _inside_tree(path: str) -> str:
    """Return the path with `/`, or raise ValueError if a guidance file cannot be there."""
    try:
        return checked_path(os.fspath(path), "path")
    except UnreadableError as error:
        raise ValueError(str(error)) from None
