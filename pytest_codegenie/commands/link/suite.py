"""The project's tests with their source text, and what each links already."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.commands.source_tests import SourceTests
from pytest_codegenie.config import Project
from pytest_codegenie.config.packages import packages_in
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.static.collection import ScannedTest
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import content_of
from pytest_codegenie.markers.static.values import Definition
from pytest_codegenie.observer.checks.syntax import last_name
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace import linking
from pytest_codegenie.trace.results import SuiteTest

#: What a marker can stand on.
Markable = Definition | ast.ClassDef


@dataclass(eq=False)
class PythonFile:
    """A file that defines or collects tests, as it was read."""

    path: Path
    #: The path from the project.
    name: str
    content: bytes
    statements: list[ast.stmt]
    #: Decoded, with `\n` for every line end.
    text: str
    lines: list[str]

    @property
    def docstring(self) -> str:
        """The module's docstring, or an empty string."""
        return ast.get_docstring(ast.Module(self.statements[:1], []), clean=False) or ""

    def start_of_comments_above(self, line: int) -> int:
        """Return the first of the comment and blank lines that lead up to a statement's line."""
        statement = self.lines[line - 1]
        indent = len(statement) - len(statement.lstrip())
        while line > 1:
            above = self.lines[line - 2]
            words = above.lstrip()
            # A comment that is indented further ends the block before. One with quotes may end a string.
            is_own_comment = words.startswith("#") and len(above) - len(words) <= indent
            if words and (not is_own_comment or words.rstrip(" )").endswith(('"""', "'''"))):
                break
            line -= 1
        return line


@dataclass(eq=False, slots=True)
class WrittenTest:
    """A test function, once for each class or file that collects it."""

    nodeid: str
    scanned: ScannedTest
    definition: Definition
    #: The file with its `def`, and the one that collects it. They differ if it is inherited or imported.
    file: PythonFile
    collector: PythonFile
    #: Its classes, the outermost first, each with its file.
    classes: list[tuple[ast.ClassDef, PythonFile]]
    #: The keys of the requirements and cases that it links.
    links: list[str] = field(default_factory=list)
    #: It links something, or has a marker or scenario whose links only a run can tell.
    is_linked: bool = False

    @property
    def source(self) -> Source:
        """Where pytest places it."""
        return Source(self.file.name, self.scanned.line)

    @property
    def lines(self) -> list[str]:
        """Its source, from its first decorator to its last statement."""
        return self.file.lines[self.scanned.line - 1 : self.definition.end_lineno]


class Suite:
    """Every test that a whole run would collect, as far as the source shows."""

    def __init__(self, project: Project, catalog: Catalog) -> None:
        self.project = project
        self.tests: list[WrittenTest] = []
        self.warnings: list[str] = []
        self._files: dict[Path, PythonFile] = {}
        self._read_tests()
        self._add_links(catalog)

    @cached_property
    def tests_under(self) -> dict[Markable, list[WrittenTest]]:
        """The tests that a marker would link, on each function and on each class that is no other's base."""
        bases = {last_name(base) for file in self._files.values() for base in _bases_in(file.statements)}
        found: dict[Markable, list[WrittenTest]] = defaultdict(list)
        for test in self.tests:
            found[test.definition].append(test)
            for node, _ in test.classes:
                if node.name not in bases:
                    found[node].append(test)
        return dict(found)

    def marker_name(self) -> str:
        """Return the marker that the suite uses most, else the first of the `markers` setting, else `req`."""
        uses = Counter(dict.fromkeys([*self.project.config.markers, "req"], 0))
        for test in self.tests:
            uses.update(uses.keys() & (test.scanned.marker_names or ()))
        return uses.most_common(1)[0][0]

    def is_new_marker(self, name: str) -> bool:
        """Return whether a run without tracing may not know the marker: it is not ours, and is unused."""
        return name != "req" and not any(name in (test.scanned.marker_names or ()) for test in self.tests)

    def _read_tests(self) -> None:
        root = self.project.root
        unreadable = []
        for name, evaluator, tests in SourceTests(self.project, packages_in(root)).files():
            module = evaluator.module(root / name)
            if module.problem:
                unreadable.append(f"{name}, since {module.problem}")
                continue
            collector = self._file(module.path, evaluator)
            for nodeid, test in sorted(tests.items(), key=lambda item: item[1].line):
                # A function that a later one replaced has a remark for its name, and never runs.
                if test.definition is None or not all(map(str.isidentifier, test.names)):
                    continue
                # Only its lines are needed from here on, and the bodies are most of a suite's memory.
                del test.definition.body[1:]
                classes = [(each.node, self._file(each.scope.path, evaluator)) for each in test.classes]
                file = self._file(test.path, evaluator)
                self.tests.append(WrittenTest(nodeid, test, test.definition, file, collector, classes))
        if unreadable:
            self.warnings.append(f"Left out {plural(len(unreadable), 'file')}: {first_few(unreadable)}.")

    def _file(self, path: Path, evaluator: Evaluator) -> PythonFile:
        if path not in self._files:
            content = content_of(path)
            text = decode_source(content)
            name = relative(path, self.project.root)
            statements = evaluator.module(path).statements
            self._files[path] = PythonFile(path, name, content, statements, text, text.split("\n"))
        return self._files[path]

    def _add_links(self, catalog: Catalog) -> None:
        config = self.project.config
        claiming = []
        for test in self.tests:
            reading = test.scanned.reading
            each = SuiteTest(test.nodeid, test.source, reading.claims, collected=False)
            if config.docstrings:
                each.docstring = test.scanned.docstring
                each.default_spec = reading.default_spec
            claiming.append(each)
        by_test = linking.link(catalog, claiming, config).by_test
        for test in self.tests:
            links = by_test[test.nodeid]
            test.links = links.requirements + links.cases
            test.is_linked = bool(test.links) or _links_at_run_time(test, config.marker_names)


def _bases_in(statements: list[ast.stmt]) -> list[ast.expr]:
    """Return the bases of all classes among the statements, with `Base` for `Base[int]`."""
    bases = []
    for node in ast.walk(ast.Module(statements, [])):
        if isinstance(node, ast.ClassDef):
            for base in node.bases:
                if isinstance(base, ast.Subscript):
                    base = base.value
                bases.append(base)
    return bases


def _links_at_run_time(test: WrittenTest, marker_names: frozenset[str]) -> bool:
    """Return whether the test has a marker with computed IDs, or runs a Gherkin scenario."""
    if test.scanned.could_link and not marker_names.isdisjoint(test.scanned.marker_names or ()):
        return True
    return "scenario" in map(last_name, test.definition.decorator_list)
