"""Find the defined IDs that a test's source names, and the requirement or case that each means."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.link.claims import claiming_parts
from pytest_codegenie.commands.link.model import Citation, Place
from pytest_codegenie.commands.link.named_specs import specs_named
from pytest_codegenie.commands.link.parameter_ids import parameter_ids
from pytest_codegenie.commands.link.suite import PythonFile, WrittenTest
from pytest_codegenie.config import Config
from pytest_codegenie.findings import Code
from pytest_codegenie.markers.source_text import comments_in
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.specs.cited_ids import CitedIds
from pytest_codegenie.specs.default_specs import DefaultSpecs
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.lookup import Item, Lookup, Unresolved
from pytest_codegenie.specs.model import Catalog, Requirement

_BANNER = re.compile(r"#.*[-=#*~─━═]{3}")
# An import, a class's head, a docstring's end or nothing. After these, a comment is about what follows.
_OPENING_LINE = re.compile(r"""^\s*(?:(?:import|from|class)\b|$)|["']{3}\s*$""")

#: An ID as the specs write it, its place, the text around it, and whether that text claims it.
_Mention = tuple[str, Place, str, bool]


class Citations:
    """Reads the citations of tests."""

    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._config = config
        self._ids = CitedIds(catalog)
        self._lookup = Lookup(catalog)
        self._defaults = DefaultSpecs(config.test_specs)
        self._items = {item.key: item for item in [*catalog.clauses, *catalog.items]}
        self._rivals = _rival_specs(catalog)
        # Many tests share each file and class.
        self._may_cite = cache(self._may_cite_anything)
        self._in_class = cache(self._mentions_in_class)
        self._in_module = cache(self._mentions_in_module)
        self._named_by_file = cache(_specs_named_by_file)

    def of(self, test: WrittenTest) -> list[Citation]:
        """Return what the test cites, from its name outwards, with each requirement or case once."""
        mentions: list[_Mention] = []
        if self._may_cite(test.file):
            mentions += self._mentions_in_test(test)
        for node, file in reversed(test.classes):
            mentions += self._in_class(node, file)
        mentions += self._in_module(test.collector)
        found: dict[tuple[str, ...], Citation] = {}
        for name, place, text, is_claim in mentions:
            items = self._items_meant(name, text, test)
            keys = tuple(item.key for item in items)
            if not keys:
                continue
            citation = Citation(name, place, list(keys), self._doubt(items, text, test, is_claim))
            # What a test denies, its class or module cannot claim for it.
            is_firmer = keys in found and found[keys].doubt and place not in ("class", "module")
            if keys not in found or is_firmer:
                found[keys] = citation
        citations = list(found.values())
        if len({name for name, place, _, is_claim in mentions if place == "class" and is_claim}) > 1:
            _doubt_summary_of_class(citations)
        return citations

    def default_spec(self, test: WrittenTest) -> str | None:
        """Return the qualifier that a lone `spec=` marker or `test_specs` gives the test's IDs."""
        return test.scanned.reading.default_spec or self._defaults.qualifier_for(test.collector.name)

    def _may_cite_anything(self, file: PythonFile) -> bool:
        return self._ids.may_be_in(file.text)

    def _mentions_in_test(self, test: WrittenTest) -> Iterator[_Mention]:
        yield from self._mentions(test.scanned.names[-1], "name")
        yield from self._mentions(test.scanned.docstring, "docstring")
        for text in parameter_ids(test.definition.decorator_list, test.file):
            yield from self._mentions(text, "parameter")
        comments = _comments_above(test.definition, test.file) + _comments_inside(test)
        yield from self._mentions("\n".join(comments), "comment")

    def _mentions_in_class(self, node: ast.ClassDef, file: PythonFile) -> list[_Mention]:
        texts = [node.name, ast.get_docstring(node) or "", *_comments_above(node, file)]
        texts += parameter_ids(node.decorator_list, file)
        return list(self._mentions("\n".join(texts), "class"))

    def _mentions_in_module(self, file: PythonFile) -> list[_Mention]:
        texts = [*file.lines[: _length_of_header(file)], file.docstring]
        return list(self._mentions("\n".join(texts), "module"))

    def _mentions(self, text: str, place: Place) -> Iterator[_Mention]:
        if not self._ids.may_be_in(text):
            return
        rules = IdRules(self._config.prefixes, self._config.id_pattern)
        claiming = filter(self._ids.may_be_in, claiming_parts(text))
        claimed = {name for part in claiming for name in self._ids.in_prose(part, rules)}
        for line in filter(self._ids.may_be_in, text.split("\n")):
            for name in self._ids.in_prose(line, rules):
                yield name, place, text, place == "name" or name in claimed

    def _doubt(self, items: list[Item], text: str, test: WrittenTest, is_claim: bool) -> str:
        """Return why a citation must not become a marker unasked, or an empty string."""
        if len(items) > 1:
            return f"it could be {first_few(item.key for item in items)}"
        if not is_claim:
            return "the words around it do not claim it"
        if isinstance(items[0], Requirement) and items[0].status == "withdrawn":
            return "it is withdrawn"
        home = items[0].source.path
        rivals = self._rivals.get(home)
        if rivals and self._lookup.resolve(items[0].id, None) == items:
            named = specs_named(text, list(rivals)) or self._named_by_file(test.collector, rivals)
            if named and home not in named:
                return f"only {home} defines it, and the test names {first_few(named)}"
        return ""

    def _items_meant(self, name: str, text: str, test: WrittenTest) -> list[Item]:
        """Return the one item that an ID in the text means, or else all that it could."""
        answer = self._lookup.resolve(name, None, self.default_spec(test))[0]
        if isinstance(answer, Unresolved) and answer.code != Code.AMBIGUOUS_ID:
            answer = self._lookup.resolve(name, None)[0]
        if not isinstance(answer, Unresolved):
            return [answer]
        items = [self._items[key] for key in answer.subjects[1:]]
        paths = sorted({item.source.path for item in items})
        named = specs_named(text, paths) or self._named_by_file(test.collector, tuple(paths))
        return [item for item in items if item.source.path in named] or items


def _specs_named_by_file(file: PythonFile, paths: tuple[str, ...]) -> list[str]:
    """Return the specs that the file's path or docstring names, else those that the rest of it does."""
    return specs_named(f"{file.name}\n{file.docstring}", list(paths)) or specs_named(file.text, list(paths))


def _rival_specs(catalog: Catalog) -> dict[str, tuple[str, ...]]:
    """Return, for each spec that shares an ID with others, all of those specs."""
    paths_of: dict[str, set[str]] = defaultdict(set)
    for requirement in catalog.requirements:
        paths_of[requirement.id].add(requirement.source.path)
    rivals: dict[str, set[str]] = defaultdict(set)
    for paths in paths_of.values():
        if len(paths) > 1:
            for path in paths:
                rivals[path] |= paths
    return {path: tuple(sorted(paths)) for path, paths in rivals.items()}


def _doubt_summary_of_class(citations: list[Citation]) -> None:
    """Doubt a class's list of IDs for a test that says which are its own."""
    firm = [citation for citation in citations if not citation.doubt and citation.place != "module"]
    of_class = [citation for citation in firm if citation.place == "class"]
    if len(firm) > len(of_class):
        for citation in of_class:
            citation.doubt = "that lists several, and the test cites its own"


def _length_of_header(file: PythonFile) -> int:
    """Return how many lines at the top are the module's comments, and not those of a first test or class."""
    if not file.statements:
        return 0
    first = file.statements[0]
    if not isinstance(first, Definition | ast.ClassDef):
        return first.lineno - 1
    length = first_line(first) - 1
    while length and file.lines[length - 1].strip():
        length -= 1
    return length


def _comments_above(node: Definition | ast.ClassDef, file: PythonFile) -> list[str]:
    line = first_line(node)
    start = max(file.start_of_comments_above(line) - 1, _length_of_header(file))
    comments = [text.strip() for text in file.lines[start : line - 1]]
    # What hangs below the code before, and is set off from this, is about that code.
    if start and "" in comments and not _OPENING_LINE.search(file.lines[start - 1]):
        comments = comments[comments.index("") :]
    # A heading with no test under it is not about the next heading's.
    for index in reversed(range(1, len(comments))):
        if not comments[index - 1] and _BANNER.match(comments[index]):
            return comments[index:]
    return comments


def _comments_inside(test: WrittenTest) -> list[str]:
    """Return the comments among the test's lines, and those that are indented below its last statement."""
    comments = comments_in("\n".join(test.lines))
    lines = test.file.lines
    for index in range(test.definition.end_lineno or 0, len(lines)):
        words = lines[index].lstrip()
        is_indented = len(lines[index]) - len(words) > test.definition.col_offset
        if words and not (is_indented and words.startswith("#")):
            break
        comments.append(words)
    return comments
