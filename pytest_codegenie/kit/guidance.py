"""The `guidance_tree` fixture."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.guidance.measuring import HarnessCall, Request, measure
from pytest_codegenie.guidance.profile import Profile, inner_path, read_profile
from pytest_codegenie.guidance.tree import Tree
from pytest_codegenie.guidance.workspace import extra_file

__all__ = ["GuidanceTree", "HarnessCall"]


class GuidanceTree:
    def __init__(self, root: Path, work_folder: Path) -> None:
        self.root = root
        self._work_folder = work_folder
        self._shadows: list[str] = []

    def write(self, path: str, text: str = "Follow the house style.\n") -> Path:
        file = self.root / _inside(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    @contextmanager
    def shadowed(self, path: str, text: str = "These are one person's own notes.\n") -> Iterator[Path]:
        """A guidance file that is there, uncommitted, for the block only."""
        name = _inside(path)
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
        """From each scenario's name to each file's class. `names` and `shadow_file` are for a callable."""
        __tracebackhide__ = True
        request = Request(_listed(scenarios), _listed(only), self._work_folder, uncommitted=self._shadows)
        try:
            if callable(harness):
                profile = Profile(
                    "callable", tuple(map(_inside, _listed(names))), shadow_file and _inside(shadow_file)
                )
            else:
                profile = read_profile(Path(harness))
            profile = replace(
                profile, names=(*profile.names, *(glob.escape(PurePosixPath(s).name) for s in self._shadows))
            )
            reach = measure(self.root, profile, request, harness if callable(harness) else None)
        except CodegenieError as error:
            raise ValueError(str(error)) from None
        for scenario in reach.scenarios:
            if scenario.error:
                raise RuntimeError(f"The harness failed in {scenario.name}: {scenario.error}.")
        return {scenario.name: dict(scenario.files) for scenario in reach.scenarios}


def _listed(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _inside(path: str) -> str:
    try:
        return inner_path(os.fspath(path), "path")
    except UnreadableError as error:
        raise ValueError(str(error)) from None
