"""The folder that mutmut runs in: its settings, and the source files that it rewrites into the copy."""

from __future__ import annotations

import sys
import tomllib
from collections.abc import Collection, Iterable, Mapping
from importlib.util import cache_from_source, decode_source
from pathlib import Path, PurePosixPath

import tomlkit

from pytest_codegenie._util.files import decode_unicode, read_bytes
from pytest_codegenie.evidence.mutation.uncovering import Function, Source
from pytest_codegenie.observer.child import mutmut_decorators
from pytest_codegenie.observer.child.mutmut_decorators import HIDDEN
from pytest_codegenie.workspace.observing import MUTMUT_PLUGIN, Observer

_ONE_DAY = 86_400


class MutmutFolder:
    """Holds those of `files` that mutmut can mutate. `modules` leads from a module's name to its file."""

    def __init__(self, observer: Observer, files: Iterable[str], modules: Mapping[str, str]) -> None:
        self.path = observer.scratch.folder / "mutmut"
        self._root = observer.root
        self._top = observer.top
        #: From each file to where mutmut takes it to be.
        self.places: dict[str, PurePosixPath] = {}
        #: The names that each file is imported under. Its mutants go by the first.
        self.modules: dict[str, list[str]] = {}
        self._sources: dict[str, Source] = {}
        #: The text of each file as mutmut last got it.
        self._given: dict[str, str] = {}
        self._originals: dict[Path, bytes] = {}
        self.path.mkdir()
        for name in files:
            names = [module for module, file in modules.items() if file == name and "/" not in module]
            if names:
                self.modules[name] = names
                self._add(name, names[0])

    def functions_to_uncover(self, lines: Mapping[str, set[int]]) -> list[Function]:
        """Return the functions on these lines that get all their mutants only once they are uncovered."""
        functions = []
        for name, source in self._sources.items():
            functions += source.functions_at(lines[name])
        return functions

    def rewritten_file(self, name: str) -> Path:
        """Return the file of the copy that mutmut writes all the mutants of this one to."""
        return self._top / self.places[name]

    def prepare(self, uncovered: Collection[Function]) -> None:
        """Write the sources, with these functions uncovered, and the settings for them."""
        for name, place in self.places.items():
            source = self._sources[name].uncovering(uncovered)
            # mutmut rewrites a file only if it is newer than the copy's, so one that stays costs nothing.
            if source != self._given.get(name):
                self._given[name] = source
                (self.path / place).parent.mkdir(parents=True, exist_ok=True)
                (self.path / place).write_text(source, "utf-8")
                # Python takes a file of the same size and second for the same.
                Path(cache_from_source(str(self.rewritten_file(name).resolve()))).unlink(missing_ok=True)
        self._write_settings([name for name, source in self._given.items() if HIDDEN in source])

    def restore_originals(self) -> None:
        """Undo mutmut's rewriting of the copy."""
        for file, content in self._originals.items():
            file.write_bytes(content)

    def _write_settings(self, with_hidden_decorators: list[str]) -> None:
        """Write mutmut's settings. It puts this file into the copy, so the project's own stay in it."""
        settings = {}
        if (self._top / "pyproject.toml").is_file():
            settings = tomllib.loads(decode_unicode(read_bytes(self._top / "pyproject.toml")))
        settings.setdefault("tool", {})["mutmut"] = {
            "source_paths": [str(place) for place in self.places.values()],
            "mutants_dir": str(self._top),
            # In the default mode, a cache that the first run filled hides mutants.
            "process_isolation": "forkserver",
            "pytest_add_cli_args": ["-p", MUTMUT_PLUGIN],
            # The plugin limits each test. mutmut's limit would end the process, and the other tests with it.
            "timeout_constant": _ONE_DAY,
            "track_dependencies": False,
            "use_git_change_detection": False,
        }
        if with_hidden_decorators:
            files = [str(self.rewritten_file(name)) for name in with_hidden_decorators]
            script = [sys.executable, "-I", "-S", mutmut_decorators.__file__]
            settings["tool"]["mutmut"]["type_check_command"] = [*script, *files]
        (self.path / "pyproject.toml").write_text(tomlkit.dumps(settings), "utf-8")

    def _add(self, name: str, module: str) -> None:
        """Give mutmut this file, unless it could not read it."""
        file = (self._root / name).resolve()
        try:
            content = file.read_bytes()
            content.decode("utf-8")  # mutmut knows no other encoding.
            self._sources[name] = Source(name, decode_source(content))
        except (OSError, UnicodeError, SyntaxError):
            return
        self.places[name] = self._place_for(file, module)
        self._originals[file] = content

    def _place_for(self, file: Path, module: str) -> PurePosixPath:
        """Return a path to the file from which mutmut will derive the right name for its module.

        mutmut puts dots for slashes, and drops a first `src.`. Where that misleads, the file gets a link.
        """
        actual = PurePosixPath(file.relative_to(self._top).as_posix())
        if ".".join(actual.with_suffix("").parts).removeprefix("src.").removesuffix(".__init__") == module:
            return actual
        # No import finds a file with dots in its name, so the tests see the same modules as before.
        link = PurePosixPath(f"src.{module}.py")
        (self._top / link).symlink_to(file)
        return link
