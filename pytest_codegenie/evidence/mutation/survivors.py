"""Work out the edit that a mutant makes, at the lines of the user's own file."""

from __future__ import annotations

import json
from pathlib import Path

from pytest_codegenie.evidence.mutation.fingerprints import FileState, real_name
from pytest_codegenie.evidence.mutation.mutants import Mutant
from pytest_codegenie.evidence.mutation.store import Survivor
from pytest_codegenie.evidence.mutation.uncovering import (
    CALL_LEFT_OUT,
    CALL_MADE,
    RAISE_LEFT_OUT,
    RAISE_MADE,
    RESULT_GIVEN,
    RESULT_LEFT_OUT,
)

_IN_ITS_PLACE = {CALL_LEFT_OUT: "pass", RAISE_LEFT_OUT: "pass", RESULT_LEFT_OUT: "None"}


class RewrittenFile:
    """A file as mutmut rewrote it: with a copy of each function, and another for each of its mutants."""

    def __init__(self, file: Path, original: FileState) -> None:
        self._original = original
        self._lines = file.read_text("utf-8").split("\n")
        #: The first and last line of each copy, by the name that mutmut gave it.
        self._spans = json.loads(Path(f"{file}.spans").read_bytes())["spans"]

    def survivor(self, mutant: Mutant) -> Survivor:
        """Return the lines in which the mutant differs from mutmut's unchanged copy of its function."""
        # Both copies end where the user's function does, which gives the line numbers.
        function = ""
        last_line = mutant.lines[-1]
        functions = self._original.functions_at(mutant.lines)
        if functions:
            function = functions[0]
            last_line = self._original.functions[function].last
        mutated_copy = mutant.name.rpartition(".")[2]
        unchanged_copy = f"{mutated_copy.rpartition('_')[0]}_orig"
        before = self._lines_of(unchanged_copy, function)
        after = self._lines_of(mutated_copy, function)

        # Blank lines and comments at the end are not counted as part of the user's function.
        while before and after and before[-1] == after[-1] and _is_blank_or_comment(before[-1]):
            del before[-1], after[-1]
        while before and after and before[-1] == after[-1]:
            del before[-1], after[-1]
            last_line -= 1
        while before and after and before[0] == after[0]:
            del before[0], after[0]
        line = last_line - len(before) + 1
        left_out = [mark for mark in _IN_ITS_PLACE if after and mark in after[0]]
        if left_out:
            # The whole statement goes, although only its first line differs.
            start = self._lines_of(mutated_copy, function).index(after[0])
            before = self._lines_of(unchanged_copy, function)[start : start + len(mutant.lines)]
            after = [after[0].partition(left_out[0])[0] + _IN_ITS_PLACE[left_out[0]]]
        return Survivor(mutant.path, function, line, before, after)

    def _lines_of(self, copy: str, function: str) -> list[str]:
        """Return the lines of one copy, under the function's real name."""
        first, last = self._spans[copy][:2]
        name = real_name(function).rpartition(".")[2]
        lines = [line.replace(copy, name) for line in self._lines[first - 1 : last]]
        return [
            line.replace(CALL_MADE, "").replace(RAISE_MADE, "").replace(RESULT_GIVEN, "") for line in lines
        ]


def _is_blank_or_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")
