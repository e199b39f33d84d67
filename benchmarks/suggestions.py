"""How often `codegenie link` suggests a right requirement, on suites whose markers give the answer.

Each folder is a project with markers and settings. A copy of it loses the markers, the IDs in its Python
files, and the names of tests and test files in its specs.
A suggestion is right if the test's markers had linked it, or one of its planned cases or clauses.
A stored map of code is used. No test is imported.
"""

from __future__ import annotations

import argparse
import itertools
import random
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.commands.link.candidates import Candidates
from pytest_codegenie.commands.link.suite import Suite
from pytest_codegenie.config import project_at
from pytest_codegenie.evidence.code.store import read_map
from pytest_codegenie.specs.ids import family
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.code_map import CodeMap
from pytest_codegenie.trace.linking import requirements_behind

_NAME_OF_A_TEST = re.compile(r"[\w/]*test_[\w.:]*|Test[A-Z]\w*")
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "bcdfghjklm")


def without_answers(folder: Path, scratch: Path) -> tuple[Suite, Catalog, list[set[str]]]:
    """Return the suite with its links taken out, its catalog, and the right keys for each of its tests."""
    project = project_at(folder)
    catalog = load_catalog(project, extensions.spec_readers(), (), None, None)
    for item in catalog.items:
        item.named_tests.clear()
    for requirement in catalog.requirements:
        requirement.text = _NAME_OF_A_TEST.sub("", requirement.text)
        for name, value in requirement.attributes.items():
            requirement.attributes[name] = _NAME_OF_A_TEST.sub("", value)
    marked = Suite(project, catalog)
    answers = []
    for test in marked.tests:
        answers.append({*test.links, *requirements_behind(set(test.links), catalog)})

    shutil.copytree(project.root, scratch, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv"))
    marker = re.compile(rf"mark\.(?:{'|'.join(project.config.marker_names)})\((?:[^()]|\([^()]*\))*\)")
    families = {family(item.id).strip("-_.") for item in catalog.items} - {""}
    starts = "|".join("[-_.]?".join(re.findall(r"[^\W_]+", each)) for each in families)
    identifier = re.compile(rf"(?:(?<![A-Za-z])|(?<=Test))(?i:{starts})[-_.]?\d+(?:[-./]\d+)*")
    counter = itertools.count()

    def nonsense(_: re.Match[str]) -> str:
        # Another word each time, so that no two tests get one name, and none are alike by it.
        return "Zq" + str(next(counter)).translate(_DIGITS_AS_LETTERS)

    for name in {file.name for test in marked.tests for file in (test.file, test.collector)}:
        text = (scratch / name).read_text(encoding="utf-8")
        text = marker.sub("mark.it", text)
        (scratch / name).write_text(identifier.sub(nonsense, text), encoding="utf-8")
    suite = Suite(project_at(scratch), catalog)
    if len(suite.tests) != len(marked.tests) or any(test.links for test in suite.tests):
        raise SystemExit(f"Cannot take the links out of {folder}.")
    return suite, catalog, answers


def hit_rates(
    suite: Suite, catalog: Catalog, answers: list[set[str]], known: float, code_map: CodeMap | None
) -> tuple[int, float, float]:
    """Return how many tests were asked about, and the share with a right answer first and in the first three.

    `known` is the share of the marked tests that get their links back, and are not asked about.
    """
    chance = random.Random(0)
    asked = {}
    for test, right in zip(suite.tests, answers, strict=True):
        test.links = []
        if right and chance.random() < known:
            test.links = sorted(right)
        elif right:
            asked[test] = right
    candidates = Candidates(suite, catalog, {}, code_map)
    first = among_three = 0
    for test, right in asked.items():
        keys = [suggestion.key for suggestion in candidates.for_test(test)]
        first += not right.isdisjoint(keys[:1])
        among_three += not right.isdisjoint(keys)
    return len(asked), first / len(asked), among_three / len(asked)


def main() -> None:
    """Print the rates of each project, and their mean."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--known", type=float, default=0, help="the share of links to leave in; default: 0")
    options = parser.parse_args()
    rates = []
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch, garbage_collection_paused():
            suite, catalog, answers = without_answers(folder, Path(scratch, "copy"))
            asked, first, among_three = hit_rates(suite, catalog, answers, options.known, read_map(folder))
        rates.append(among_three)
        sizes = f"{asked} of {len(suite.tests)} tests, {len(catalog.requirements)} requirements"
        print(f"{folder.name}: {sizes}: first {first:.1%}, among three {among_three:.1%}", flush=True)
    print(f"Mean among three: {statistics.mean(rates):.1%}")


if __name__ == "__main__":
    main()
