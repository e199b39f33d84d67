"""Which parts of a requirement and of a test are compared, and what each part weighs."""

from __future__ import annotations

import ast
import math
from collections import defaultdict
from pathlib import PurePosixPath

from pytest_codegenie.commands.link.ranking import Vector, add_to
from pytest_codegenie.commands.link.suite import WrittenTest
from pytest_codegenie.commands.link.terms import Vocabulary
from pytest_codegenie.specs.ids import family
from pytest_codegenie.specs.model import Case, Requirement

# Beside 1 for a requirement's text, and for a test's source.
_TITLE = 2.0
_SPEC_NAME = 1.5
_TEST_NAME = 2.0
_FILE_OR_CLASS = 1.5


def requirement_terms(requirement: Requirement, cases: list[Case], vocabulary: Vocabulary) -> Vector:
    """Return the terms of a requirement's title, text, attributes, planned cases and spec's name."""
    path = PurePosixPath(requirement.source.path)
    further = [value for value in requirement.attributes.values() if value not in requirement.text]
    for case in cases:
        further += [case.title, *case.steps]
    parts = [
        (requirement.title, _TITLE),
        (requirement.text, 1.0),
        (" ".join(further), 1.0),
        (family(requirement.id), 1.0),
        (f"{path.parent.name} {path.stem}", _SPEC_NAME),
    ]
    terms: Vector = defaultdict(float)
    for text, weight in parts:
        for term, count in vocabulary.in_prose(text).items():
            terms[term] += weight * math.sqrt(count)
    return terms


class TermsOfTests:
    """Gives the terms of tests. Those of a file or class are worked out once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._around: dict[str, Vector] = {}

    def of(self, test: WrittenTest) -> Vector:
        """Return the terms of a test's source, name, class and path, and of the comments above it."""
        in_code = self._vocabulary.in_code
        first = test.file.start_of_comments_above(test.scanned.line)
        source = "\n".join(test.file.lines[first - 1 : test.definition.end_lineno])
        terms = in_code(source)
        for term in self._vocabulary[test.definition.name.encode()]:
            terms[term] = _TEST_NAME
        add_to(terms, self._of_surroundings(test), _FILE_OR_CLASS)
        return terms

    def _of_surroundings(self, test: WrittenTest) -> Vector:
        parent = test.nodeid.rpartition("::")[0]
        if parent not in self._around:
            docstrings = [ast.get_docstring(node, clean=False) or "" for node, _ in test.classes]
            self._around[parent] = self._vocabulary.in_code(" ".join([parent, *docstrings]))
        return self._around[parent]
