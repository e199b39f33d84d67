"""The scenarios: the ways in which the harness is started."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.errors import UsageError
from pytest_codegenie.guidance.profile import PROBE_FILE, Profile
from pytest_codegenie.guidance.tree import Tree

DEFAULT_KINDS = ("root", "cwd", "read")
KINDS = (*DEFAULT_KINDS, "shadow")


@dataclass(frozen=True)
class Scenario:
    """One call of the harness. Its paths start at the root of the tree."""

    name: str
    cwd: str = "."
    #: The probe file that the harness is asked to read.
    read: str | None = None
    #: The shadow file that exists for this call only.
    shadow: str | None = None


@dataclass
class ScenarioPlan:
    """The scenarios to run, and notes on those that were left out."""

    scenarios: list[Scenario] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_scenarios(
    tree: Tree, profile: Profile, kinds: Sequence[str], only: Sequence[str], with_shadows: bool
) -> ScenarioPlan:
    """Return the scenarios of these kinds for the tree. If `only` has names, only those."""
    kinds = _choose_kinds(kinds, only)
    plan = ScenarioPlan()
    if "root" in kinds:
        plan.scenarios.append(Scenario("cwd=."))
    if "cwd" in kinds:
        plan.scenarios += [Scenario(f"cwd={folder}", cwd=folder) for folder in tree.subfolders]
    if "read" in kinds:
        plan.scenarios += [Scenario(f"read={folder}", read=_probe_in(folder)) for folder in tree.subfolders]
    if "shadow" in kinds:
        if not profile.shadow_file:
            message = (
                f"The shadow scenario needs guidance.shadow_file, and the profile {profile.name} has none."
            )
            raise UsageError(message, "Leave that scenario out, or give a profile that has one.")
        if with_shadows:
            _add_shadow_scenarios(plan, tree, profile.shadow_file)
        else:
            plan.notes.append("A receipt is of the tree as it is, so it leaves shadow scenarios out.")
    _check_selection(plan, only)
    if only:
        plan.scenarios = [scenario for scenario in plan.scenarios if scenario.name in only]
    return plan


def _choose_kinds(kinds: Sequence[str], only: Sequence[str]) -> Sequence[str]:
    """Return the kinds that were asked for, or else the default."""
    for kind in kinds:
        if kind not in KINDS:
            hint = f"{did_you_mean(kind, KINDS)} Choose from {', '.join(KINDS)}."
            raise UsageError(f"There is no scenario {kind!r}.", hint.strip())
    if kinds:
        return kinds
    if any(name.startswith("shadow=") for name in only):
        return KINDS
    return DEFAULT_KINDS


def _add_shadow_scenarios(plan: ScenarioPlan, tree: Tree, shadow_file: str) -> None:
    for folder in (".", *tree.subfolders):
        name = f"shadow={folder}"
        path = PurePosixPath(folder, shadow_file)
        if tree.is_taken(path):
            plan.notes.append(f"There is no scenario {name}, because {path} is taken.")
        elif folder == ".":
            plan.scenarios.append(Scenario(name, shadow=str(path)))
        else:
            plan.scenarios.append(Scenario(name, read=_probe_in(folder), shadow=str(path)))


def _probe_in(folder: str) -> str:
    return f"{folder}/{PROBE_FILE}"


def _check_selection(plan: ScenarioPlan, only: Sequence[str]) -> None:
    """Refuse an empty plan, and a name that is not in the plan."""
    names = [scenario.name for scenario in plan.scenarios]
    choices = f"This tree and --scenarios give {first_few(names, 10) or 'none'}."
    hint = " ".join([choices, *plan.notes])
    unknown = [name for name in only if name not in names]
    if unknown:
        raise UsageError(f"No scenario selected: there is no {first_few(unknown)}.", hint)
    if not names:
        raise UsageError("No scenario selected.", hint)
