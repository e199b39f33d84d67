"""Choose the smallest set of documents that defines the IDs, and say why each other one is left out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from posixpath import dirname

from pytest_codegenie._util.words import first_few, natural_key
from pytest_codegenie.commands.init.standing import Standing
from pytest_codegenie.commands.init.survey import Candidate, Survey
from pytest_codegenie.specs.ids import names_area
from pytest_codegenie.specs.restating import say_the_same

_REASONS = {
    Standing.FOREIGN: "it looks like a template, a fixture or an old copy",
    Standing.GENERATED: "it is generated",
    Standing.PAPER: "it looks like a plan, a review, a log or a decision record",
}
_REGISTER_SUFFIXES = (".yaml", ".yml", ".toml", ".csv", ".tsv", ".xlsx", ".sdoc", ".reqif", ".reqifz")
# Often exported from a source that lies beside them.
_EXPORT_SUFFIXES = (".html", ".htm", ".docx", ".json", ".txt")


@dataclass
class Choice:
    """The documents that count, and those that do not."""

    specs: list[Candidate] = field(default_factory=list)
    #: The matrices and test specs, which define no requirement and link those of the specs.
    linking: list[Candidate] = field(default_factory=list)
    #: From the path of a document that defines something to why it is left out.
    left_out: dict[str, str] = field(default_factory=dict)


def choose(survey: Survey) -> Choice:
    """Go through the documents, the likeliest spec first, and keep each that adds something of its own."""
    marked: set[str] = set()
    for item in survey.marked:
        marked.update([item.written, *item.written.replace(",", " ").replace(":", " ").split()])
    chooser = _Chooser(marked)
    defining = [candidate for candidate in survey.candidates if candidate.definitions]
    for candidate in sorted(defining, key=_rank, reverse=True):
        chooser.consider(candidate)
    choice = chooser.choice
    known = {name for spec in choice.specs for name in spec.names}
    for candidate in survey.candidates:
        if candidate not in choice.specs and _adds_links(candidate, known):
            choice.linking.append(candidate)
    return choice


def _rank(candidate: Candidate) -> tuple[object, ...]:
    name = candidate.name.lower()
    is_source = not name.endswith(_EXPORT_SUFFIXES)
    is_register = name.endswith(_REGISTER_SUFFIXES)
    is_usable = candidate.has_texts and candidate.standing > Standing.GENERATED
    sizes = len(candidate.plain_ids), len(candidate.definitions)
    kind = is_usable, candidate.standing, not _is_matrix(candidate), name.endswith("/spec.md")
    return *kind, *sizes, is_register, is_source, -len(name)


def _is_matrix(candidate: Candidate) -> bool:
    """Return whether it only summarises requirements, beside the tests that it names for them."""
    document = candidate.document
    return not document.requirements and any(row.cases or row.named_tests for row in document.rows)


def _adds_links(candidate: Candidate, known: set[str]) -> bool:
    if candidate.standing <= Standing.GENERATED or candidate.document.requirements:
        return False
    return any(row.requirement in known and (row.cases or row.named_tests) for row in candidate.document.rows)


class _Chooser:
    def __init__(self, marked: set[str]) -> None:
        self.choice = Choice()
        #: The marked IDs that no chosen document defines yet.
        self._wanted = set(marked)
        self._by_id: dict[str, list[Candidate]] = defaultdict(list)
        self._folders: set[str] = set()

    def consider(self, candidate: Candidate) -> None:
        overlapping = {other: None for name in candidate.definitions for other in self._by_id.get(name, ())}
        repeated = [other for other in overlapping if _repeats(candidate, other)]
        if repeated:
            self._consider_restatement(candidate, repeated)
        elif self._is_needed(candidate) or self._is_spec(candidate, bool(overlapping)):
            self._take(candidate)
        else:
            unknown = "no marker names its IDs, and nothing else says that it is a spec"
            if overlapping:
                unknown = f"it uses the IDs of {next(iter(overlapping)).name} again"
            self.choice.left_out[candidate.name] = _REASONS.get(candidate.standing, unknown)

    def _consider_restatement(self, candidate: Candidate, repeated: list[Candidate]) -> None:
        """Leave it out, unless it is the fuller document or adds more than it repeats."""
        theirs = {name for other in repeated for name in other.definitions}
        own = candidate.plain_ids - theirs
        is_fuller = self._is_needed(candidate) or len(own) > len(candidate.definitions) - len(own)
        if not is_fuller or (candidate.standing <= Standing.PAPER and not self._is_needed(candidate)):
            reason = f"it repeats {first_few(other.name for other in repeated)}"
            if own:
                reason += f", but it alone defines {first_few(sorted(own, key=natural_key))}"
            self.choice.left_out[candidate.name] = reason
            return
        for other in repeated:
            if other.definitions.keys() <= candidate.definitions.keys() and not _is_matrix(candidate):
                self._drop(other, f"it repeats a part of {candidate.name}")
        self._take(candidate)

    def _is_needed(self, candidate: Candidate) -> bool:
        return candidate.standing is not Standing.FOREIGN and not self._wanted.isdisjoint(candidate.names)

    def _is_spec(self, candidate: Candidate, overlaps: bool) -> bool:
        """Return whether it counts though no marker needs it. Its gaps are what the matrix is for."""
        if candidate.standing is Standing.SPEC:
            return candidate.has_texts or not overlaps
        if not self.choice.specs:
            return candidate.standing > Standing.PAPER or (
                candidate.standing > Standing.FOREIGN and bool(candidate.plain_ids)
            )
        if candidate.standing <= Standing.PAPER:
            return False
        if dirname(candidate.name) in self._folders:
            return True
        return not overlaps and len(candidate.plain_ids) * 2 > len(candidate.definitions)

    def _take(self, candidate: Candidate) -> None:
        self.choice.specs.append(candidate)
        self._wanted -= candidate.names
        for name in candidate.definitions:
            self._by_id[name].append(candidate)
        if dirname(candidate.name) not in ("", "docs"):
            self._folders.add(dirname(candidate.name))

    def _drop(self, candidate: Candidate, reason: str) -> None:
        self.choice.specs.remove(candidate)
        self.choice.left_out[candidate.name] = reason
        for name in candidate.definitions:
            self._by_id[name].remove(candidate)


def _repeats(candidate: Candidate, other: Candidate) -> bool:
    """Return whether the two mean the same by the IDs that they share."""
    shared = [name for name in candidate.definitions if name in other.definitions]
    is_in_feature = other.name.endswith("/spec.md") and candidate.name.startswith(f"{dirname(other.name)}/")
    if all(map(names_area, shared)) or (is_in_feature and not candidate.name.endswith("/spec.md")):
        return True
    # Features of one layout each count from FR-001, and may well start alike.
    if candidate.name.rpartition("/")[2] == other.name.rpartition("/")[2] and _are_siblings(candidate, other):
        return False
    return say_the_same(candidate.definitions, other.definitions)


def _are_siblings(candidate: Candidate, other: Candidate) -> bool:
    return dirname(dirname(candidate.name)) == dirname(dirname(other.name))
