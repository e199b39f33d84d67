"""`codegenie hook stop` with nothing new to judge, on 2,000 requirements and 10,000 tests, against 1 s."""

from __future__ import annotations

import json
import shlex
import subprocess
from pathlib import Path

from benchmarks.environments import codegenie
from benchmarks.measuring import Ratio, cost_of, in_turns, require
from benchmarks.projects import write_project

_AREAS = 100
_EVENT = json.dumps({"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": False})


def run(folder: Path, runs: int) -> list[Ratio]:
    """Stop with no change, and again after a change that has been judged. The project has settings."""
    write_project(folder, _AREAS)
    (folder / "codegenie.toml").write_text('require = "checked"\n')
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Start"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)
    ratios = [_measure("with no change", folder, runs)]

    tests = folder / "tests/test_area0_0.py"
    tests.write_text(f"import os\n{tests.read_text()}")
    answer = subprocess.check_output(codegenie("hook", "stop", "--json"), cwd=folder, input=_EVENT, text=True)
    require(bool(json.loads(answer)["data"]["judged"]), "judging the change")
    ratios.append(_measure("with no change since it last judged", folder, runs))
    return ratios


def _measure(state: str, folder: Path, runs: int) -> Ratio:
    command = ["sh", "-c", f"echo {shlex.quote(_EVENT)} | {shlex.join(codegenie('hook', 'stop'))}"]
    (costs,) = in_turns([lambda: cost_of(command, folder)], runs)
    return Ratio(f"hook stop, {state}, wall time", "s", [1.0], [cost.wall_seconds for cost in costs], 1)
