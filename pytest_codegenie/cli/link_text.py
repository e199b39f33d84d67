"""What `codegenie link` prints."""

from __future__ import annotations

from collections import Counter

from pytest_codegenie._util.words import plural
from pytest_codegenie.commands.link.model import Citation, LinkResult, Suggestion, UnlinkedTest
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.storage.locations import REJECTED_FILE

_MOST_TESTS = 20
_PLACES = {
    "name": "its name",
    "docstring": "its docstring",
    "parameter": "a parameter's ID",
    "comment": "a comment",
    "class": "its class",
    "module": "its module",
}


def listing(result: LinkResult, terminal: Terminal) -> list[str]:
    """Return the unlinked tests with their citations or suggestions, and what to do next."""
    if not result.total:
        return terminal.say("No test was found.")
    if not result.tests:
        return terminal.say(f"No test is unlinked, of {result.total}.")
    shown = result.tests
    if not terminal.verbose:
        shown = shown[:_MOST_TESTS]
    lines = []
    for test in shown:
        lines += terminal.say(test.nodeid)
        for citation in test.citations:
            lines += terminal.say(f"  {_cites(citation)}", _colour_of(citation))
        if _state_of(test) != "cites":
            for suggestion in test.suggested:
                lines += terminal.say(
                    f"  maybe {suggestion.key}: {terminal.brief(result.titles[suggestion.key])}"
                )
                lines += terminal.say(f"    {reasons(suggestion)}", "dim")
        if not test.citations and not test.suggested:
            lines += terminal.say("  shares no word with a requirement", "dim")
    if len(shown) < len(result.tests):
        lines += terminal.say(f"and {len(result.tests) - len(shown)} more; -v shows all", "dim")
    lines += ["", *terminal.say(f"Unlinked: {len(result.tests)} of {plural(result.total, 'test')}.")]
    return lines + _next_steps(result.tests, terminal)


def likeliest_tests(result: LinkResult, terminal: Terminal) -> list[str]:
    """Return the tests that `--for` found."""
    if not result.tests:
        return terminal.say("No unlinked test cites it or shares a word with it.")
    key = result.tests[0].suggested[0].key
    lines = terminal.say(f"{key}: {terminal.brief(result.titles[key])}")
    for test in result.tests:
        lines += terminal.say(f"  {test.nodeid}")
        lines += terminal.say(f"    {reasons(test.suggested[0])}", "dim")
    return [*lines, "", *terminal.say(f"To link one, run `codegenie link TEST --to {key}`.")]


def changes(result: LinkResult, terminal: Terminal) -> list[str]:
    """Return what was written, and what is left."""
    marked = {marker.nodeid for marker in result.markers}
    lines = []
    if result.rejected:
        lines += terminal.say(
            f"Rejected {plural(len(result.rejected), 'link')}. Commit {REJECTED_FILE}, which keeps the list."
        )
    if marked:
        counts = f"{plural(len(result.markers), 'link')} to {plural(len(marked), 'test')}"
        lines += terminal.say(f"Added {counts}, in {terminal.names(result.files)}.")
    if not lines:
        lines = terminal.say("No marker was added.")
    left = [test for test in result.tests if test.nodeid not in marked]
    if left:
        lines += terminal.say(f"Still unlinked: {len(left)} of {plural(result.total, 'test')}.")
        lines += _next_steps([test for test in left if _state_of(test) != "cites"], terminal)
    if marked:
        lines += terminal.say("For the matrix, run `pytest --req-matrix`.")
    return lines


def _cites(citation: Citation) -> str:
    if citation.doubt:
        return f"names {citation.id} in {_PLACES[citation.place]}, but {citation.doubt}"
    return f"cites {citation.keys[0]} in {_PLACES[citation.place]}"


def _colour_of(citation: Citation) -> str:
    if citation.doubt:
        return "yellow"
    return ""


def reasons(suggestion: Suggestion) -> str:
    """Return a suggestion's score and reasons."""
    return f"{suggestion.score:.2f}: {', '.join(suggestion.because)}"


def _state_of(test: UnlinkedTest) -> str:
    """Return which step would link the test."""
    own = [citation for citation in test.citations if citation.place != "module"]
    if any(not citation.doubt for citation in own):
        return "cites"
    if not own and any(not citation.doubt for citation in test.citations):
        return "module"
    if any(len(citation.keys) > 1 for citation in test.citations):
        return "ambiguous"
    if test.suggested:
        return "suggested"
    return "nothing"


def _next_steps(tests: list[UnlinkedTest], terminal: Terminal) -> list[str]:
    steps = {
        "cites": "with a citation: `codegenie link --write` adds the markers, and --diff shows them first.",
        "module": "whose module has a citation: `codegenie link --write --modules` adds those too.",
        "ambiguous": "with an ID that several specs define: set test_specs, or choose in `link --review`.",
        "suggested": "with suggestions only: go through them with `codegenie link --review`.",
    }
    counts = Counter(map(_state_of, tests))
    lines = []
    for state, step in steps.items():
        if counts[state]:
            lines += terminal.say(f"  {counts[state]} {step}")
    return lines
