"""Hooks for spec readers, report formats and skill providers. The built-in ones register the same way.

Put the implementations in a module, mark each with `hookimpl`, and name the module in the
`codegenie` entry-point group.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from pytest_codegenie.skills.providers import ProviderKind
    from pytest_codegenie.specs.model import Document, SpecFile
    from pytest_codegenie.trace.model import Trace

__all__ = ["ReportFormat", "SpecReader", "hookimpl"]

hookimpl = pluggy.HookimplMarker("codegenie")
_hookspec = pluggy.HookspecMarker("codegenie")


@dataclass(frozen=True)
class SpecReader:
    """A way to read requirements from one kind of file."""

    #: Lower-case endings of the file names that it is offered, such as `".md"`.
    suffixes: tuple[str, ...]
    #: Returns None to leave the file to the next reader. Raises `UnreadableError` for a damaged one.
    read: Callable[[SpecFile], Document | None]


@dataclass(frozen=True)
class ReportFormat:
    """A way to write a trace as a file."""

    #: The KIND of `--req-report=KIND`.
    kind: str
    #: The file's name under `reports/` when no path is given.
    default_name: str
    #: Gives the content as text or as bytes, whole or in pieces.
    render: Callable[[Trace], bytes | Iterable[str | bytes]]
    #: Gives lines for standard output, beside the file.
    console: Callable[[Trace], Iterable[str]] = lambda trace: ()
    #: An environment variable that names a file to add to, when no path is given.
    appends_to: str | None = None
    #: Raises `CodegenieError` if the report cannot be written, as for lack of a library. No test has run yet.
    check: Callable[[], None] = lambda: None


@_hookspec
def codegenie_spec_readers() -> Iterable[SpecReader]:
    """Offer spec readers. They are asked before the built-in ones."""
    return ()


@_hookspec
def codegenie_report_formats() -> Iterable[ReportFormat]:
    """Offer report formats."""
    return ()


@_hookspec
def codegenie_skill_providers() -> Iterable[ProviderKind]:
    """Offer kinds of skill provider."""
    return ()
