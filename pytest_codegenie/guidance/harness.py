"""Call an agent harness that a profile describes, and get its output."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.guidance.profile import Profile


@dataclass(frozen=True)
class HarnessCall:
    """What a Python callable is given in place of a command line. It returns the transcript."""

    root: Path
    cwd: Path
    prompt: str
    #: The probe file that the prompt asks it to read.
    read: Path | None


HarnessFunction = Callable[[HarnessCall], str]


class HarnessFailedError(Exception):
    """The harness gave no answer that can be trusted. The message says why, as the end of a sentence."""


@dataclass
class HarnessProgram:
    """A harness that is started by its profile's command."""

    profile: Profile
    scratch: Scratch

    def answer(self, call: HarnessCall) -> str:
        """Give the harness the prompt, in an argument or on standard input, and return its output."""
        if call.read:
            command = [*self.profile.command, *self.profile.read_only_args]
        else:
            command = [*self.profile.command, *self.profile.tools_off_args]
        if any("{prompt}" in word for word in command):
            return self._run([word.replace("{prompt}", call.prompt) for word in command], call.cwd)
        return self._run(command, call.cwd, stdin=call.prompt)

    def version(self, cwd: Path) -> str | None:
        """Return the first line that the version command prints, or None if the profile has none."""
        if not self.profile.version_command:
            return None
        output = self._run(self.profile.version_command, cwd)
        first_line = output.strip().partition("\n")[0]
        return first_line[:200]

    def _run(self, command: Sequence[str], cwd: Path, stdin: str = "") -> str:
        """Return a command's standard output, or raise HarnessFailedError."""
        try:
            run = self.scratch.run(command, cwd, timeout=self.profile.timeout, stdin=stdin, errors_apart=True)
        except OSError as error:
            raise HarnessFailedError(f"{command[0]} cannot start: {error.strerror}") from error
        if run.exit_status is None:
            raise HarnessFailedError(f"it did not answer within {self.profile.timeout:g} s")
        if run.exit_status != 0:
            message = f"it ended with exit status {run.exit_status}"
            last_line = (run.errors.strip() or run.output.strip()).rpartition("\n")[2]
            if last_line:
                message += f": {last_line[:300]}"
            raise HarnessFailedError(message)
        if run.is_cut:
            raise HarnessFailedError("its output is too long to read")
        return run.output
