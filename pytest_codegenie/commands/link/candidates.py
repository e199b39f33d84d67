"""Guess which requirements a test verifies, by its words, its neighbours and the links that exist."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.commands.link.model import Suggestion
from pytest_codegenie.commands.link.ranking import Index, Vector, add_to, rarities, unit
from pytest_codegenie.commands.link.suite import PythonFile, Suite, WrittenTest
from pytest_codegenie.commands.link.terms import Vocabulary
from pytest_codegenie.commands.link.wording import TermsOfTests, requirement_terms
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.code_map import CodeMap

SUGGESTIONS_PER_TEST = 3

# These weights were chosen with `benchmarks/suggestions.py`.
_PAIR = 0.7
_OTHER_TESTS_OF_FILE = 0.3
_MODULE_DOCSTRING = 0.3
_FUNCTION_RUN = 0.5
_LINKED_TESTS = 1.0
#: A requirement's linked tests get half their weight once it has this many.
_ENOUGH_TESTS = 4
_AMBIGUOUS_CITATION = 0.2
# How many terms count, of one test and of several together.
_TERMS_OF_A_TEST = 20
_TERMS_OF_MANY = 60
# What ranking may cost.
_STEPS_OF_A_TEST = 150
_STEPS_OF_A_FILE = 2000
_BEST_OF_A_FILE = 20
_MOST_REASONS = 4
#: How the term for a function that a test runs starts. No word does.
_RUNS = "()"


class Candidates:
    """Ranks the requirements for a test, or the tests for a requirement."""

    def __init__(
        self, suite: Suite, catalog: Catalog, cited: Mapping[WrittenTest, list[str]], code_map: CodeMap | None
    ) -> None:
        """`cited` has keys that count as links, beside those of the markers."""
        self._vocabulary = Vocabulary()
        requirements = [each for each in catalog.requirements if each.status != "withdrawn"]
        self._keys = [requirement.key for requirement in requirements]
        self._positions = {key: position for position, key in enumerate(self._keys)}
        cases = {case.key: case for case in catalog.cases}
        terms = []
        for requirement in requirements:
            planned = [cases[key] for key in requirement.cases if key in cases]
            terms.append(requirement_terms(requirement, planned, self._vocabulary))
        rarity = rarities(terms)
        self._own_words = [_weighted(each, rarity) for each in terms]

        self._linked = self._linked_tests(suite, catalog, cited)
        self._trust = _trust_in(self._linked)
        self._weights: Vector = {}
        self._vectors = self._test_vectors(suite, rarity, code_map)
        self._index = Index([self._with_linked_tests(position) for position in range(len(terms))])
        self._tests_by_file: dict[PythonFile, list[WrittenTest]] = defaultdict(list)
        for test in suite.tests:
            self._tests_by_file[test.collector].append(test)
        self._context = cache(self._context_of_file)
        self._in_words = cache(self._vocabulary.in_words)

    def for_test(
        self, test: WrittenTest, rejected: Collection[str] = (), perhaps_cited: Collection[str] = ()
    ) -> list[Suggestion]:
        """Return the likeliest requirements. `perhaps_cited` are those that an ambiguous ID could mean."""
        scores = self._context(test.collector)[1].copy()
        self._index.add_scores(self._vectors[test], scores, _STEPS_OF_A_TEST)
        favoured = [self._positions[key] for key in perhaps_cited if key in self._positions]
        for position in favoured:
            scores[position] = scores.get(position, 0.0) + _AMBIGUOUS_CITATION
        for key in rejected:
            scores.pop(self._positions.get(key, -1), None)
        suggestions = []
        for position in sorted(scores, key=scores.__getitem__, reverse=True)[:SUGGESTIONS_PER_TEST]:
            suggestion = self._suggestion(test, position, scores[position])
            if position in favoured:
                suggestion.because.insert(0, "its ID is cited")
            suggestions.append(suggestion)
        return suggestions

    def for_pair(self, test: WrittenTest, key: str) -> Suggestion | None:
        """Return how alike a test and a requirement are, or None if the test has none of its words."""
        position = self._positions[key]
        score = self._index.likeness(self._vectors[test], position)
        if not score:
            return None
        score += self._index.likeness(self._context(test.collector)[0], position)
        return self._suggestion(test, position, score)

    def _linked_tests(
        self, suite: Suite, catalog: Catalog, cited: Mapping[WrittenTest, list[str]]
    ) -> dict[int, list[WrittenTest]]:
        """Return the tests of each requirement, also those of its cases and clauses, by its position."""
        owners: dict[str, list[str]] = defaultdict(list)
        for requirement in catalog.requirements:
            for key in (requirement.key, *requirement.cases):
                owners[key].append(requirement.key)
        for clause in catalog.clauses:
            owners[clause.key] += clause.parents
        linked = defaultdict(list)
        for test in suite.tests:
            for key in test.links or cited.get(test, []):
                for owner in owners[key]:
                    if owner in self._positions:
                        linked[self._positions[owner]].append(test)
        return linked

    def _test_vectors(
        self, suite: Suite, in_specs: Vector, code_map: CodeMap | None
    ) -> dict[WrittenTest, Vector]:
        """Return each test's terms that could match a requirement, weighted by how rare they are."""
        reader = TermsOfTests(self._vocabulary)
        terms = {test: reader.of(test) for test in suite.tests}
        if code_map is not None:
            self._add_functions_run(terms, code_map)
        in_linked_tests = {term for tests in self._linked.values() for test in tests for term in terms[test]}
        weights = self._weights
        for term, rarity in rarities(terms.values()).items():
            if term in in_specs:
                weights[term] = rarity * math.sqrt(in_specs[term])
            elif term in in_linked_tests:
                weights[term] = rarity
        vectors = {}
        for test, own in terms.items():
            weighted = {term: weight * weights[term] for term, weight in own.items() if term in weights}
            vectors[test] = unit(weighted, _TERMS_OF_A_TEST)
        return vectors

    def _add_functions_run(self, terms: dict[WrittenTest, Vector], code_map: CodeMap) -> None:
        """Add a term for each production function that a test runs, and the words of that function's name."""
        places: dict[str, set[str]] = defaultdict(set)
        for nodeid, mapped in code_map.tests.items():
            places[without_parameters(nodeid)].update(mapped.places or ())
        functions: set[str] = set()
        for path, state in code_map.files.items():
            if state.is_production:
                functions.update(f"{path}::{name}" for name in state.functions)
        for test, own in terms.items():
            run = places[test.nodeid] & functions
            names = " ".join(place.partition("::")[2] for place in sorted(run))
            for term in (*self._vocabulary.in_code(names), *(_RUNS + place for place in run)):
                own[term] = own.get(term, 0.0) + _FUNCTION_RUN

    def _with_linked_tests(self, position: int) -> Vector:
        """Return a requirement's vector, moved towards its tests. One or two tests move it little."""
        tests = self._linked.get(position)
        if not tests or not self._trust:
            return self._own_words[position]
        vector = dict(self._own_words[position])
        add_to(vector, self._centre(tests), self._trust * len(tests) / (len(tests) + _ENOUGH_TESTS))
        return vector

    def _centre(self, tests: list[WrittenTest]) -> Vector:
        total: Vector = {}
        for test in tests:
            add_to(total, self._vectors[test])
        return unit(total, _TERMS_OF_MANY)

    def _context_of_file(self, file: PythonFile) -> tuple[Vector, dict[int, float]]:
        """Return what a file's docstring and tests say together, and the best scores that this gives."""
        context: Vector = {}
        add_to(context, self._centre(self._tests_by_file[file]), _OTHER_TESTS_OF_FILE)
        counts: Counter[str] = self._vocabulary.in_prose(file.docstring)
        docstring = {term: math.sqrt(count) * self._weights.get(term, 0) for term, count in counts.items()}
        add_to(context, unit(docstring, _TERMS_OF_MANY), _MODULE_DOCSTRING)
        scores: dict[int, float] = {}
        self._index.add_scores(context, scores, _STEPS_OF_A_FILE)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:_BEST_OF_A_FILE]
        return context, {position: scores[position] for position in best if scores[position]}

    def _suggestion(self, test: WrittenTest, position: int, score: float) -> Suggestion:
        shared = self._index.shared_terms(self._vectors[test], position)[:_MOST_REASONS]
        if shared:
            because = self._reasons(shared, position)
        else:
            shared = self._index.shared_terms(self._context(test.collector)[0], position)[:_MOST_REASONS]
            because = [f"elsewhere in the file: {', '.join(self._reasons(shared, position))}"]
        return Suggestion(self._keys[position], round(min(score, 1.0), 3), because)

    def _reasons(self, terms: list[str], position: int) -> list[str]:
        """Return the terms in words, without a word that one of the pairs repeats."""
        own_words = self._own_words[position]
        in_pairs = {word for term in terms if " " in term for word in term.split()}
        reasons = []
        for term in terms:
            if term in in_pairs:
                continue
            if term in own_words:
                reasons.append(self._in_words(term))
            elif term.startswith(_RUNS):
                reasons.append(f"runs {term.partition('::')[2]} (like its linked tests)")
            else:
                reasons.append(f"{self._in_words(term)} (like its linked tests)")
        return reasons


def _trust_in(linked: Mapping[int, list[WrittenTest]]) -> float:
    """Return the weight of linked tests. Where each requirement has just one, likeness to it misleads."""
    if not linked:
        return 0.0
    return _LINKED_TESTS * (1 - len(linked) / sum(map(len, linked.values())))


def _weighted(terms: Vector, rarity: Vector) -> Vector:
    """Return a requirement's vector, in which rare terms weigh more and pairs less."""
    vector = {}
    for term, weight in terms.items():
        vector[term] = weight * rarity[term]
        if " " in term:
            vector[term] *= _PAIR
    return unit(vector)
