"""`codegenie link --review`: a requirement and a test side by side, and a question about each pair."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.cli.link_text import reasons
from pytest_codegenie.cli.output import Answer, print_text
from pytest_codegenie.commands.link.linker import Linker
from pytest_codegenie.commands.link.model import LinkResult, Marker, Suggestion
from pytest_codegenie.commands.link.suite import WrittenTest
from pytest_codegenie.config import Project
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.wrapping import safe_lines, width_of, wrap
from pytest_codegenie.specs.lookup import Item
from pytest_codegenie.specs.model import Requirement

_PROMPT = "[a]ccept, [s]kip, [r]eject for good, [n]ext test, [q]uit: "
_ANSWERS = ("accept", "skip", "reject", "next", "quit")
_BETWEEN_COLUMNS = " | "
# The heading, the reasons, the prompt and the blank lines between them.
_LINES_AROUND_COLUMNS = 7
_FEWEST_ROWS = 10


def review(
    project: Project, tests: Sequence[str], requirement: str | None, paths: Sequence[str], base: Path
) -> LinkResult:
    """Ask about each unlinked test. Every answer is written at once, so stopping loses none."""
    with garbage_collection_paused():
        linker = Linker(project, paths, base)
        unlinked = [test for test in linker.select(tests) if not test.is_linked]
        offers = _offers(linker, unlinked, requirement)
    result = LinkResult(total=len(unlinked), warnings=linker.warnings)
    if not offers:
        result.warnings.append("No unlinked test has a suggestion.")
    with suppress(EOFError, KeyboardInterrupt):
        for number, (test, suggestions) in enumerate(offers.items(), 1):
            if not _review_test(linker, test, suggestions, f"Test {number} of {len(offers)}", result):
                break
    print()
    return result


def _offers(
    linker: Linker, tests: list[WrittenTest], requirement: str | None
) -> dict[WrittenTest, list[Suggestion]]:
    """Return what to ask about each test: its citations that mean one thing, then its suggestions."""
    if requirement is not None:
        by_nodeid = {test.nodeid: test for test in tests}
        likeliest = linker.likeliest_tests(linker.requirement_to_test(requirement), tests)
        return {by_nodeid[each.nodeid]: each.suggested for each in likeliest}
    offers = {}
    for test in tests:
        cited = linker.keys_to_write(test, modules=True)
        suggestions = [Suggestion(key, 1.0, ["its ID is cited"]) for key in cited]
        suggestions += [each for each in linker.describe(test).suggested if each.key not in cited]
        if suggestions:
            offers[test] = suggestions
    return offers


def _review_test(
    linker: Linker, test: WrittenTest, suggestions: list[Suggestion], heading: str, result: LinkResult
) -> bool:
    """Ask about a test's suggestions until one is accepted. Return whether to go on to the next test."""
    # One marker links every test of a function that classes inherit.
    sharing = linker.suite.tests_under[test.definition]
    if any(marker.nodeid == test.nodeid for marker in result.markers):
        return True
    for number, suggestion in enumerate(suggestions, 1):
        item = linker.items[suggestion.key]
        notes = [f"Score {reasons(suggestion)}"]
        notes += [f"A marker also links {other.nodeid}." for other in sharing if other is not test]
        _show(f"{heading}, suggestion {number} of {len(suggestions)}: {test.nodeid}", item, test, notes)
        answer = _ask()
        if answer == "accept":
            problems = linker.mark({each: [item] for each in sharing}, result, write=True)
            print_text(Answer(warnings=problems), verbose=False)
            result.add_failures(problems)
            return True
        if answer == "reject":
            linker.reject([(test, item)])
            result.rejected.append(Marker(test.nodeid, item.key))
        elif answer != "skip":
            return answer == "next"
    return True


def _ask() -> str:
    """Return one of the answers, of which the first letter is enough. An empty line skips."""
    while True:
        print(_PROMPT, end="", flush=True)
        line = sys.stdin.readline()
        if not line:
            raise EOFError
        typed = line.strip().lower() or "skip"
        for answer in _ANSWERS:
            if answer.startswith(typed):
                return answer


def _show(heading: str, item: Item, test: WrittenTest, notes: list[str]) -> None:
    def text(terminal: Terminal) -> list[str]:
        lines = ["", *terminal.say(heading, "yellow"), "", *_side_by_side(item, test, terminal.width), ""]
        return lines + terminal.say("\n".join(notes))

    print_text(Answer(text=text), verbose=False)


def _side_by_side(item: Item, test: WrittenTest, width: int) -> list[str]:
    left_width = width * 2 // 5
    right_width = width - left_width - len(_BETWEEN_COLUMNS)
    left = wrap("\n".join([item.key, str(item.source), "", *_paragraphs(item)]), left_width)
    first = test.file.start_of_comments_above(test.scanned.line)
    source = "\n".join(test.file.lines[first - 1 : test.definition.end_lineno]).expandtabs(4)
    right = safe_lines(f"{test.source}\n\n{textwrap.dedent(source).strip()}")

    most_rows = max(shutil.get_terminal_size().lines - _LINES_AROUND_COLUMNS, _FEWEST_ROWS)
    columns = [_fitted(left, left_width, most_rows), _fitted(right, right_width, most_rows)]
    rows = []
    for words, code in zip_longest(*columns, fillvalue=""):
        padding = " " * (left_width - width_of(words))
        rows.append(f"{words}{padding}{_BETWEEN_COLUMNS}{code}".rstrip())
    return rows


def _paragraphs(item: Item) -> list[str]:
    if not isinstance(item, Requirement):
        return [item.title, *item.steps]
    if item.text.startswith(item.title.rstrip("…")):
        return [item.text]
    return [item.title, item.text]


def _fitted(lines: list[str], width: int, most_rows: int) -> list[str]:
    """Return the lines of a column, with a long one continued below and the overflow counted."""
    rows = []
    for line in lines:
        rows.append("")
        for character in line:
            if width_of(rows[-1] + character) > width:
                rows.append("  ")
            rows[-1] += character
    if len(rows) > most_rows:
        return [*rows[: most_rows - 1], f"({len(rows) - most_rows + 1} more lines)"]
    return rows
