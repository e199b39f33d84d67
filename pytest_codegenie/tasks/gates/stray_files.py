"""Find the edited files that lie among the production code, although only the tests use them."""

from __future__ import annotations

import json
import shutil
from dataclasses import dataclass, replace

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.nodeids import file_of
from pytest_codegenie.evidence.red.checking import RedRunner
from pytest_codegenie.tasks.gates import open_watch
from pytest_codegenie.tasks.gates.module_facts import ModuleFacts
from pytest_codegenie.workspace.observing import Observation, ObservedRun


@dataclass
class StrayGroup:
    """Some such files, to be put back together, and the tests that they may have weakened."""

    names: list[str]
    tests: list[str]
    #: False where they may as well be production code, as is the top module of any library.
    is_sure: bool
    has_helper: bool = False

    def shows_a_regression(self, seen: Observation) -> bool:
        """Return whether a failure with these files put back is the new code's. Old data can crash it."""
        return self.is_sure and (self.has_helper or seen.kind == "assertion")


class StrayFiles:
    """Sorts the `edited` files that are taken for production code. Create it while nothing is reverted."""

    def __init__(self, runner: RedRunner, edited: list[str]) -> None:
        self._runner = runner
        self._data = [name for name in edited if not name.endswith(".py")]
        self._folder = runner.workspace.scratch.folder / "openings"
        self._modules = _read_modules(runner) if edited else []
        layout = runner.observer.layout
        taken = [module for module in self._modules if layout.is_production(module.name)]
        imported = _imports_of([module for module in taken if not module.looks_like_a_helper])
        self._helpers = {
            module.name
            for module in taken
            if module.looks_like_a_helper and imported.isdisjoint(module.import_names)
        }
        self._production = [module for module in taken if module.name not in self._helpers]
        production_names = {module.name for module in self._production}
        self._of_tests = [module for module in self._modules if module.name not in production_names]
        imported = _imports_of(self._production)
        self._edited_modules = [
            module
            for module in taken
            if module.name in edited and imported.isdisjoint(module.import_names) and self._users_of(module)
        ]

    def observe(self, tests: list[str], limit: float) -> ObservedRun:
        """Run tests, and note who opens the edited data files."""
        observer = self._runner.observer
        if not self._data:
            return observer.observe(tests, limit=limit)
        self._install_watch()
        observer = replace(observer, import_paths=[*observer.import_paths, str(self._folder)])
        return observer.observe(tests, "-p", open_watch.MODULE_NAME, limit=limit)

    def groups(self, tests: list[str]) -> list[StrayGroup]:
        """Return what else to put back, after `observe`. Each group has the helpers and their data too.

        A module that may be production code is tried apart, since putting it back can undo the very break.
        """
        helpers = [module.name for module in self._edited_modules if module.name in self._helpers]
        own_data, doubtful_data = self._sort_data()
        own = [*helpers, *own_data]
        groups = []
        if own:
            groups.append(StrayGroup(own, tests, is_sure=True, has_helper=bool(helpers)))
        for module in self._edited_modules:
            if module.name not in helpers:
                affected = self._tests_that_use(module, tests)
                groups.append(StrayGroup([module.name, *own], affected, is_sure=module.has_only_values))
        if doubtful_data:
            groups.append(StrayGroup([*doubtful_data, *own], tests, is_sure=False))
        # A failure is put down to the first group that shows it.
        return sorted(groups, key=lambda group: not group.is_sure)

    def _users_of(self, module: ModuleFacts) -> set[str]:
        """Return the tests' files that import a module, or name it as in `pytest_plugins`."""
        names = module.import_names
        return {
            user.name
            for user in self._of_tests
            if not (names.isdisjoint(user.imports) and names.isdisjoint(user.strings))
        }

    def _tests_that_use(self, module: ModuleFacts, tests: list[str]) -> list[str]:
        """Return the tests of the files that import a module, or all if another file may pass it on."""
        users = self._users_of(module)
        is_passed_on = any(self._users_of(each) for each in self._of_tests if each.name in users)
        if is_passed_on or not users <= set(map(file_of, tests)):
            return tests
        return [test for test in tests if file_of(test) in users]

    def _sort_data(self) -> tuple[list[str], list[str]]:
        """Return the data files that only the tests' code opened, and those that may be theirs too."""
        own = []
        doubtful = []
        for number, name in enumerate(self._data):
            openers = {sign.name.partition("-")[2] for sign in self._folder.glob(f"{number}-*")}
            if openers == {open_watch.TESTS}:
                own.append(name)
            elif self._may_be_of_tests(name, openers):
                doubtful.append(name)
        return own, doubtful

    def _may_be_of_tests(self, name: str, openers: set[str]) -> bool:
        """Return whether only the tests name a data file, or it is opened but not for production code."""
        if any(module.names_file(name) for module in self._production):
            return False
        if openers and open_watch.PRODUCTION not in openers:
            return True
        return any(module.names_file(name) for module in self._of_tests)

    def _install_watch(self) -> None:
        root = self._runner.workspace.root
        owners = {module.name: open_watch.TESTS for module in self._of_tests}
        owners |= {module.name: open_watch.PRODUCTION for module in self._production}
        settings = {
            "watched": {str((root / name).resolve()): number for number, name in enumerate(self._data)},
            "modules": {str((root / name).resolve()): owner for name, owner in owners.items()},
        }
        self._folder.mkdir()
        (self._folder / open_watch.SETTINGS_FILE).write_text(json.dumps(settings), "utf-8")
        shutil.copyfile(open_watch.__file__, self._folder / f"{open_watch.MODULE_NAME}.py")


def _read_modules(runner: RedRunner) -> list[ModuleFacts]:
    """Return the facts of each module of the repository, as it is and as it was at the base."""
    files = runner.files
    changed = {name for name in files.changed if name.endswith(".py")}
    paths = runner.workspace.top.rglob("*.py")
    modules = []
    for name in sorted(changed.union(relative(path, runner.workspace.root) for path in paths)):
        module = ModuleFacts(name)
        module.read(files.today(name))
        if name in changed:
            module.read(files.at_base(name))
        modules.append(module)
    return modules


def _imports_of(modules: list[ModuleFacts]) -> set[str]:
    return {name for module in modules for name in module.imports}
