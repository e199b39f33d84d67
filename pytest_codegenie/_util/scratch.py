"""A temporary folder and the commands that work in it. Neither outlives us, even if we are killed."""

from __future__ import annotations

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from pytest_codegenie._util import tether
from pytest_codegenie._util.git import env_without_git_vars
from pytest_codegenie.errors import CodegenieError

_TICK_SECONDS = 0.25
_MAX_OUTPUT_BYTES = 16 * 2**20


@dataclass(frozen=True)
class FinishedProcess:
    """A command that `Scratch.run` ran, and what it printed."""

    command: list[str]
    #: None if it was stopped.
    exit_status: int | None
    output: str
    #: Standard error, if `errors_apart` was set. Otherwise it is part of `output`.
    errors: str = ""
    #: The output is only the end of a longer one.
    is_cut: bool = False


class Scratch:
    """A temporary folder to run commands in. Use it in a `with` block, whose end removes the folder."""

    def __init__(self, inside: Path | None = None) -> None:
        """Make the folder in `inside`, or in the system's folder for temporary files."""
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="codegenie-", dir=inside)).resolve()
        except OSError as error:
            raise _cannot_make_folder(inside, error) from error
        self._tether = subprocess.Popen(
            [sys.executable, "-I", "-S", tether.__file__, str(self.folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Closing the tether's input makes it clean up.
        self._tether.communicate()

    def run(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        *,
        timeout: float | None = None,
        keep_going: Callable[[], bool] = lambda: True,
        stdin: str = "",
        errors_apart: bool = False,
    ) -> FinishedProcess:
        """Run a command until it ends, the time is up, or `keep_going` returns false.

        `keep_going` is asked a few times a second. `env` is added to our own environment, and `stdin` is the
        standard input. Whatever the command started is stopped with it. Raise `OSError` if it cannot start.
        """
        deadline = math.inf
        if timeout is not None:
            deadline = time.monotonic() + timeout
        # Files and not pipes, which a grandchild could hold open for ever.
        with self._new_file() as source, self._new_file() as out, self._new_file() as err:
            source.write(stdin.encode(errors="surrogateescape"))
            source.seek(0)
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env_without_git_vars() | {"PWD": str(cwd)} | dict(env or {}),
                stdin=source,
                stdout=out,
                stderr=err if errors_apart else out,
                start_new_session=True,
            )
            try:
                self._tell_tether(process.pid)
                status = _wait(process, deadline, keep_going)
            finally:
                tether.stop_group(process.pid)
                process.wait()
                self._tell_tether(process.pid)
            is_cut = _size(out) > _MAX_OUTPUT_BYTES
            return FinishedProcess(_portable(command), status, _tail(out), _tail(err), is_cut)

    def _new_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self.folder)

    def _tell_tether(self, group: int) -> None:
        """Say that the process group has started or, the second time, that it has ended."""
        if self._tether.stdin:
            os.write(self._tether.stdin.fileno(), b"%d\n" % group)


def _cannot_make_folder(inside: Path | None, error: OSError) -> CodegenieError:
    message = f"The work folder {inside or tempfile.gettempdir()} cannot be written: {error.strerror}."
    if inside is None:
        return CodegenieError("SCRATCH_FAILED", message, "Set TMPDIR to another.")
    return CodegenieError("SCRATCH_FAILED", message, "Name another with --work-dir.")


def _wait(process: subprocess.Popen[bytes], deadline: float, keep_going: Callable[[], bool]) -> int | None:
    """Return the process's exit status, or None if it is to be stopped before it has one."""
    while time.monotonic() < deadline and keep_going():
        seconds_left = max(deadline - time.monotonic(), 0)
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(_TICK_SECONDS, seconds_left))
    return None


def _portable(command: Sequence[str]) -> list[str]:
    """Return the command with `python` for the interpreter's path, which means nothing to other readers."""
    return ["python" if word == sys.executable else word for word in command]


def _size(file: IO[bytes]) -> int:
    return file.seek(0, os.SEEK_END)


def _tail(file: IO[bytes]) -> str:
    """Return the file's text, or only its end if it is very long."""
    file.seek(max(_size(file) - _MAX_OUTPUT_BYTES, 0))
    return file.read().decode(errors="replace")
