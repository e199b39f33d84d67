"""The names by which checks and mocks are known."""

from __future__ import annotations

import ast
import re

from .syntax import dotted, last_name

#: Whoever defines it, a function of such a name is a check.
CHECK = re.compile(
    r"_*(?:assert\w*|Assert\w*|raises\w*|Raises\w+|warns|deprecated_call|fail(?:If|Unless)\w*)"
)
#: Production code has such names too, so these count only for a library's function.
LIBRARY_CHECK = re.compile(
    r"(?i)_*(?:check|verify|validate|expect|ensure|should|approve|snapshot|compare)\w*"
    r"|raise_for_status|\w*(?:fnmatch|re_match)_line\w*"
)
#: The checks of unittest, pytest-check and pytest, as they are written. They see only their arguments.
PLAIN_CHECK = re.compile(
    r"self\.assert(?:Not)?(?:True|False|Is\w*|In|\w*Equal|Less|Greater|Regex|Raises\w*|Warns\w*)"
    r"|check\.\w+|pytest\.(?:raises|warns)"
)
#: Checks that fail with pytest's own exception, which `except Exception` does not catch.
PYTEST_CHECKS = frozenset({"raises", "warns", "deprecated_call", "RaisesGroup", "RaisesExc"})

#: What a test sets on a mock to say what it gives.
MOCK_ORDERS = frozenset({"return_value", "side_effect"})
#: What a mock records of its use.
MOCK_RECORD = re.compile(
    r"called|(?:call|await)_(?:count|args|args_list)|(?:mock|method)_calls"
    r"|assert_(?:not_|any_|has_)?(?:call|await)\w*"
)
_MAKES_A_MOCK = re.compile(r"(?:NonCallable)?(?:Magic|Async|Property)?Mock|create_autospec|mock_open")


def makes_a_mock(node: ast.AST | None) -> bool:
    """Return whether this is a call such as `Mock()`."""
    return isinstance(node, ast.Call) and _MAKES_A_MOCK.fullmatch(last_name(node)) is not None


def is_patch(node: ast.AST | None) -> bool:
    """Return whether this is a call that puts something of the test's into other code."""
    if not isinstance(node, ast.Call):
        return False
    names = dotted(node.func)
    if names[-2:-1] == ["patch"]:
        return True
    # An HTTP client has a method `patch` too.
    if names[-1:] == ["patch"]:
        return len(names) == 1 or names[-2] in ("mock", "mocker")
    return names[:1] == ["monkeypatch"] and names[-1] in ("setattr", "setitem", "setenv")


def patched_name(call: ast.Call) -> list[str]:
    """Return the dotted name that a patch replaces, as far as it is written out."""
    names: list[str] = []
    for argument in call.args[:2]:
        if isinstance(argument, ast.Constant):
            return names + str(argument.value).split(".")
        names = dotted(argument)
    return []
