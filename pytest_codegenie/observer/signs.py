"""The things that a test may do which limit what mutation can say about it."""

from __future__ import annotations

import os
import re
from enum import StrEnum
from functools import cache


class Sign(StrEnum):
    """One such thing."""

    EXPECTS_EXCEPTION = "expects-exception"
    CHILD_PROCESS = "child-process"
    NETWORK = "network"
    #: Its lines were not measured.
    UNWATCHED = "unwatched"
    SOURCE_INTERDICT = "source-interdict"
    MEMORY_LIMIT = "memory-limit"
    #: Its own body defines a class.
    OWN_CLASS = "own-class"


# The calls that show a sign: a pattern for the end of the file's path, and one for the function's name.
# The kit's functions are known by their public names, wherever in the package they are defined.
_CALLS = {
    Sign.EXPECTS_EXCEPTION: (
        r"_pytest/(raises|python_api|recwarn)|unittest/case",
        r"raises|warns|deprecated_call|Raises(Exc|Group)\.__enter__|TestCase\.assert(Raises|Warns)(Regex)?",
    ),
    Sign.CHILD_PROCESS: ("multiprocessing/process", r"BaseProcess\.start"),
    Sign.SOURCE_INTERDICT: ("pytest_codegenie/.+", "assert_source_forbids"),
    Sign.MEMORY_LIMIT: ("pytest_codegenie/.+", r"assert_peak_memory\.__enter__"),
}


@cache
def signs_in_file(file: str) -> list[tuple[Sign, re.Pattern[str]]]:
    """Return the signs that a call into this file can show, each with the functions that show it."""
    path = file.replace(os.sep, "/")
    found = []
    for sign, (files, functions) in _CALLS.items():
        if re.search(rf"/({files})\.py$", path):
            found.append((sign, re.compile(functions)))
    return found
