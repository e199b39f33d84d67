"""`codegenie skills search`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING, Any

from pytest_codegenie.cli.arguments import Commands, add_command
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.skills.search import SkillSearchResult
    from pytest_codegenie.reports.terminal import Terminal
    from pytest_codegenie.skills.providers.lookup import OfferedSkill


def register(commands: Commands) -> None:
    """Declare `search` and its arguments."""
    parser = add_command(commands, "search", "search the providers' skills", run)
    parser.add_argument("query", nargs="+", metavar="QUERY", help='words that must all match; "" lists all')
    parser.add_argument("--provider", metavar="NAME", help="only this provider")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="most results; default: 20")


def run(options: argparse.Namespace) -> Answer:
    """Answer with the skills that match, best first."""
    from pytest_codegenie.commands.skills.search import search_skills

    query = " ".join(options.query)
    result = search_skills(query, provider=options.provider, limit=options.limit, progress=show_progress)
    data = {"results": [_match_data(match) for match in result.matches], "total": result.total}
    return Answer(data, partial(_matches_text, result), result.warnings)


def _match_data(match: OfferedSkill) -> dict[str, Any]:
    skill = match.skill
    return {
        "provider": match.provider,
        "name": skill.name,
        "publisher": skill.publisher,
        "version": skill.version,
        "ref": match.ref,
        "metadata": {"tags": skill.tags, "summary": skill.summary, "description": skill.description},
    }


def _matches_text(result: SkillSearchResult, terminal: Terminal) -> list[str]:
    if not result.matches:
        return ["No skill matches."]
    rows = []
    for match in result.matches:
        skill = match.skill
        rows.append([match.ref, skill.version or "", ", ".join(skill.tags), terminal.brief(skill.summary)])
    lines = table(["Skill", "Version", "Tags", "Summary"], rows, terminal.width)
    if len(result.matches) < result.total:
        lines.append(f"{len(result.matches)} of {result.total}; --limit shows more")
    return lines
