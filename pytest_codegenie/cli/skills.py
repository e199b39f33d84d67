"""`codegenie skills index` and `show`."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie.cli.commands import Commands, add_command, add_group
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import counted, did_you_mean
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.skills import LoadOutcome, Skill

_PATHS_HELP = "folders in order of precedence; default: the user, repo and org tiers"


def register(commands: Commands) -> None:
    group = add_group(commands, "skills", "index and show SKILL.md skills")
    index = add_command(group, "index", "list the skills, without their bodies", _index)
    index.add_argument("paths", nargs="*", metavar="PATH", help=_PATHS_HELP)
    index.add_argument("--task", metavar="T", help="only skills that apply to this task")
    index.add_argument(
        "--language", metavar="L", action="append", help="only skills for this language; repeatable"
    )
    show = add_command(group, "show", "print a skill's body", _show)
    show.add_argument("id", metavar="ID")
    show.add_argument("paths", nargs="*", metavar="PATH", help=_PATHS_HELP)


def _load(paths: list[str]) -> tuple[LoadOutcome, list[str]]:
    # Here, so that other commands do not import pydantic.
    from pytest_codegenie.skills.loader import SkillsLoader, outcome_or_raise

    outcome = outcome_or_raise((SkillsLoader(paths) if paths else SkillsLoader.default()).load_all())
    missing = [f"{path} does not exist." for path in paths if not os.path.lexists(os.path.expanduser(path))]
    return outcome, missing + [str(error) for error in outcome.per_file_errors]


def _index(options: argparse.Namespace) -> Answer:
    from pytest_codegenie.skills import find_applicable
    from pytest_codegenie.skills.index import count_per_tier, slice_of

    outcome, warnings = _load(options.paths)
    skills = sorted(
        find_applicable(outcome.skills, options.task, options.language), key=lambda skill: skill.id
    )
    data = slice_of(replace(outcome, skills=skills)).model_dump(mode="json")
    data["tier_counts"] = count_per_tier(outcome)
    for record, skill in zip(data["skills"], skills, strict=True):
        record["path"] = str(skill.path)
    warnings += map(str, outcome.shadowed_skills)
    return Answer(data, partial(_index_text, skills, outcome), warnings)


def _index_text(skills: list[Skill], outcome: LoadOutcome, terminal: Terminal) -> list[str]:
    rows = [
        [
            skill.id,
            skill.tier or "",
            ", ".join(skill.applies_to_tasks),
            ", ".join(skill.applies_to_languages),
            f"{skill.description or ''}\n{skill.path}".strip()
            if terminal.verbose
            else terminal.brief(skill.description),
        ]
        for skill in skills
    ]
    lines = (
        [*table(["Skill", "Tier", "Tasks", "Languages", "Description"], rows, terminal.width), ""]
        if rows
        else []
    )
    shown = f"{len(skills)} of " if len(skills) < len(outcome.skills) else ""
    totals = f"{counted(len(outcome.skills), 'skill')}, {len(outcome.shadowed_skills)} shadowed"
    return [*lines, f"{shown}{totals}, {len(outcome.per_file_errors)} not loaded"]


def _show(options: argparse.Namespace) -> Answer:
    from pytest_codegenie.skills import read_body

    outcome, warnings = _load(options.paths)
    by_id = {str(skill.id): skill for skill in outcome.skills}
    if (skill := by_id.get(options.id)) is None:
        hint = did_you_mean(options.id, by_id) or "`codegenie skills index` lists them."
        error = CodegenieError("SKILL_NOT_FOUND", f"There is no skill {options.id!r}.", hint)
        return Answer(warnings=warnings, errors=[error])
    body = read_body(skill)
    data = {
        "id": skill.id,
        "path": str(skill.path),
        "tier": skill.tier,
        "body": body.decode("utf-8", "replace"),
    }
    return Answer(data, content=body)
