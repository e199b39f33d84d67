"""A temporary folder and the commands that work in it. Neither outlives us, even if we are killed."""

from __future__ import annotations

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
_MOST_OUTPUT = 16 * 2**20


@dataclass(frozen=True)
class FinishedProcess:
    command: list[str]
    #: None if it was stopped.
    exit_status: int | None
    output: str
    #: Standard error, where it was asked for apart.
    errors: str = ""
    #: The output is only the end of a longer one.
    is_cut: bool = False


class Scratch:
    def __init__(self, inside: Path | None = None) -> None:
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="codegenie-", dir=inside)).resolve()
        except OSError as error:
            message = (
                f"The work folder {inside or tempfile.gettempdir()} cannot be written: {error.strerror}."
            )
            raise CodegenieError(
                "SCRATCH_FAILED",
                message,
                "Name another with --work-dir." if inside else "Set TMPDIR to another.",
            ) from error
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
        self._tether.communicate()

    def run(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        *,
        timeout: float | None = None,
        keep_going: Callable[[], bool] = lambda: True,
        given: str = "",
        errors_apart: bool = False,
    ) -> FinishedProcess:
        """`keep_going` is asked a few times a second. Raises OSError if the command cannot start."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        # Files and not pipes, which a grandchild could hold open for ever.
        with self._new_file() as source, self._new_file() as out, self._new_file() as err:
            source.write(given.encode(errors="surrogateescape"))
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
            status = None
            try:
                self._toggle(process.pid)
                while status is None and time.monotonic() < deadline and keep_going():
                    with suppress(subprocess.TimeoutExpired):
                        status = process.wait(max(min(_TICK_SECONDS, deadline - time.monotonic()), 0))
            finally:
                tether.stop_group(process.pid)
                process.wait()
                self._toggle(process.pid)
            # Evidence is shared, and the interpreter's path says nothing elsewhere.
            shown = ["python" if word == sys.executable else word for word in command]
            return FinishedProcess(shown, status, _tail(out), _tail(err), out.tell() > _MOST_OUTPUT)

    def _new_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self.folder)

    def _toggle(self, group: int) -> None:
        if self._tether.stdin:
            os.write(self._tether.stdin.fileno(), b"%d\n" % group)


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _MOST_OUTPUT, 0))
    return file.read().decode(errors="replace")
