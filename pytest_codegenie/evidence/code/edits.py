"""What differs between two states of a project's files."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from typing import Literal, NamedTuple

from pytest_codegenie.trace.code_map import FileCode


class Edit(NamedTuple):
    """One difference, by whom it concerns."""

    #: Those who run a `function`, import a `module` or read an `input`, or else `everyone`.
    kind: Literal["function", "module", "input", "everyone"]
    path: str
    #: A phrase, such as "tax in shop.py changed".
    what: str
    function: str = ""
    #: The file or function was not there before.
    is_new: bool = False
    is_test: bool = False


def edits_between(
    old: Mapping[str, FileCode], new: Mapping[str, FileCode], shared: Container[str]
) -> list[Edit]:
    """Return the edits that lead from one state to the other. Every test rests on the `shared` files."""
    edits: list[Edit] = []
    for path in sorted(old.keys() | new.keys()):
        before, after = old.get(path), new.get(path)
        if before is not None and after is not None and before.fingerprint == after.fingerprint:
            continue
        if path in shared:
            edits.append(Edit("everyone", path, f"{path} changed"))
        elif not path.endswith(".py"):
            edits.append(Edit("input", path, f"{path} changed"))
        elif after is None:
            edits.append(Edit("module", path, f"{path} was removed or renamed"))
        elif before is None:
            edits.append(Edit("module", path, f"{path} is new", is_new=True))
            edits += _function_edits(path, FileCode(""), after)
        else:
            if before.top != after.top:
                edits.append(Edit("module", path, f"code outside the bodies of functions changed in {path}"))
            edits += _function_edits(path, before, after)
    return edits


def _function_edits(path: str, before: FileCode, after: FileCode) -> Iterator[Edit]:
    for name in sorted(before.functions.keys() - after.functions.keys()):
        if before.functions[name].is_test:
            yield Edit("function", path, f"{name} in {path} was removed", name, is_test=True)
        else:
            yield Edit("module", path, f"{name} in {path} was removed or renamed")
    for name, now in after.functions.items():
        then = before.functions.get(name)
        if then is None:
            yield Edit("function", path, f"{name} in {path} is new", name, is_new=True, is_test=now.is_test)
            continue
        if then.header != now.header and not (then.is_test and now.is_test):
            yield Edit("module", path, f"the signature, decorators or docstring of {name} in {path} changed")
        if (then.header, then.body) != (now.header, now.body):
            yield Edit(
                "function", path, f"{name} in {path} changed", name, is_test=then.is_test and now.is_test
            )
