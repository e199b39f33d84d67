"""Import the tests' own files with their sites instrumented, and with pytest's rewriting where it applies."""

from __future__ import annotations

import ast
import marshal
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import cache_from_source, source_hash
from pathlib import Path
from types import CodeType, ModuleType

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook, rewrite_asserts

from ..import_guard import ask_later_finders
from ..layout import Layout
from .instrumenting import HOOK, instrument
from .sources import SOURCES, Source

#: What an instrumented site calls, with the first line of its function and its own number.
Hook = Callable[[int, int], None]

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


class TestFileFinder:
    """An import finder for the test files under `root`, their helpers and the `conftest.py` files."""

    def __init__(self, config: pytest.Config, root: Path, source: Sequence[str], hook: Hook) -> None:
        #: The files that pytest collects tests from, whatever their names.
        self.collected: set[str] = set()
        self._config = config
        self._root = os.path.realpath(root)
        self._source = source
        self._hook = hook
        self._patterns = config.getini("python_files")
        #: The folders that are known to hold tests.
        self._folders: set[str] = set()
        self._layouts = [Layout([]), Layout([], source)]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as the other finders would, and load it ourselves if it is one of the tests'."""
        spec = ask_later_finders(self, name, path, target)
        if spec is None or spec.origin is None:
            return spec
        rewriter = None
        if isinstance(spec.loader, AssertionRewritingHook):
            rewriter = spec.loader
        elif type(spec.loader) is not SourceFileLoader:
            return spec
        file = self._name_of(spec.origin)
        if not file:
            return spec
        holds_tests = self._holds_tests(spec.origin, file)
        is_test_side = not any(layout.is_production(file) for layout in self._layouts)
        if holds_tests or is_test_side:
            spec.loader = _Loader(name, spec.origin, file, is_test_side, rewriter, self._hook)
        return spec

    def _name_of(self, origin: str) -> str:
        """Return a file's path from the project. It is empty for an installed one that is not collected."""
        if origin not in self.collected and ("-packages" in origin or origin.startswith(_STANDARD_LIBRARY)):
            return ""
        try:
            return os.path.relpath(os.path.realpath(origin), self._root).replace(os.sep, "/")
        except ValueError:  # On another drive.
            return origin

    def _holds_tests(self, origin: str, file: str) -> bool:
        """Return whether this is a test file or a `conftest.py`, and if so note its folder."""
        folder, _, name = file.rpartition("/")
        is_named_so = name == "conftest.py" or any(fnmatch(name, pattern) for pattern in self._patterns)
        if not is_named_so and origin not in self.collected:
            return False
        if folder not in self._folders:
            self._folders.add(folder)
            files = [f"{each}/conftest.py" for each in self._folders]
            # `source` may leave out production code that is not worth mutating, and that is no helper.
            self._layouts = [Layout(files), Layout(files, self._source)]
        return True


class _Loader(SourceFileLoader):
    """Loads one file. Its bytecode is cached under a name of its own, so that other runs do not get it."""

    def __init__(
        self,
        module: str,
        path: str,
        file: str,
        is_test_side: bool,
        rewriter: AssertionRewritingHook | None,
        hook: Hook,
    ) -> None:
        super().__init__(module, path)
        self._file = file
        self._is_test_side = is_test_side
        self._rewriter = rewriter
        self._hook = hook

    def exec_module(self, module: ModuleType) -> None:
        """Run the instrumented code. `get_code` still gives the plain code, as `runpy` needs it."""
        __tracebackhide__ = True
        content = self.get_data(self.path)
        spans, code = self._cached_or_compiled(content)
        SOURCES[self.path] = Source(self._file, content, spans, self._is_test_side)
        if self._rewriter is not None:
            # Or pytest would warn that the module was imported too early to be rewritten.
            self._rewriter._rewritten_names[module.__name__] = Path(self.path)
        vars(module)[HOOK] = self._hook
        exec(code, vars(module))

    def _cached_or_compiled(self, content: bytes) -> tuple[list[tuple[int, int]], CodeType]:
        __tracebackhide__ = True
        rewriting = None
        if self._rewriter is not None:
            rewriting = (pytest.__version__, self._rewriter.config.getini("enable_assertion_pass_hook"))
        key = source_hash(
            content + ascii((self.path, rewriting, sys.flags.optimize, _own_version())).encode()
        )
        cache_file = cache_from_source(self.path, optimization="codegenie")
        with suppress(OSError, EOFError, ValueError, TypeError):
            cached = self.get_data(cache_file)
            if cached.startswith(key):
                spans, code = marshal.loads(cached[len(key) :])
                return spans, code
        tree = ast.parse(content, self.path)
        spans = instrument(tree, keeps_asserts=self._rewriter is not None or not sys.flags.optimize)
        if self._rewriter is not None:
            rewrite_asserts(tree, content, self.path, self._rewriter.config)
        code = compile(tree, self.path, "exec", dont_inherit=True)
        if not sys.dont_write_bytecode:
            self.set_data(cache_file, key + marshal.dumps((spans, code)))
        return spans, code


@cache
def _own_version() -> bytes:
    """Return a hash of the code that decides where the sites are."""
    folder = Path(__file__).parent
    names = ("instrumenting", "sites", "syntax", "vocabulary")
    return source_hash(b"".join((folder / f"{name}.py").read_bytes() for name in names))
