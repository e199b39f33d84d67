"""Which column of a table is which. Headers decide where we know the word, and content elsewhere."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_codegenie.specs.ids import IdRules, is_case_id
from pytest_codegenie.specs.rules.marked import plain
from pytest_codegenie.specs.rules.openers import parse_opener
from pytest_codegenie.specs.rules.references import find_references
from pytest_codegenie.specs.rules.vocabulary import OTHER_THINGS, REQUIREMENT_WORD

_SAMPLE_ROWS = 200
# The first match wins, so "Test description" is about tests and "Parent ID" is no ID column.
_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        "parents": r"^(?:parents?|derived from|refines|traces? up)\b",
        "status": r"^(?:(?:req(?:uirement)? )?(?:status|state)|estado|statut|stato|状態|状态|статус)$",
        "case_text": r"^(?:test|tc)(?: case)? (?:description|title|summary|objective)$|^scenario$",
        "steps": r"^(?:(?:test )?steps|given|when|then|expected(?: results?| outcome)?)$",
        "aside": r"\b(?:test|verification) (?:method|type|level|status|result)s?\b|^use cases?$",
        "tests": r"\btests?\b|^(?:tcs?|cases?)\b|\btestf[aä]ll|\bpruebas?\b|\btestes\b|テスト|测试|тест",
        "evidence": r"^(?:verified|covered|tested|validated) by$|^(?:verification|evidence|coverage)\b",
        "elsewhere": r"^(?:task|story|epic|commit|ticket)s? (?:ids?|refs?)$",
        "id": r"(?:^| )(?:u?ids?|identifier|key|ref|no|nr|number)$|^(?:#|req|reqid|fr|ac|covers|verifies)$",
        "title": r"^(?:req(?:uirement)? )?(?:title|name|titel|t[ií]tulo|titre)$",
        "text": r"\b(?:description|statement|text|summary|shall|behaviou?r|desc|content)\b"
        r"|^(?:beschreibung|descri[pçz]\w+|説明|内容|描述|описание|설명)",
        "note": r"\b(?:notes?|comments?|remarks?|rationale|priority|phases?|owner|assignee|type|category"
        r"|source|implement\w*|design|components?|modules?|files?|tasks?|sections?|dependenc\w+|depends"
        r"|blocks|date|version|method|results?|validation|location|stor(?:y|ies)|epics?|milestones?"
        r"|sprint|code|how|where|commits?|plans?|status|gaps?|links?|related|approach|addressed)\b",
    }.items()
}
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def header_name(cell: str) -> str:
    words = _CAMEL_HUMP.sub(" ", plain(cell)[:100]).lower().replace("(s)", "s")
    return " ".join(re.sub(r"[_\-`.:*]", " ", words).split())


def header_role(name: str) -> str | None:
    for role, pattern in _ROLES.items():
        if role == "note" and REQUIREMENT_WORD.search(name) and not pattern.search(name):
            return "requirement"
        if pattern.search(name):
            return role
    return "other" if OTHER_THINGS.fullmatch(name) else None


@dataclass
class Columns:
    names: list[str]
    roles: list[str | None]
    requirement: int | None = None
    title: int | None = None
    text: int | None = None
    tests: list[int] = field(default_factory=list)
    #: The column of the one case that each row is about, in a matrix from test to requirement.
    case: int | None = None

    def having(self, *roles: str | None) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]

    @property
    def says_requirements(self) -> bool:
        return any(REQUIREMENT_WORD.search(self.names[i]) for i in self._subject_columns)

    @property
    def says_other_things(self) -> bool:
        """A table of hazards, risks or tasks, which has IDs and text like any other."""
        names = [self.names[i].removesuffix(" id") for i in self._subject_columns]
        return not self.says_requirements and any(OTHER_THINGS.fullmatch(name) for name in names)

    @property
    def _subject_columns(self) -> list[int]:
        return [i for i in (self.requirement, self.title, self.text) if i is not None]


def classify(header: list[str], rows: list[list[str]], rules: IdRules) -> Columns:
    names = [header_name(cell) for cell in header]
    columns = Columns(names, [header_role(name) for name in names])
    step = len(rows) // _SAMPLE_ROWS + 1
    cells = [[row[i] for row in rows[::step] if plain(row[i]).strip("-–— ")] for i in range(len(header))]

    def share(index: int, holds: Callable[[str], bool]) -> float:
        return sum(map(holds, cells[index])) / (len(cells[index]) or 1)

    def opens_with_test(cell: str) -> bool:
        found = find_references(plain(cell).partition(" ")[0][:300], rules)
        return bool(found.tests or found.files) or any(is_case_id(i.replace("*", "1")) for i in found.ids)

    def opens_with_id(cell: str) -> bool:
        return parse_opener(cell, rules) is not None or bool(rules.opening(plain(cell[:200]).lstrip("`[")))

    unclaimed = columns.having("id", "requirement", "other", None)
    columns.tests = columns.having("tests", "evidence")
    about_requirements = columns.having("requirement") + [
        i for i in columns.having("id") if names[i].startswith("req")
    ]
    candidates = [i for i in unclaimed if share(i, opens_with_id) >= (0.01 if columns.roles[i] else 0.5)]
    for index in unclaimed:
        others = [i for i in candidates if i != index]
        # `TEST-01` is a requirement, about testing, where the header says so and nothing else is one.
        if share(index, opens_with_test) >= 0.5 and (others or not about_requirements):
            columns.tests.append(index)
    columns.tests.sort()
    candidates = [i for i in candidates if i not in columns.tests]
    if not candidates:
        candidates = [i for i in columns.having("title", "text")[:1] if share(i, opens_with_id) > 0.5]
    if candidates:
        columns.requirement = min(
            candidates, key=lambda i: (share(i, opens_with_id) < 0.5, columns.roles[i] != "id", i)
        )

    free = [i for i in range(len(header)) if i != columns.requirement and i not in columns.tests]
    free = [i for i in free if i not in candidates or share(i, _is_prose) >= 0.5]
    columns.title = next((i for i in free if columns.roles[i] == "title"), None)
    worded = [i for i in free if columns.roles[i] in ("text", "requirement") and cells[i]]
    unnamed = [i for i in free if columns.roles[i] is None and share(i, _is_prose) >= 0.5]
    if len(header) == 2 and not any(names):
        unnamed = free
    others = [i for i in free if columns.roles[i] == "other"]
    if worded:
        columns.text = worded[0]
        if (
            len(worded) > 1
            and columns.title is None
            and _length(cells[worded[1]]) > _length(cells[worded[0]])
        ):
            columns.title, columns.text = worded[:2]
    elif others and not columns.says_requirements:
        columns.text = others[0]
    elif unnamed:
        columns.text = max(unnamed, key=lambda i: _length(cells[i]))
    columns.case = _case_column(columns, cells, rules)
    return columns


def _case_column(columns: Columns, cells: list[list[str]], rules: IdRules) -> int | None:
    if not columns.tests:
        return None
    first = columns.tests[0]
    if columns.requirement is None:
        return first
    if first > columns.requirement:
        return None
    for cell in cells[first]:
        found = find_references(plain(cell), rules)
        if len(found.ids) + len(found.tests) > 1:
            return None
    described = columns.text if columns.text is not None else columns.title
    if described is None:
        return first
    if REQUIREMENT_WORD.search(columns.names[described]) or columns.names[first].endswith("s"):
        return None
    listed = [find_references(plain(cell), rules).ids for cell in cells[columns.requirement]]
    one_each = all(len(ids) == 1 for ids in listed) and len({ids[0] for ids in listed}) == len(listed)
    return first if described < columns.requirement or not one_each else None


def _is_prose(cell: str) -> bool:
    text = plain(cell)
    words = [word for word in text.split() if word.strip(".,;:()").isalpha()]
    return len(words) >= 2 or (not text.isascii() and sum(map(str.isalpha, text)) >= 5)


def _length(cells: list[str]) -> int:
    return sum(map(len, cells))
