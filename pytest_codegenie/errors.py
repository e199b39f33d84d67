"""The errors that a user can cause. They are shown as messages, never as tracebacks."""

from __future__ import annotations

__all__ = ["CodegenieError", "UnreadableError"]


class CodegenieError(Exception):
    """The job could not be done.

    `code` is the stable name that `--json` gives the error, `message` says what went wrong and where, and
    `hint` says what to do.
    """

    exit_status = 3

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class CheckFailedError(CodegenieError):
    """The job was done, and what it checked fell short."""

    exit_status = 1


class UsageError(CodegenieError):
    """An option or argument is wrong."""

    exit_status = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("USAGE", message, hint)


class UnreadableError(Exception):
    """A file cannot be read, or not with certainty.

    The message says why and how to fix it. Whoever catches the error adds the file's name.
    """

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return self.message
