"""The arguments and the output of `codegenie hook`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_codegenie.cli.arguments import Commands, add_command, add_group, positive, seconds, words
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import CheckFailedError, CodegenieError

if TYPE_CHECKING:
    from pytest_codegenie.agents.hooks import Event, Reply


@dataclass
class _HookAnswer(Answer):
    """An answer whose exit status is the protocol's, and not that of its errors."""

    status: int = 0

    @property
    def exit_status(self) -> int:
        return self.status


def register(commands: Commands) -> None:
    """Declare the commands and their arguments."""
    hooks = add_group(commands, "hook", "keep a coding agent from stopping before its change is verified")
    add_command(hooks, "start", "note the commit at which an agent's session begins", run_start)
    parser = add_command(hooks, "stop", "exit 2, which blocks the agent, if its change is not done", run_stop)
    parser.add_argument(
        "--base", type=words, metavar="REF", help="default: the merge base with the default branch"
    )
    parser.add_argument(
        "--timeout", type=seconds, default=540, metavar="SECONDS", help="for all the tests; default: 540"
    )
    parser.add_argument(
        "--max-blocks",
        type=positive,
        default=3,
        metavar="N",
        help="in a row, then the user is told; default: 3",
    )


def run_start(options: argparse.Namespace) -> Answer:
    """Note the start. It prints nothing, since the agent would read that."""
    from pytest_codegenie.commands.hook import start

    event = _event()
    start(event.folder, event.session_id)
    return Answer()


def run_stop(options: argparse.Namespace) -> Answer:
    """Judge the agent's change."""
    from pytest_codegenie.agents.hooks import reply_to_stop
    from pytest_codegenie.commands.hook import stop

    event = _event()
    result = stop(
        event.folder,
        event.session_id,
        was_blocked=event.was_blocked,
        base=options.base,
        timeout=options.timeout,
        max_blocks=options.max_blocks,
    )
    errors: list[CodegenieError] = []
    if result.decision != "done":
        errors.append(CheckFailedError("NOT_DONE", "The change is not done, or needs a person's decision."))
    return _answer(reply_to_stop(result), vars(result), errors, options.json)


def without_blocking(failure: Answer, as_json: bool) -> Answer:
    """Return our own errors as a hook must. Their usual exit status, 2 for wrong usage, would block."""
    from pytest_codegenie.agents.hooks import reply_to_errors

    return _answer(reply_to_errors(failure.errors), {}, failure.errors, as_json)


def _event() -> Event:
    from pytest_codegenie.agents.hooks import read_event

    data = b""
    if not sys.stdin.isatty():
        data = sys.stdin.buffer.read()
    return read_event(data, Path.cwd())


def _answer(reply: Reply, data: dict[str, Any], errors: list[CodegenieError], as_json: bool) -> Answer:
    if as_json:
        return _HookAnswer(data, errors=errors, status=reply.exit_status)
    print(reply.stderr, file=sys.stderr)
    # A person at a terminal has just read the same.
    if sys.stdout.isatty():
        return _HookAnswer(status=reply.exit_status)
    return _HookAnswer(content=reply.stdout.encode(), status=reply.exit_status)
