"""How a slow command says what it is doing."""

from __future__ import annotations

from collections.abc import Callable

#: Takes one line, which replaces the one before.
Progress = Callable[[str], None]


def no_progress(message: str) -> None:
    """Show nothing."""
