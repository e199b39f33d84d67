"""Tell from its text that nothing can link the tests of a file, so that it need not be parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pytest_codegenie._util.nodeids import function_name
from pytest_codegenie.markers.static.collection import TEST_BASE_NAME, Conventions, fits_convention
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog

_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[.*\])?[ \t]*(?::|\(([^)]*))")
_BASES_WITHOUT_TESTS = re.compile(r"|object|(?:unittest\.)?(?:IsolatedAsyncio)?TestCase")
_DECORATOR_CALL = re.compile(r"@(?<=\s@)([\w.]+\()")
_VALUE_THAT_GIVES_MARKS = re.compile(r"mark(?:s ?=|(?<=pytestmark)[^=\n]*=)\s*(\[[^\]]*|.*)")
_CALL_THAT_STARTS_AN_ITEM = re.compile(r"(?:^|[\[,])[\s(]*([\w.]+\()")
#: Any other library's call might make a marker of its arguments.
_HARMLESS_CALLS = ("pytest.", "mark.", "unittest.", "mock.", "patch.", "patch(")


class PlainFiles:
    """Knows the ways in which a test gets a link: a marker, a base class, a docstring, or its name."""

    def __init__(self, suite: Suite, catalog: Catalog, conventions: Conventions) -> None:
        self._suite = suite
        self._conventions = conventions
        self._words = ["mark.probe", *suite.exclusions.marker_names]
        self._named_tests = set()
        for item in catalog.items:
            for written in item.named_tests:
                self._named_tests.add(function_name(written))
        self._word_like_a_named_test = re.compile(rf"{_beginnings_of(self._named_tests)}\w*")
        ids = [item.id for item in catalog.items]
        for requirement in catalog.requirements:
            ids += requirement.aliases
        self._string_like_an_id = re.compile(rf"[\"':]{_beginnings_of(ids)}")

    def is_plain(self, name: str, source: bytes) -> bool:
        """Return whether the file's tests are sure to link nothing, and to be part of the suite."""
        if self._suite.project.config.docstrings or self._suite.files.may_hold_markers(name):
            return False
        text = source.decode("utf-8", "replace")
        if "\0" in text or any(word in text for word in self._words):
            return False
        if _uses_other_libraries(text) and self._string_like_an_id.search(text):
            return False
        return not (self._may_inherit(text) or self._may_be_named(text))

    def _may_inherit(self, text: str) -> bool:
        """Return whether a class may get tests or marks from its bases, which may be installed ones."""
        own_classes = set()
        for name, bases in _CLASS.findall(text):
            if bases not in own_classes and not _BASES_WITHOUT_TESTS.fullmatch(bases):
                is_test_class = fits_convention(name, self._conventions.python_classes)
                if is_test_class or TEST_BASE_NAME.search(bases) or self._named_tests:
                    return True
            else:
                own_classes.add(name)
        return False

    def _may_be_named(self, text: str) -> bool:
        if not self._named_tests:
            return False
        return "import *" in text or not self._named_tests.isdisjoint(
            self._word_like_a_named_test.findall(text)
        )


def _beginnings_of(words: Iterable[str]) -> str:
    """Return a pattern for the first few letters of any of the words, which may be thousands."""
    return f"(?:{'|'.join(sorted({re.escape(word[:4]) for word in words}))})"


def _uses_other_libraries(text: str) -> bool:
    """Return whether a decorator or a mark is the result of a call that we know nothing of."""
    calls = _DECORATOR_CALL.findall(text)
    for value in _VALUE_THAT_GIVES_MARKS.findall(text):
        calls += _CALL_THAT_STARTS_AN_ITEM.findall(value)
    return not all(call.startswith(_HARMLESS_CALLS) for call in calls)
