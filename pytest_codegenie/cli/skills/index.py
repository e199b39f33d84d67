"""`codegenie skills index` and `show`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.skills.index import SkillIndexResult
    from pytest_codegenie.reports.terminal import Terminal
    from pytest_codegenie.skills import Skill

_PATHS_HELP = "folders in order of precedence; default: the user, repo and org tiers"
_AGENTS_HELP = "also search .claude/skills and .agents/skills, in the project and the home folder"


def register(commands: Commands) -> None:
    """Declare `index` and `show`, and their arguments."""
    index = add_command(commands, "index", "list the skills, without their bodies", run_index)
    index.add_argument("paths", nargs="*", metavar="PATH", help=_PATHS_HELP)
    index.add_argument("--agents", action="store_true", help=_AGENTS_HELP)
    index.add_argument("--task", metavar="T", help="only skills that apply to this task")
    index.add_argument("--language", metavar="L", action="append", help="only skills for it; repeatable")

    show = add_command(commands, "show", "print a skill's body", run_show)
    show.add_argument("id", metavar="ID")
    show.add_argument("paths", nargs="*", metavar="PATH", help=_PATHS_HELP)
    show.add_argument("--agents", action="store_true", help=_AGENTS_HELP)


def run_index(options: argparse.Namespace) -> Answer:
    """Answer with the index, in which each skill has its path and description too."""
    from pytest_codegenie.commands.skills.index import index_skills

    result = index_skills(
        Path.cwd(), paths=options.paths, agents=options.agents, task=options.task, languages=options.language
    )
    data = result.index.model_dump(mode="json")
    for record, skill in zip(data["skills"], result.skills, strict=True):
        record["path"] = str(skill.path)
        record["description"] = skill.description
    return Answer(data, partial(_index_text, result), result.warnings)


def run_show(options: argparse.Namespace) -> Answer:
    """Answer with a skill's body."""
    from pytest_codegenie.commands.skills.index import show_skill

    result = show_skill(Path.cwd(), options.id, paths=options.paths, agents=options.agents)
    if result.skill is None:
        return Answer(warnings=result.warnings, errors=result.errors)
    data = {
        "id": result.skill.id,
        "path": str(result.skill.path),
        "tier": result.skill.tier,
        "body": result.body.decode("utf-8", "replace"),
    }
    return Answer(data, content=result.body)


def _index_text(result: SkillIndexResult, terminal: Terminal) -> list[str]:
    """Return the table of skills, and a line of totals."""
    loaded = result.loaded
    totals = (
        f"{plural(len(loaded.skills), 'skill')}, {len(loaded.shadowed_skills)} shadowed, "
        f"{len(loaded.per_file_errors) + len(loaded.misnamed_files)} not loaded"
    )
    if len(result.skills) < len(loaded.skills):
        totals = f"{len(result.skills)} of {totals}"
    if not result.skills:
        return [totals]
    rows = [_skill_row(skill, terminal) for skill in result.skills]
    return [*table(["Skill", "Tier", "Tasks", "Languages", "Description"], rows, terminal.width), "", totals]


def _skill_row(skill: Skill, terminal: Terminal) -> list[str]:
    if terminal.verbose:
        description = f"{skill.description or ''}\n{skill.path}".strip()
    else:
        description = terminal.brief(skill.description)
    tasks = ", ".join(skill.applies_to_tasks)
    languages = ", ".join(skill.applies_to_languages)
    return [skill.id, skill.tier or "", tasks, languages, description]
