"""Run the tests on the unchanged code, to learn which of them pass and what each one reaches."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.code.function_lines import read_function_lines
from pytest_codegenie.evidence.mutation.fingerprints import FileState, read_file, state_of
from pytest_codegenie.evidence.mutation.production_use import ProductionUse
from pytest_codegenie.evidence.mutation.run_lines import RunLines
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.markers.static.values import first_line
from pytest_codegenie.observer.layout import is_under
from pytest_codegenie.observer.signs import Sign
from pytest_codegenie.workspace.observing import Observation, Observer

#: Line numbers, by file.
Lines = dict[str, set[int]]

# With these, a test may run production code that is not seen, as in another process.
_OUT_OF_SIGHT = {Sign.CHILD_PROCESS, Sign.NETWORK, Sign.UNWATCHED}


@dataclass
class BaselineTest:
    """One test as it ran on the unchanged code."""

    observation: Observation
    #: The lines of production code that its body ran, widened to whole statements.
    body_lines: Lines
    #: The same, with those that its fixtures ran.
    lines: Lines
    signs: set[Sign]
    #: Every file that it touched, with the functions that it ran.
    ran: dict[str, list[str]]
    #: Why it cannot be run against mutants. Empty if it can.
    set_aside: str = ""
    #: It runs or reads production code, or may do so where that cannot be seen.
    touches_production: bool = True
    #: On some mutant, a check saw that a result was gone before the later checks could see it.
    stopped_early: bool = False
    #: It runs code that `--source` left out.
    is_narrowed: bool = False
    has_mutants: bool = False
    #: A function that its body ran, and that gave no mutant.
    unmutated_function: str = ""

    @property
    def is_usable(self) -> bool:
        """Whether what it does on a mutant says anything about that mutant."""
        return self.observation.outcome == "passed" and not self.set_aside

    @property
    def sites(self) -> list[list[Any]] | None:
        """The sites through which it can kill a mutant. None if its checks could not be watched."""
        if self.observation.checked is None:
            return None
        if not self.observation.checked:
            return []
        return self.observation.sites

    @property
    def asks_little(self) -> bool:
        """Whether its checks ask only that results be there, be true or be of some type."""
        reaches = self.observation.reaches
        return bool(reaches) and {"little", "presence"}.issuperset(reaches)

    @property
    def why_hollow(self) -> str:
        """Why it is no evidence, whatever the mutants. Empty if it may be some."""
        seen = self.observation
        if seen.outcome != "passed":
            return ""
        if seen.checked is False:
            return seen.why_unchecked
        if not self.touches_production:
            return "it touches no production code"
        if seen.reaches == ["little"]:
            return "it checks only that there is a result"
        if seen.reaches == ["any-exception"] and not (self.body_lines or self.signs & _OUT_OF_SIGHT):
            return "it takes any exception, and runs no production code"
        return ""

    def narrow(self, source: Sequence[str]) -> None:
        """Forget the lines outside these paths, so that they are not mutated."""
        kept = {name: lines for name, lines in self.lines.items() if is_under(name, source)}
        if len(kept) < len(self.lines):
            self.is_narrowed = True
        self.lines = kept


@dataclass
class Baseline:
    """The run on the unchanged code."""

    tests: dict[str, BaselineTest] = field(default_factory=dict)
    #: From a module's name to its file.
    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, FileState] = field(default_factory=dict)


def run_baseline(
    observer: Observer, tests: Sequence[str], limit: float, on_progress: Callable[[int], None]
) -> Baseline:
    """Run these tests with their footprints recorded, and fingerprint all that they touched."""
    builder = _BaselineBuilder(observer)
    observed = observer.observe(tests, limit=limit, footprints=True, checks=True, on_progress=on_progress)
    for log in observed.logs:
        builder.baseline.modules.update(log.modules)
    for name in builder.baseline.modules.values():
        builder.file_state(name)
    for log in observed.logs:
        if log.imports:
            builder.add_imports(log.imports)
    for observation in observed.tests.values():
        builder.add_test(observation)
    return builder.baseline


class _BaselineBuilder:
    """Turns footprints into a baseline. Create it before the tests run."""

    def __init__(self, observer: Observer) -> None:
        self.baseline = Baseline()
        self._root = observer.root
        self._layout = observer.layout
        # A file that the tests write is not one of their inputs.
        self._existing = {path for path in observer.top.rglob("*") if path.is_file()}
        self._read_on_import: list[str] = []
        self._statements: dict[str, dict[int, range]] = {}
        self._run_lines = cache(lambda name: RunLines(self._root / name))

    @cached_property
    def _production_use(self) -> ProductionUse:
        packages = {module.partition(".")[0] for module in self.baseline.modules}
        # Native modules and namespace packages are not among those.
        for folder in (self._root, self._root / "src"):
            for path in folder.glob("*"):
                if path.is_dir() or path.suffix in (".so", ".pyd"):
                    packages.add(path.name.partition(".")[0])
        return ProductionUse(self._root, packages)

    def file_state(self, name: str) -> FileState:
        """Return a file's state, which becomes part of the baseline."""
        files = self.baseline.files
        if name not in files:
            files[name] = state_of(name, read_file(self._root / name), self.baseline.modules)
        return files[name]

    def add_imports(self, footprint: Mapping[str, Any]) -> None:
        """Add what importing the project touched, on which every test rests."""
        self._read_on_import += self._data_files([footprint])
        ran = self._lines_in([footprint])
        for name, own_lines in footprint["own_lines"].items():
            ran[name] |= read_function_lines(self._root, name).while_imported.keys() & set(own_lines)
        for name, lines in ran.items():
            state = self.file_state(name)
            state.run_on_import = sorted({*state.run_on_import, *state.functions_at(lines)})

    def add_test(self, observation: Observation) -> None:
        """Add one test, with all that it touched."""
        footprints = [observation.body, observation.around]
        lines = self._lines_in(footprints)
        signs: set[Sign] = set()
        for footprint in footprints:
            signs.update(Sign(sign) for sign in footprint.get("signs", ()))
        for name, numbers in lines.items():
            if not self._layout.is_production(name) and self._run_lines(name).defines_a_class(numbers):
                signs.add(Sign.OWN_CLASS)
        file = observation.test.partition("::")[0]
        conftests = [str(folder / "conftest.py") for folder in PurePosixPath(file).parents]
        touched = [file, *lines, *conftests, *self._data_files(footprints), *self._read_on_import]
        self.baseline.tests[observation.test] = BaselineTest(
            observation,
            body_lines=self._production_statements(self._lines_in([observation.body])),
            lines=self._production_statements(lines),
            signs=signs,
            ran={name: self.file_state(name).functions_at(lines.get(name, ())) for name in touched},
            set_aside=_why_set_aside(signs),
            touches_production=self._touches_production(observation, lines, signs),
        )

    def _lines_in(self, footprints: Iterable[Mapping[str, Any]]) -> Lines:
        """Return the lines of all the footprints, with the first line of each function that was entered."""
        merged: Lines = defaultdict(set)
        for footprint in footprints:
            for name, lines in footprint.get("lines", {}).items():
                merged[name] |= self._run_lines(name).with_entries(lines)
        return merged

    def _touches_production(self, observation: Observation, lines: Lines, signs: set[Sign]) -> bool:
        if signs & _OUT_OF_SIGHT or any(map(self._layout.is_production, lines)):
            return True
        for footprint in (observation.body, observation.around):
            for name in footprint.get("data_files", ()):
                is_of_tests = name.endswith(".py") and not self._layout.is_production(name)
                if not is_of_tests and (self._root / name).resolve() in self._existing:
                    return True
        # A hook may have given it anything as a parameter.
        return "[" in observation.test or self._production_use.is_named_in(lines)

    def _data_files(self, footprints: Iterable[Mapping[str, Any]]) -> list[str]:
        """Return the files that were read, other than code and the tests' own output."""
        names = []
        for footprint in footprints:
            for name in footprint.get("data_files", ()):
                if not name.endswith(".py") and (self._root / name).resolve() in self._existing:
                    names.append(name)
        return names

    def _production_statements(self, lines: Lines) -> Lines:
        """Widen lines of production code to whole statements, since Python reports only some as run."""
        widened: Lines = {}
        for name, numbers in lines.items():
            if not name.endswith(".py") or not self._layout.is_production(name):
                continue
            if name not in self._statements:
                self._statements[name] = _statements_by_line(self._root / name)
            widened[name] = set()
            for number in numbers:
                widened[name].update(self._statements[name].get(number, [number]))
        return widened


def _why_set_aside(signs: set[Sign]) -> str:
    """Return why a test with these signs cannot pass on rewritten code. It is empty if it can."""
    if Sign.SOURCE_INTERDICT in signs:
        return "it inspects source code"
    if Sign.MEMORY_LIMIT in signs:
        return "it limits memory"
    return ""


def _statements_by_line(file: Path) -> dict[int, range]:
    """Return, for each line of a file, all the lines of the statement or header that it is part of."""
    try:
        tree = parse_file(file)
    except UnreadableError:
        return {}
    statements: dict[int, range] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            lines = _own_lines(node)
            statements.update(dict.fromkeys(lines, lines))
    return statements


def _own_lines(node: ast.stmt) -> range:
    """Return the lines of a simple statement, or of a compound statement's decorators and header."""
    first = node.lineno
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        first = first_line(node)
    body = getattr(node, "body", None)
    if isinstance(node, ast.Match):
        end = node.cases[0].pattern.lineno
    elif body:
        end = body[0].lineno
    else:
        end = (node.end_lineno or first) + 1
    return range(first, max(end, first + 1))
