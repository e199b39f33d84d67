"""The tests on the unchanged code: which pass, and what each of them reaches."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.mutation.fingerprints import FileState, read_file, state_of
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.markers.static.values import first_line
from pytest_codegenie.observer.layout import is_under
from pytest_codegenie.workspace.observing import Observation, Observer

_SET_ASIDE = {"source-interdict": "it inspects source code", "memory-limit": "it limits memory"}


@dataclass
class Reach:
    observation: Observation
    #: Lines of production code, widened to whole statements: those that its body ran, and those with its
    #: fixtures' too.
    body: dict[str, set[int]]
    lines: dict[str, set[int]]
    signs: set[str]
    #: Every file that it touched, with the functions that it ran.
    ran: dict[str, list[str]]
    set_aside: str = ""
    #: Its body may check something, though perhaps nothing that a mutant touches.
    may_check: bool = True
    has_mutants: bool = False
    #: A function that its body ran, and that gave no mutant.
    unmutated: str = ""

    def narrow(self, source: Sequence[str]) -> None:
        kept = {name: lines for name, lines in self.lines.items() if is_under(name, source)}
        self.signs |= {"narrowed"} if len(kept) < len(self.lines) else set()
        self.lines = kept

    @property
    def is_usable(self) -> bool:
        return self.observation.outcome == "passed" and not self.set_aside


@dataclass
class Baseline:
    tests: dict[str, Reach] = field(default_factory=dict)
    #: From a module's name to its file.
    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, FileState] = field(default_factory=dict)


def run_baseline(
    observer: Observer, tests: Sequence[str], limit: float, on_progress: Callable[[int], None]
) -> Baseline:
    root = observer.root
    # What the tests write is no input of theirs.
    existing = {path for path in observer.top.rglob("*") if path.is_file()}
    observed = observer.observe(tests, limit=limit, footprints=True, on_progress=on_progress)
    baseline = Baseline(
        modules={m: f for log in observed.logs for m, f in log.others.get("modules", {}).items()}
    )

    def state(name: str) -> FileState:
        if name not in baseline.files:
            baseline.files[name] = state_of(name, read_file(root / name), baseline.modules)
        return baseline.files[name]

    def inputs(names: Iterable[str]) -> list[str]:
        return [name for name in names if not name.endswith(".py") and (root / name).resolve() in existing]

    for name in baseline.modules.values():
        state(name)
    read_on_import: list[str] = []
    for footprint in (log.others["imports"] for log in observed.logs if "imports" in log.others):
        read_on_import += inputs(footprint["data_files"])
        for name, lines in footprint["lines"].items():
            state(name).run_on_import = sorted({*state(name).run_on_import, *state(name).functions_at(lines)})
    statements = cache(lambda name: _statements(root / name))

    def widened(lines: dict[str, set[int]]) -> dict[str, set[int]]:
        return {
            name: {number for line in numbers for number in statements(name).get(line, (line,))}
            for name, numbers in lines.items()
            if name.endswith(".py") and observer.layout.is_production(name)
        }

    for test, observation in observed.tests.items():
        both = (observation.body, observation.around)
        body, lines = _lines(both[:1]), _lines(both)
        signs = {sign for footprint in both for sign in footprint.get("signs", ())}
        file = test.partition("::")[0]
        conftests = (str(folder / "conftest.py") for folder in PurePosixPath(file).parents)
        data = inputs(name for footprint in both for name in footprint.get("data_files", ()))
        ran = {
            name: state(name).functions_at(lines.get(name, ()))
            for name in (file, *lines, *conftests, *data, *read_on_import)
        }
        set_aside = next((why for sign, why in _SET_ASIDE.items() if sign in signs), "")
        baseline.tests[test] = Reach(observation, widened(body), widened(lines), signs, ran, set_aside)
    return baseline


def _lines(footprints: Iterable[dict[str, dict[str, list[int]]]]) -> dict[str, set[int]]:
    merged: dict[str, set[int]] = defaultdict(set)
    for footprint in footprints:
        for name, lines in footprint.get("lines", {}).items():
            merged[name].update(lines)
    return merged


def _statements(file: Path) -> dict[int, range]:
    """From each line to the lines of its statement or header: Python reports only some of them as run."""
    try:
        tree = parse_file(file)
    except UnreadableError:
        return {}
    spans: dict[int, range] = {}
    for node in (node for node in ast.walk(tree) if isinstance(node, ast.stmt)):
        is_definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        first = first_line(node) if is_definition else node.lineno  # type: ignore[arg-type]
        inner = (
            node.cases[0].pattern
            if isinstance(node, ast.Match)
            else next(iter(getattr(node, "body", ())), None)
        )
        span = range(first, max(inner.lineno, first + 1) if inner else (node.end_lineno or first) + 1)
        spans |= dict.fromkeys(span, span)
    return spans
