"""What the directives of Sphinx documents mean, in reStructuredText and in MyST. None is ever run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from textwrap import dedent

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.ids import DEFAULT_RULES, is_case_id, prefix
from pytest_codegenie.specs.model import Document
from pytest_codegenie.specs.readers.tools.item_entries import (
    add_other_fields,
    entry_from_item,
    missing_id_finding,
    one_line,
)
from pytest_codegenie.specs.readers.tools.item_kinds import (
    is_no_requirement,
    is_test,
    leads_to_child,
    leads_to_parent,
)
from pytest_codegenie.specs.rules.entries import SpecEntry

_OPTION = re.compile(r":(?P<name>[\w-][\w .-]*):(?:\s+(?P<value>.*))?")
_ID_OPTIONS = ("id", "uid", "reqid")
_LOOKS = ("collapse", "hide", "layout", "style", "class", "template", "pre_template", "post_template")
# Their content is code, data or a list of other things.
_NOT_PROSE = re.compile(
    r"code(?:-block|-cell)?|sourcecode|highlight|literalinclude|parsed-literal|doctest|test(?:code|output|setup)"
    r"|math|raw|uml|plantuml|mermaid|graphviz|(?:di)?graph|toctree|autosummary|index|meta|program-output"
    r"|need(?!s?$|-example)[\w-]*|item-(?!def)[\w-]+|test-(?:file|report|env|results)"
)
_NEEDS_AN_ID = re.compile(r"(?:.*[_-])?(?:[a-z]{0,4}req|requirement)|spec|need|story")
_TEST_LINKS = re.compile(r"(?:fully_|partially_)?(?:tests|verifies|validates|checks)")
_TESTED_LINKS = re.compile(r"(?:tested|verified|validated)[_ -]?by")
_LINK_TARGET = re.compile(r"[^\s,;\[\]]+(?:\[[^\[\]]*\])?")


@dataclass
class Directive:
    """A directive, taken apart."""

    name: str
    line: int
    argument: str
    options: dict[str, str] = field(default_factory=dict)
    body: str = ""
    body_line: int = 0

    @property
    def holds_prose(self) -> bool:
        return _NOT_PROSE.fullmatch(self.name) is None

    @property
    def included_path(self) -> str:
        """The file whose text or needs it brings in, if there is one."""
        if self.name in ("include", "mdinclude", "needimport") and not self.argument.startswith("<"):
            return self.argument
        if self.name == "csv-table":
            return self.options.get("file", "")
        return ""


def parse_directive(name: str, line: int, argument: str, content: list[str]) -> Directive:
    """Return the directive that starts at `line`, and has these lines of content after that one."""
    directive = Directive(name.lower().rpartition(":")[2], line, argument.strip())
    head_length = content.index("") if "" in content else len(content)
    first = next((index for index in range(head_length) if _OPTION.fullmatch(content[index])), None)
    used = 0
    if first is not None:
        # A long title goes on up to the options.
        directive.argument = " ".join([directive.argument, *map(str.strip, content[:first])]).strip()
        used = first + _read_options(content[first:head_length], directive.options)
    directive.body = dedent("\n".join(content[used:]))
    directive.body_line = line + 1 + used
    return directive


def _read_options(lines: list[str], options: dict[str, str]) -> int:
    """Add the options that the lines start with, and return how many lines they take."""
    name = ""
    for index, line in enumerate(lines):
        option = _OPTION.fullmatch(line)
        if option:
            name = option["name"].lower()
            options[name] = option["value"] or ""
        elif line.startswith(" "):
            options[name] = f"{options[name]} {line.strip()}".strip()
        else:
            return index
    return len(lines)


class DeclaredItems:
    """The needs of sphinx-needs, and the items of mlx.traceability, in one file."""

    def __init__(self, path: str) -> None:
        self._findings: list[Finding] = []
        self._includes: dict[str, int] = {}
        self._path = path
        self._entries: dict[str, SpecEntry] = {}
        #: The needs that are code, risks or the like.
        self._other_ids: set[str] = set()
        self._links: list[tuple[SpecEntry, str, str]] = []

    def entry_for(self, directive: Directive) -> SpecEntry | None:
        """Return the requirement or case that the directive declares, if it declares one."""
        if directive.included_path:
            self._includes.setdefault(directive.included_path, directive.line)
        identifier, title = _id_and_title(directive)
        if not identifier:
            if _NEEDS_AN_ID.fullmatch(directive.name):
                self._findings.append(missing_id_finding(Source(self._path, directive.line), ":id:"))
            return None
        is_case = is_test(directive.name) or (directive.name == "item" and _is_test_item(identifier))
        if not is_case and is_no_requirement(directive.name):
            self._other_ids.add(identifier)
            return None
        entry = entry_from_item(identifier, directive.line, title, "", directive.options.get("status", ""))
        entry.form = ("directive",)
        add_other_fields(entry, directive.options, (*_ID_OPTIONS, *_LOOKS))
        if is_case:
            entry.kind = "case"
        self._entries.setdefault(entry.id, entry)
        for name, value in directive.options.items():
            self._links += [(entry, name, target.partition("[")[0]) for target in _LINK_TARGET.findall(value)]
        return entry

    def add_findings_and_includes(self, document: Document) -> None:
        """Tell the document of the needs that have no ID, and of the files that the directives bring in."""
        document.findings += self._findings
        document.includes |= self._includes

    def link(self) -> None:
        """Give the entries their parents and cases, once all are known."""
        upwards: dict[tuple[str, str], SpecEntry] = {}
        for entry, name, written in self._links:
            target = self._whole_need(written)
            other = self._entries.get(target)
            is_upward = name == "links" or leads_to_parent(name)
            if target in self._other_ids:
                continue
            if entry.kind == "case":
                if is_upward or _TEST_LINKS.fullmatch(name):
                    entry.covers.append(target)
            elif other and other.kind == "case":
                if is_upward or name == "tests" or _TESTED_LINKS.fullmatch(name):
                    entry.cases.append(target)
            elif is_upward:
                upwards[entry.id, target] = entry
            elif other and leads_to_child(name):
                upwards[target, entry.id] = other
        for (child, parent), entry in upwards.items():
            # Two needs that link each other are related, but neither is above the other.
            if (parent, child) not in upwards:
                entry.parents.append(parent)

    def _whole_need(self, target: str) -> str:
        """Return the ID of the need that a link to a part, such as `REQ_1.a`, leads to."""
        whole = target.rpartition(".")[0]
        if target not in self._entries and whole in self._entries:
            return whole
        return target


def _is_test_item(identifier: str) -> bool:
    """Return whether an item's ID, such as `UTEST-1` or `UTEST_STOP`, says that it is a test."""
    return is_case_id(identifier) or is_test(prefix(identifier))


def _id_and_title(directive: Directive) -> tuple[str, str]:
    if directive.name == "item":
        identifier, _, caption = directive.argument.partition(" ")
        return one_line(identifier), caption
    if directive.holds_prose:
        for name in _ID_OPTIONS:
            if directive.options.get(name):
                return one_line(directive.options[name]), directive.argument
    # A project's own directive may take the ID as its argument.
    identifier = DEFAULT_RULES.opening(directive.argument) or ""
    if identifier and (_NEEDS_AN_ID.fullmatch(directive.name) or directive.name in _ID_OPTIONS):
        return identifier, directive.argument.removeprefix(identifier).lstrip(" :-–—")
    return "", ""
