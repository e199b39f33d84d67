"""`codegenie link` on 10,000 unlinked tests and 2,000 requirements, against parsing those tests."""

from __future__ import annotations

import itertools
import json
import random
import subprocess
import sys
from pathlib import Path

from benchmarks.environments import codegenie
from benchmarks.measuring import Ratio, cost_of, cpu_ratio, in_turns, require
from benchmarks.projects import REQUIREMENTS_PER_AREA, TESTS_PER_REQUIREMENT

_AREAS = 100
_TESTS = _AREAS * REQUIREMENTS_PER_AREA * TESTS_PER_REQUIREMENT
_WORDS = 4000
_PARSE = "import ast, pathlib\nfor file in pathlib.Path('tests').glob('*.py'): ast.parse(file.read_bytes())"
_REQUIREMENT = (
    "- **{id}** When a {0} has a {1} {2}, the {3} shall {4} its {5} and {6} the {7} of each {8} {9}.\n"
)
# As long as the mean test of the four suites in the measurements: about 450 characters and 60 syntax nodes.
_USUAL_TEST = '''

def test_{0}_{4}s_{5}_{number}(tmp_path):
    """A {0} with a {10} {2} is {11}, and so is its {12}."""
    {3} = shop.make_{3}(tmp_path / "{13}.toml", {14}=True)
    {3}.add({0}="{15}", {16}=[1, 2])

    # The {18} comes first, since the {17} has no {12}.
    result = {3}.{4}_{5}(limit=2)

    assert result.{19} == ["{15}", "{17}"]
    assert not result.errors, "The {18} is not the {15}."
'''
_SHORT_TEST = '\n\ndef test_{0}_{4}s_{5}_{number}():\n    assert shop.{4}_{3}("{15}") == 2\n'


def run(folder: Path, runs: int) -> list[Ratio]:
    """Time the whole command, on tests of the usual length and on tests of one line."""
    return [
        _measure("tests of the usual length", _USUAL_TEST, folder / "usual", runs),
        _measure("tests of one line", _SHORT_TEST, folder / "short", runs),
    ]


def _measure(name: str, template: str, folder: Path, runs: int) -> Ratio:
    answers = _write_project(folder, template)
    command = codegenie("link", "--json")
    jobs = [lambda: cost_of([sys.executable, "-c", _PARSE], folder), lambda: cost_of(command, folder)]
    parsing, ours = in_turns(jobs, runs)
    tests = json.loads(subprocess.check_output(command, cwd=folder))["data"]["tests"]
    require(len(tests) == _TESTS, "every test")
    right = 0
    for test in tests:
        number = int(test["nodeid"].rpartition("_")[2])
        right += answers[number] in [suggestion["key"] for suggestion in test["suggested"]]
    require(right > _TESTS * 0.8, "right suggestions")
    return cpu_ratio(f"link, {name}", parsing, ours, 3)


def _write_project(folder: Path, template: str) -> list[str]:
    """Write specs, and tests that share some words with one requirement each. Return those requirements."""
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(_WORDS)]
    # As in any language, a few words are common and most are rare.
    frequencies = list(itertools.accumulate(1 / rank for rank in range(10, _WORDS + 10)))
    for name in ("specs", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\ntestpaths = tests\n")
    answers: list[str] = []
    for area in range(_AREAS):
        spec = f"# Area {area}\n\n"
        source = "import pytest\n\nimport shop\n"
        for position in range(REQUIREMENTS_PER_AREA):
            identifier = f"FS-{area * REQUIREMENTS_PER_AREA + position + 1:03}"
            shared = chance.choices(words, cum_weights=frequencies, k=10)
            spec += _REQUIREMENT.format(*shared, id=identifier)
            for _ in range(TESTS_PER_REQUIREMENT):
                own = chance.choices(words, cum_weights=frequencies, k=10)
                source += template.format(*shared, *own, number=len(answers))
                answers.append(identifier)
        (folder / f"specs/area{area}.md").write_text(spec)
        (folder / f"tests/test_area{area}.py").write_text(source)
    return answers
