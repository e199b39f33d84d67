"""`codegenie skills index` and `show`."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from functools import partial

from pytest_codegenie._util.words import did_you_mean, plural
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.skills import LoadOutcome, Skill, find_applicable, read_body
from pytest_codegenie.skills.index import count_per_tier, slice_of
from pytest_codegenie.skills.loader import SkillsLoader, outcome_or_raise


def _load(paths: list[str]) -> tuple[LoadOutcome, list[str]]:
    outcome = outcome_or_raise((SkillsLoader(paths) if paths else SkillsLoader.default()).load_all())
    missing = [f"{path} does not exist." for path in paths if not os.path.lexists(os.path.expanduser(path))]
    return outcome, missing + [str(error) for error in outcome.per_file_errors]


def index(options: argparse.Namespace) -> Answer:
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
    totals = f"{plural(len(outcome.skills), 'skill')}, {len(outcome.shadowed_skills)} shadowed"
    return [*lines, f"{shown}{totals}, {len(outcome.per_file_errors)} not loaded"]


def show(options: argparse.Namespace) -> Answer:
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
