"""The hook protocol of Claude Code, which Codex shares: an event in, and an exit status with messages out."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util import branches, git
from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.errors import CodegenieError, UsageError

if TYPE_CHECKING:
    from pytest_codegenie.commands.hook import StopResult

# Only 2 blocks. Any other status but 0 is an error that lets the agent stop.
_BLOCK = 2
_ERROR = 1
_MOST_LINES = 8
_LONGEST_LINE = 400
_FIELDS = {"session_id": str, "cwd": str, "stop_hook_active": bool}


@dataclass(frozen=True)
class Event:
    """What the agent's program says of the session."""

    folder: Path
    session_id: str
    #: The agent is going on because a hook has blocked it.
    was_blocked: bool


@dataclass(frozen=True)
class Reply:
    """A hook's answer."""

    exit_status: int = 0
    #: The agent reads it after a block. Otherwise only a log has it.
    stderr: str = ""
    for_user: str = ""

    @property
    def stdout(self) -> str:
        """The JSON that shows the user a message. Plain text would reach nobody."""
        if not self.for_user:
            return ""
        return json.dumps({"systemMessage": self.for_user}) + "\n"


def read_event(data: bytes, cwd: Path) -> Event:
    """Return the event on a hook's standard input. Without any, as from a person, it is a first try."""
    hint = "A hook takes the agent's JSON there, or nothing."
    try:
        fields = json.loads(data.strip() or b'{"stop_hook_active": false}')
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Standard input is not JSON: {error}.", hint) from error
    if not isinstance(fields, dict):
        raise UsageError("Standard input is not a JSON object.", hint)
    for name, kind in _FIELDS.items():
        if name in fields and not isinstance(fields[name], kind):
            raise UsageError(f"`{name}` on standard input has the wrong type.", hint)
    folder = project_folder(cwd / fields.get("cwd", ""))
    # A program that does not say so must not start the count of blocks anew each time.
    return Event(folder, fields.get("session_id", ""), fields.get("stop_hook_active", True))


def project_folder(cwd: Path) -> Path:
    """Return where the session began, since `cwd` follows each `cd`. In a worktree, the same place there."""
    if not os.environ.get("CLAUDE_PROJECT_DIR"):
        return cwd
    first = Path(os.environ["CLAUDE_PROJECT_DIR"])
    repository = branches.shared_folder(first)
    if repository is None:
        return cwd
    if branches.shared_folder(cwd) == repository:
        return git.top_folder(cwd) / git.folder_in_repository(first)
    return first


def reply_to_stop(result: StopResult) -> Reply:
    """Return what tells the agent to go on, or the user what is left."""
    since = f"since {result.base[:7]}"
    if result.decision == "blocked":
        return Reply(_BLOCK, "\n".join(_for_agent(result, since)))
    lines = []
    if result.problems:
        lines += [
            f"codegenie: NOT DONE. The hook gave up, so as not to loop. The change {since} falls short:"
        ]
        lines += _listed(result.problems)
    if result.concessions:
        lines += [f"codegenie: the change {since} needs your decision:", *_listed(result.concessions)]
    if result.notes:
        lines += ["codegenie: for your review:", *_listed(result.notes)]
    summary = f"{plural(len(result.judged), 'requirement')} judged {since}, {len(result.touched)} touched."
    return Reply(0, "\n".join(lines or [f"codegenie: {summary}"]), "\n".join(lines))


def reply_to_errors(errors: Sequence[CodegenieError]) -> Reply:
    """Return the reply of a hook that could not do its job. It is no block, and must not pass for success."""
    message = f"codegenie: NOT JUDGED. {printable(' '.join(map(str, errors)))}"
    return Reply(_ERROR, message, message)


def _for_agent(result: StopResult, since: str) -> list[str]:
    lines = []
    if result.problems:
        lines += [f"The change {since} is not done:", *_listed(result.problems)]
        lines += [
            "Read one with `codegenie show ID`. Try it with `pytest --req-require=checked --req-select=ID`."
        ]
    if result.concessions:
        lines += ["Only the user may decide this:", *_listed(result.concessions)]
        lines += ["Undo what they did not ask for. Tell them of the rest; they will be shown this list."]
    else:
        lines += [
            "Do not remove, defer, waive, attest or lock a requirement, or skip a test, to get past this."
        ]
    return lines


def _listed(sentences: Sequence[str]) -> list[str]:
    unique = list(dict.fromkeys(sentences))
    lines = []
    for sentence in unique[:_MOST_LINES]:
        line = printable(sentence).replace("\n", " ")
        if len(line) > _LONGEST_LINE:
            line = line[: _LONGEST_LINE - 1] + "…"
        lines.append(f"- {line}")
    if len(unique) > _MOST_LINES:
        lines.append(f"- and {len(unique) - _MOST_LINES} more, which `codegenie hook stop --json` lists")
    return lines
