"""Indexing 10,000 skills of 3 KB, against the least that any indexer must do."""

from __future__ import annotations

import asyncio
import logging
import os
from functools import partial
from pathlib import Path

from blake3 import blake3

from benchmarks.measuring import Ratio, cost_of_call, cpu_ratio, in_turns, require
from pytest_codegenie.skills.index import ProbeContext, RepoSnapshot, SkillsIndexProbe

COUNT = 10_000
# Like public skills: a name, a long description and, in most, a further block in flow style.
_FRONTMATTER = (
    "---\nname: skill-{0}\ndescription: Review the changes in area {0}, and report what a maintainer "
    "should know. Use it before a release, or when asked for a second opinion.\n{1}---\n"
)
_METADATA = 'license: MIT\nmetadata: {"tags": ["review", "release"], "version": "1.0"}\n'


def floor(folder: str) -> None:
    """Do the least that any indexer must: list the folders, read each skill and hash it."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                floor(entry.path)
            elif entry.name == "SKILL.md":
                with open(entry.path, "rb", buffering=0) as file:
                    blake3(file.read()).hexdigest()


def _write_skills(tier: Path) -> None:
    for number in range(COUNT):
        (tier / f"skill-{number}").mkdir(parents=True)
        head = _FRONTMATTER.format(number, _METADATA if number % 8 < 5 else "")
        (tier / f"skill-{number}/SKILL.md").write_text(head.ljust(3000, "x"))


def run(folder: Path, runs: int) -> list[Ratio]:
    """Index the skills with the probe, in this process."""
    tier = folder / "skills"
    _write_skills(tier)
    paths = {"skills.user_path": tier, "skills.org_path": folder / "none"}
    repo = RepoSnapshot(folder, None, {}, {})
    context = ProbeContext(folder, folder, folder, logging.getLogger(), paths)

    def index() -> None:
        output = asyncio.run(SkillsIndexProbe().run(repo, context))
        require(len(output.schema_slice["skills"]) == COUNT, f"every skill ({output.errors})")
        require(bool(output.raw_artifacts), f"the index file ({output.errors})")

    jobs = [partial(cost_of_call, partial(floor, str(tier))), partial(cost_of_call, index)]
    least_possible, ours = in_turns(jobs, runs)
    return [cpu_ratio(f"{COUNT:,} skills against the floor", least_possible, ours, 5)]
