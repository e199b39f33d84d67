"""One reading of the specs and the tests, from which links are proposed, written and rejected."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import did_you_mean, plural
from pytest_codegenie.commands.link.candidates import Candidates
from pytest_codegenie.commands.link.citations import Citations
from pytest_codegenie.commands.link.marking import Marking
from pytest_codegenie.commands.link.model import Citation, LinkResult, Suggestion, UnlinkedTest
from pytest_codegenie.commands.link.rejections import add_rejections, read_rejections
from pytest_codegenie.commands.link.suite import Suite, WrittenTest
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.evidence.code.store import read_map
from pytest_codegenie.observer.layout import is_under
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.lookup import Item, Lookup, Unresolved
from pytest_codegenie.specs.model import Requirement


class Linker:
    """The project's requirements and tests. `paths` replace its specs, and start at `base` as tests do."""

    def __init__(self, project: Project, paths: Sequence[str] = (), base: Path | None = None) -> None:
        self._root = project.root
        self._base = base or project.root
        folder = cache.default_folder(project.root)
        self._catalog = load_catalog(project, extensions.spec_readers(), paths, self._base, folder)
        if not self._catalog.items:
            raise UsageError(
                "No requirement was found.", "Name your specs with --spec, or run `codegenie init`."
            )
        #: Every requirement, case and clause, by its key.
        self.items = {item.key: item for item in [*self._catalog.clauses, *self._catalog.items]}
        self.suite = Suite(project, self._catalog)
        self.warnings = list(self.suite.warnings)
        errors = sum(finding.severity == "error" for finding in self._catalog.findings)
        if errors:
            count = plural(errors, "error")
            self.warnings.append(f"The specs have {count}, so IDs may be missing. Run `codegenie specs`.")

    def select(self, written: Sequence[str]) -> list[WrittenTest]:
        """Return the tests that folders, files and node IDs name, or all if none is given."""
        if not written:
            return self.suite.tests
        chosen = {test for each in written for test in self._tests_named(each)}
        return [test for test in self.suite.tests if test in chosen]

    def resolve(self, written: str, test: WrittenTest | None = None) -> list[Item]:
        """Return what an ID names, or a list of IDs. With a test, they are read as its marker's would be."""
        default = None
        if test is not None:
            default = self._citations.default_spec(test)
        items = []
        for answer in self._lookup.resolve(written, None, default):
            if isinstance(answer, Unresolved):
                raise UsageError(answer.message)
            items.append(answer)
        return items

    def requirement_to_test(self, written: str) -> Requirement:
        """Return the one requirement that an ID names, for which tests can be suggested."""
        items = self.resolve(written)
        if (
            len(items) > 1
            or items[0] not in self._catalog.requirements
            or not isinstance(items[0], Requirement)
        ):
            raise UsageError(f"{written} is not one requirement.", "`codegenie specs` lists them.")
        if items[0].status == "withdrawn":
            raise UsageError(f"{items[0].key} is withdrawn, and needs no test.")
        return items[0]

    def citations(self, test: WrittenTest) -> list[Citation]:
        """Return what an unlinked test cites."""
        return self._all_citations.get(test, [])

    def keys_to_write(self, test: WrittenTest, *, modules: bool = False) -> list[str]:
        """Return the keys that the test cites beyond doubt. Its module's count only if it has no others."""
        citations = self.citations(test)
        own = [citation for citation in citations if citation.place != "module"]
        if own or not modules:
            citations = own
        return [citation.keys[0] for citation in citations if not citation.doubt]

    def describe(self, test: WrittenTest, suggested: list[Suggestion] | None = None) -> UnlinkedTest:
        """Return an unlinked test with what it cites, and with these suggestions or else its best."""
        citations = self.citations(test)
        if suggested is None:
            perhaps = {key: None for each in citations if len(each.keys) > 1 for key in each.keys}
            suggested = self._candidates.for_test(test, self._rejected.get(test.nodeid, ()), perhaps)
        cited = [citation.keys[0] for citation in citations if len(citation.keys) == 1]
        return UnlinkedTest(test.nodeid, test.source, cited, citations, suggested)

    def likeliest_tests(self, requirement: Requirement, tests: list[WrittenTest]) -> list[UnlinkedTest]:
        """Return the tests that may verify a requirement: those that cite it, and then the most alike."""
        key = requirement.key
        scored = []
        for test in tests:
            if key in self._rejected.get(test.nodeid, ()):
                continue
            suggestion = self._candidates.for_pair(test, key)
            if key in self.keys_to_write(test):
                suggestion = Suggestion(key, 1.0, ["its ID is cited"])
            if suggestion:
                scored.append(self.describe(test, [suggestion]))
        return sorted(scored, key=lambda each: -each.suggested[0].score)

    def mark(self, wanted: dict[WrittenTest, list[Item]], result: LinkResult, *, write: bool) -> list[str]:
        """Add the missing markers, and note them in the result. Return why any could not be added."""
        return self._marking.add(wanted, result, write=write)

    def reject(self, pairs: list[tuple[WrittenTest, Item]]) -> None:
        """Record that each test does not verify its requirement or case."""
        add_rejections(self._root, [(test.nodeid, item) for test, item in pairs])
        for test, item in pairs:
            self._rejected[test.nodeid].add(item.key)

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._catalog)

    @cached_property
    def _citations(self) -> Citations:
        return Citations(self._catalog, self.suite.project.config)

    @cached_property
    def _marking(self) -> Marking:
        return Marking(self.suite, self._catalog)

    @cached_property
    def _rejected(self) -> dict[str, set[str]]:
        """The rejected keys of each test, by its node ID."""
        keys = {(item.id, item.source.path): key for key, item in self.items.items()}
        rejected = defaultdict(set)
        for each in read_rejections(self._root):
            if (each.id, each.spec) in keys:
                rejected[each.test].add(keys[each.id, each.spec])
        return rejected

    @cached_property
    def _all_citations(self) -> dict[WrittenTest, list[Citation]]:
        found = {}
        for test in self.suite.tests:
            if not test.is_linked:
                rejected = self._rejected.get(test.nodeid, set())
                found[test] = [
                    each for each in self._citations.of(test) if not rejected.issuperset(each.keys)
                ]
        return found

    @cached_property
    def _candidates(self) -> Candidates:
        code_map = None
        try:
            code_map = read_map(self._root)
        except CodegenieError as error:
            self.warnings.append(f"The map of code was not used. {error}")
        cited = {test: self.keys_to_write(test) for test, found in self._all_citations.items() if found}
        return Candidates(self.suite, self._catalog, cited, code_map)

    def _tests_named(self, written: str) -> list[WrittenTest]:
        path, separator, names = written.partition("::")
        if "[" in names:
            function = written.partition("[")[0]
            raise UsageError(f"{written} is one parameter of a test.", f"Name the whole test: {function}")
        name = relative(absolute(self._base / path), self._root)
        nodeid = name + separator + names
        if separator:
            found = [test for test in self.suite.tests if f"{test.nodeid}::".startswith(f"{nodeid}::")]
        else:
            found = [test for test in self.suite.tests if is_under(test.collector.name, [name])]
        if not found:
            hint = did_you_mean(
                nodeid, [test.nodeid for test in self.suite.tests if test.collector.name == name]
            )
            raise UsageError(f"{written} names no test.", hint or "Give a folder, a file or a node ID.")
        return found
