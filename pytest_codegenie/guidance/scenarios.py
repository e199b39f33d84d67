"""The ways in which the harness is started."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.errors import UsageError
from pytest_codegenie.guidance.profile import PROBE_FILE, Profile
from pytest_codegenie.guidance.tree import Tree

KINDS = ("root", "cwd", "read", "shadow")


@dataclass(frozen=True)
class Scenario:
    name: str
    cwd: str = "."
    #: The probe file that the harness is asked to read.
    read: str | None = None
    shadow: str | None = None


def plan(
    tree: Tree, profile: Profile, kinds: Sequence[str], only: Sequence[str], with_shadows: bool
) -> tuple[list[Scenario], list[str]]:
    """With notes on what was left out."""
    for kind in kinds:
        if kind not in KINDS:
            raise UsageError(
                f"There is no scenario {kind!r}.",
                f"{did_you_mean(kind, KINDS)} Choose from {', '.join(KINDS)}.".strip(),
            )
    kinds = kinds or (KINDS if any(name.startswith("shadow=") for name in only) else KINDS[:3])
    scenarios = [Scenario("cwd=.")] if "root" in kinds else []
    scenarios += [Scenario(f"cwd={folder}", cwd=folder) for folder in tree.folders if "cwd" in kinds]
    scenarios += [
        Scenario(f"read={folder}", read=f"{folder}/{PROBE_FILE}")
        for folder in tree.folders
        if "read" in kinds
    ]
    notes = []
    if "shadow" in kinds and not profile.shadow_file:
        raise UsageError("The shadow scenario needs guidance.shadow_file.", "Add it to the profile.")
    if "shadow" in kinds and not with_shadows:
        notes.append("A receipt is of the tree as it is, so it leaves shadow scenarios out.")
    for folder in (".", *tree.folders) if "shadow" in kinds and with_shadows else ():
        path = PurePosixPath(folder, str(profile.shadow_file))
        if tree.is_taken(path):
            notes.append(f"There is no scenario shadow={folder}, because {path} is taken.")
        else:
            read = None if folder == "." else f"{folder}/{PROBE_FILE}"
            scenarios.append(Scenario(f"shadow={folder}", read=read, shadow=str(path)))
    names = [scenario.name for scenario in scenarios]
    if (unknown := [name for name in only if name not in names]) or not names:
        choices = f"This tree and --scenarios give {first_few(names, 10) or 'none'}."
        asked = f": there is no {first_few(unknown)}" if unknown else ""
        raise UsageError(f"No scenario selected{asked}.", " ".join([choices, *notes]))
    return [scenario for scenario in scenarios if not only or scenario.name in only], notes
