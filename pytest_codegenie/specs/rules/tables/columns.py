"""Work out which column of a table is which: by its header where we know the word, or else by its cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pytest_codegenie.specs.ids import IdRules, is_case_id
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.references import find_references
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.tables.headers import HeaderRole, header_name, header_role
from pytest_codegenie.specs.rules.vocabulary import CRITERIA, OTHER_THINGS, REQUIREMENT_WORD, USER_STORY

_SAMPLE_ROWS = 200
# The IDs under these are names in code, such as `LOG_LEVEL_2`.
_CODE_HEADER = re.compile(
    r"(?:(?:env|environment|config|configuration) )?(?:variable|var|setting|parameter|constant|flag|option)s?"
    r"(?: name)?"
)
_CITING_HEADER = re.compile(
    r"relat|mitigat|address|cover|satisf|trace|affect|link|\bby$|\b(?:requirements|reqs|frs|refs|see)$"
)


@dataclass
class Columns:
    """The columns of a table. Each number is the index of a column."""

    names: list[str]
    #: What each header says, whatever the cells under it hold.
    roles: list[HeaderRole | None]
    #: The column of requirement IDs.
    requirement: int | None = None
    title: int | None = None
    text: int | None = None
    tests: list[int] = field(default_factory=list)
    #: The column of the one case that each row is about, in a matrix from test to requirement.
    case: int | None = None
    #: The rows are about something else, such as attacks or decisions, and only cite requirements.
    only_cites: bool = False
    #: What is around the table, or what its texts say, shows that its rows are requirements.
    is_announced: bool = False
    #: The headers as they are written.
    headers: list[str] = field(default_factory=list)

    def with_role(self, *roles: HeaderRole | None) -> list[int]:
        """Return the columns whose header has one of the roles."""
        return [index for index, role in enumerate(self.roles) if role in roles]

    @property
    def criteria(self) -> int | None:
        """The column of the text, if that is headed "Acceptance criteria" and the statement is the title."""
        if self.text is not None and self.title is not None and CRITERIA.search(self.names[self.text]):
            return self.text
        return None

    @property
    def says_requirements(self) -> bool:
        """Whether the headers say that the rows are requirements."""
        return any(REQUIREMENT_WORD.search(name) for name in self._main_names)

    @property
    def says_other_things(self) -> bool:
        """Whether the headers say that the rows are hazards, risks or tasks, which have IDs and text too."""
        if self.says_requirements:
            return False
        return any(OTHER_THINGS.fullmatch(name.removesuffix(" id")) for name in self._main_names)

    @property
    def _main_names(self) -> list[str]:
        """The headers of the ID, title and text columns."""
        return [self.names[index] for index in (self.requirement, self.title, self.text) if index is not None]


def classify_columns(header: list[str], rows: list[list[str]], id_rules: IdRules) -> Columns:
    """Return which columns hold the IDs, the titles, the texts and the tests."""
    names = [header_name(cell) for cell in header]
    columns = Columns(names, [header_role(name) for name in names], headers=header)
    sample = _CellSample(rows, len(header), id_rules)
    id_columns = _choose_id_and_test_columns(columns, sample)
    _choose_title_and_text_columns(columns, sample, id_columns)
    if _has_one_case_per_row(columns, sample):
        columns.case = columns.tests[0]
    columns.only_cites = _only_cites(columns, sample)
    return columns


class _CellSample:
    """The filled cells of each column, from rows spread evenly over the table."""

    def __init__(self, rows: list[list[str]], width: int, id_rules: IdRules) -> None:
        self.id_rules = id_rules
        self.cells: list[list[str]] = []
        sampled_rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
        for column in range(width):
            self.cells.append([row[column] for row in sampled_rows if plain(row[column]).strip("-–— ")])

    def share_of_ids(self, column: int) -> float:
        return self._share(column, self._starts_with_id)

    def is_mostly_tests(self, column: int) -> bool:
        return self._share(column, self._starts_with_test) >= 0.5

    def is_mostly_prose(self, column: int) -> bool:
        return self._share(column, _is_prose) >= 0.5

    def is_mostly_stories(self, column: int) -> bool:
        return self._share(column, lambda cell: USER_STORY.match(plain(cell)) is not None) >= 0.5

    def is_list_of_ids(self, cell: str) -> bool:
        if parse_leading_id(cell, self.id_rules):
            return False
        return len(find_references(plain(cell), self.id_rules, line=None).ids) > 1

    def total_length(self, column: int) -> int:
        return sum(map(len, self.cells[column]))

    def _share(self, column: int, predicate: Callable[[str], bool]) -> float:
        cells = self.cells[column]
        return sum(map(predicate, cells)) / (len(cells) or 1)

    def _starts_with_id(self, cell: str) -> bool:
        if parse_leading_id(cell, self.id_rules):
            return True
        # A list of IDs counts too.
        return bool(self.id_rules.opening(plain(cell[:200]).lstrip("`[")))

    def _starts_with_test(self, cell: str) -> bool:
        first_word = plain(cell).partition(" ")[0][:300]
        found = find_references(first_word, self.id_rules, line=None)
        if found.tests or found.files:
            return True
        return any(is_case_id(identifier.replace("*", "1")) for identifier in found.ids)


def _is_prose(cell: str) -> bool:
    """Return whether the cell has two words or, in a script without spaces, five letters."""
    text = plain(cell)
    words = [word for word in text.split() if word.strip(".,;:()").isalpha()]
    return len(words) >= 2 or (not text.isascii() and sum(map(str.isalpha, text)) >= 5)


def _choose_id_and_test_columns(columns: Columns, sample: _CellSample) -> list[int]:
    """Set `columns.tests` and `columns.requirement`. Return every column that could have been the latter."""
    undecided = columns.with_role("id", "requirement", "other_thing", None)
    id_shares = {column: sample.share_of_ids(column) for column in undecided}
    id_columns = []
    for column, share in id_shares.items():
        # Under a header that we know, a few IDs are enough.
        if share >= 0.5 or (columns.roles[column] and share >= 0.01):
            id_columns.append(column)

    columns.tests = columns.with_role("tests", "evidence")
    header_says_requirements = "requirement" in columns.roles or any(
        columns.names[column].startswith("req") for column in columns.with_role("id")
    )
    for column in undecided:
        has_other_id_column = any(other != column for other in id_columns)
        # `TEST-01` is a requirement, about testing, where the header says so and nothing else is one.
        if sample.is_mostly_tests(column) and (has_other_id_column or not header_says_requirements):
            columns.tests.append(column)
    columns.tests.sort()

    id_columns = [column for column in id_columns if column not in columns.tests]
    if id_columns:
        columns.requirement = min(
            id_columns, key=lambda column: (id_shares[column] < 0.5, columns.roles[column] != "id", column)
        )
        return id_columns
    # The ID may share its cell with the text.
    text_column = _first(columns.with_role("title", "text"))
    if text_column is not None and sample.share_of_ids(text_column) > 0.5:
        columns.requirement = text_column
        return [text_column]
    return []


def _choose_title_and_text_columns(columns: Columns, sample: _CellSample, id_columns: list[int]) -> None:
    """Set `columns.title` and `columns.text`."""
    unused = []
    for column in range(len(columns.names)):
        is_used = column == columns.requirement or column in columns.tests
        if not is_used and (column not in id_columns or sample.is_mostly_prose(column)):
            unused.append(column)

    def unused_with_role(*roles: HeaderRole | None) -> list[int]:
        return [column for column in unused if columns.roles[column] in roles]

    columns.title = _first(unused_with_role("title"))
    texts = [column for column in unused_with_role("text", "requirement") if sample.cells[column]]
    if texts:
        columns.text = texts[0]
        # Of two texts, a shorter first one is the title.
        second_is_longer = len(texts) > 1 and sample.total_length(texts[1]) > sample.total_length(texts[0])
        if second_is_longer and columns.title is None:
            columns.title, columns.text = texts[:2]
    elif unused_with_role("other_thing") and not columns.says_requirements:
        columns.text = unused_with_role("other_thing")[0]
    elif columns.names == ["", ""]:
        columns.text = max(unused, key=sample.total_length, default=None)
    else:
        prose = filter(sample.is_mostly_prose, unused_with_role(None))
        columns.text = max(prose, key=sample.total_length, default=None)
    if columns.text is None:
        # A column headed "Story" may name a story, or tell it.
        columns.text = _first(filter(sample.is_mostly_stories, unused))


def _has_one_case_per_row(columns: Columns, sample: _CellSample) -> bool:
    """Return whether the rows are about cases, and not about requirements."""
    if not columns.tests:
        return False
    if columns.requirement is None:
        return True
    test_column = columns.tests[0]
    if test_column > columns.requirement:
        return False
    for cell in sample.cells[test_column]:
        found = find_references(plain(cell), sample.id_rules, line=None)
        if len(found.ids) + len(found.tests) > 1:
            return False

    # What is left to tell is whether the text describes the case or the requirement.
    text_column = columns.text
    if text_column is None:
        text_column = columns.title
    if text_column is None:
        return True
    if REQUIREMENT_WORD.search(columns.names[text_column]) or columns.names[test_column].endswith("s"):
        return False
    id_lists = [
        find_references(plain(cell), sample.id_rules, line=None).ids
        for cell in sample.cells[columns.requirement]
    ]
    has_one_id_per_row = all(len(ids) == 1 for ids in id_lists)
    has_one_row_per_id = has_one_id_per_row and len({ids[0] for ids in id_lists}) == len(id_lists)
    return text_column < columns.requirement or not has_one_row_per_id


def _only_cites(columns: Columns, sample: _CellSample) -> bool:
    """Return whether the column of IDs points at requirements, and the text is not theirs."""
    if columns.requirement is None or columns.tests:
        return False
    cells = sample.cells[columns.requirement]
    name = columns.names[columns.requirement]
    if _CODE_HEADER.fullmatch(name) and not any("-" in cell for cell in cells):
        return True
    has_lists = any(sample.is_list_of_ids(cell) for cell in cells)
    header_says_so = _CITING_HEADER.search(name) is not None
    has_repeats = len(set(cells)) < len(cells) and not name.endswith("id")
    if columns.text is None or columns.text > columns.requirement:
        is_side_column = columns.requirement > 0 and bool(name) and columns.roles[columns.requirement] is None
        return has_lists and (header_says_so or (is_side_column and has_repeats))
    return has_lists or has_repeats or header_says_so


def _first(columns: Iterable[int]) -> int | None:
    return next(iter(columns), None)
