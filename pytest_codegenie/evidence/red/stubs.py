"""The base's production code with stubs for what it lacks, so that a new feature can be validly red."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_codegenie.evidence.red import stub_switch
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.evidence.red.edited_source import EditedSource, parse_if_valid
from pytest_codegenie.evidence.red.stub_source import StubWriter


class Stubs:
    """The files that differ from the base's once they have stubs. Create it while nothing is reverted."""

    def __init__(self, files: ChangedFiles, folder: Path) -> None:
        #: Holds the module that the stubs import, so it belongs on the tests' import path.
        self.folder = folder
        folder.mkdir()
        shutil.copyfile(stub_switch.__file__, folder / f"{stub_switch.MODULE_NAME}.py")
        self._files = files
        self._source = EditedSource(files, files.production)
        #: The source of each module that gained a name or a parameter.
        self.modules: dict[str, bytes] = {}
        #: The other new files, which a new module may need in order to be imported.
        self._data: dict[str, bytes] = {}
        for name in files.production:
            today = files.today(name)
            if today is None:
                continue
            if name.endswith(".py"):
                self._add_module(name, today)
            elif files.is_new(name):
                self._data[name] = today

    @property
    def was_called(self) -> bool:
        """Whether an empty function has run since the stubs were last put in place."""
        return (self.folder / stub_switch.CALLED).exists()

    @contextmanager
    def in_place(self, spare_fixtures: bool) -> Iterator[None]:
        """Give the copy the base's production code with the stubs, for the length of the block."""
        for sign in (stub_switch.CALLED, stub_switch.SPARE_FIXTURES):
            shutil.rmtree(self.folder / sign, ignore_errors=True)
        if spare_fixtures:
            (self.folder / stub_switch.SPARE_FIXTURES).mkdir()
        with self._files.reverted(self._files.production, instead=self._data | self.modules):
            yield

    def _add_module(self, name: str, source: bytes) -> None:
        today = parse_if_valid(source)
        base = parse_if_valid(self._files.at_base(name))
        if today is None:
            return
        writer = StubWriter(self._source.was_moved)
        if self._files.is_new(name):
            self.modules[name] = writer.new_module(today).encode()
        elif base is not None:
            stubbed = writer.edited_module(base, today)
            if writer.has_added:
                self.modules[name] = stubbed.encode()
