"""Which tests the code and data that changed since a commit can affect."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.nodeids import file_of
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.checkout.files import changed_sources
from pytest_codegenie.evidence.code.edits import Edit, edits_between
from pytest_codegenie.evidence.code.ranking import RankedCode
from pytest_codegenie.evidence.code.reach import Reach
from pytest_codegenie.evidence.code.states import read_code, shared_inputs, states_of
from pytest_codegenie.evidence.code.store import read_map
from pytest_codegenie.evidence.code.updating import layout_of, with_inputs
from pytest_codegenie.evidence.mutation.fingerprints import with_unix_line_ends
from pytest_codegenie.storage.locations import ATTESTATIONS
from pytest_codegenie.trace.code_map import CodeMap, FileCode
from pytest_codegenie.trace.evidence_records import CodePlace

# Hidden files that are settings all the same.
_HIDDEN_SETTINGS = re.compile(r"(?:.*/)?\.(?:env\b.*|pytest\.\w+|python-version)")


class CodeImpact:
    """The edits between a commit and the working tree, followed through the stored map.

    `specs` are the files whose changes are judged elsewhere, and `reports` those that the run writes.
    """

    def __init__(
        self,
        project: Project,
        commit: str,
        test_files: Sequence[str],
        specs: Collection[str],
        reports: list[Path],
    ) -> None:
        root = project.root
        stored = read_map(root)
        self.map = stored or CodeMap()
        #: Why every test is affected, if it is so.
        self.everything = ""
        #: Why each affected test of the map is, by node ID.
        self.tests: dict[str, str] = {}
        layout = layout_of(project, {*test_files, *map(file_of, self.map.tests)})
        changed = git.changed_files(root, commit)
        contents = read_code(root)
        if stored is None:
            contents = {name: content for name, content in contents.items() if name in changed}
        contents = with_inputs(contents, self.map, root)
        self._today = states_of(contents, layout, self.map.files)
        known = [
            name for name in changed if name in contents or name in self.map.files or _is_gone(root, name)
        ]
        old = {name: with_unix_line_ends(text) for name, text in git.contents_at(root, commit, known).items()}
        at_base = {name: state for name, state in self._today.items() if name not in known}
        at_base |= states_of(old, layout, self.map.files)

        in_python = edits_between(_python(at_base), _python(self._today), ())
        self.edits = [*in_python, *_other_edits(project, commit, changed, known, specs, reports)]
        self._test_files = set(test_files)
        if not self.edits:
            return
        if stored is None:
            self._do_without_a_map(specs)
            return
        reach = Reach(stored, self._today, lambda name: contents.get(name, b""))
        self._follow(reach, at_base, shared_inputs(root))

    @property
    def weighty_edits(self) -> list[Edit]:
        """The edits that can affect a test which the map lacks, beside those of tests and documents."""
        return [edit for edit in self.edits if edit.kind != "input" and not self._is_in_a_test(edit)]

    def untraced(self) -> list[CodePlace]:
        """Return the changed production code that no requirement's tests run, if there is a map."""
        if not self.map.tests:
            return []
        today = CodeMap(self._today, self.map.tests, self.map.on_import, self.map.unwatched)
        on_import = frozenset().union(*self.map.on_import.values())
        changed = {
            f"{edit.path}::{edit.function}" for edit in self.edits if edit.kind == "function"
        } - on_import
        found = [each for each in RankedCode(today).untraced() if f"{each.path}::{each.function}" in changed]
        for edit in self.edits:
            state = self._today.get(edit.path)
            is_unused = state is not None and state.is_production and edit.path not in self.map.on_import
            if edit.kind == "module" and is_unused and all(each.path != edit.path for each in found):
                found.append(CodePlace(edit.path, "", 1))
        return sorted(found, key=lambda each: (each.path, each.line))

    def _is_in_a_test(self, edit: Edit) -> bool:
        return edit.is_test and edit.path in self._test_files

    def _do_without_a_map(self, specs: Collection[str]) -> None:
        edits = [edit for edit in self.edits if edit.path not in specs and not self._is_in_a_test(edit)]
        if edits:
            self.everything = f"{edits[0].what}, and there is no map. `pytest --req-code` makes one"

    def _follow(self, reach: Reach, at_base: dict[str, FileCode], shared: list[str]) -> None:
        reached = reach.of(self.edits)
        self.everything = reached.everything
        if self.everything:
            return
        # A test's entry holds if it is true of either side, since the sides differ only by the edits.
        since_base = reach.of(edits_between(self.map.files, at_base, shared))
        since_today = reach.of(edits_between(self.map.files, self._today, shared))
        weighty = self.weighty_edits
        for nodeid, test in self.map.tests.items():
            reason = ""
            if test.places is not None:
                reason = reached.why(nodeid, test.places)
            if weighty and not reason:
                if test.places is None:
                    reason = f"{weighty[0].what}, and the map lacks the test"
                elif test.outdated or (
                    since_base.why(nodeid, test.places) and since_today.why(nodeid, test.places)
                ):
                    reason = f"{weighty[0].what}, and the map of the test is out of date"
            if reason:
                self.tests[nodeid] = reason


def _python(states: dict[str, FileCode]) -> dict[str, FileCode]:
    return {name: state for name, state in states.items() if name.endswith(".py")}


def _is_gone(root: Path, name: str) -> bool:
    return name.endswith(".py") and not os.path.lexists(root / name)


def _other_edits(
    project: Project,
    commit: str,
    changed: list[str],
    known: list[str],
    specs: Collection[str],
    reports: list[Path],
) -> Iterator[Edit]:
    """Yield the edits of all but the project's Python files.

    A data file may be read once and kept, or by native code, so any test may rest on it.
    """
    root = project.root
    sources = set(changed_sources(project, commit, changed, reports)).difference(specs)
    untracked = set(git.untracked_files(root))
    shared = shared_inputs(root)
    outputs = {relative(path, root) for path in reports}
    for name in dict.fromkeys([*changed, *sorted(sources)]):
        if (name.endswith(".py") and name in known) or name in outputs or name.startswith("reports/req-"):
            continue
        is_package_data = any(
            os.path.exists(root / folder / "__init__.py") for folder in PurePosixPath(name).parents[:-1]
        )
        is_made_by_a_tool = (name in untracked and "/." in f"/{name}") or name.endswith(".pyc")
        is_data = name in sources or (is_package_data and name not in specs and not is_made_by_a_tool)
        # Nothing shows which tests ask whether a file is there.
        is_data |= not (os.path.lexists(root / name) or name.startswith(ATTESTATIONS))
        if is_data or name in shared or _HIDDEN_SETTINGS.fullmatch(name):
            yield Edit("everyone", name, f"{name} changed")
        elif not is_made_by_a_tool:
            yield Edit("input", name, f"{name} changed")
