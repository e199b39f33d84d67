"""The `codegenie` entry point: parse the arguments, run one command, and print its answer."""

from __future__ import annotations

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from pytest_codegenie import __version__
from pytest_codegenie.cli import (
    attest,
    check,
    code,
    diff,
    hook,
    impact,
    init,
    link,
    lock,
    mcp,
    merge,
    mutate,
    probes,
    reach,
    red,
    report,
    show,
    skills,
    specs,
    task,
)
from pytest_codegenie.cli.arguments import Commands
from pytest_codegenie.cli.output import Answer, print_json, print_text, show_progress
from pytest_codegenie.errors import CodegenieError, UsageError

_COMMANDS_BY_PURPOSE = {
    "Set up": (init, specs, link),
    "From requirement to code and back": (show, code, impact),
    "Work with traces": (report, merge, diff),
    "Gather stronger evidence": (lock, attest, mutate, red, probes, task),
    "Commit hooks and coding agents": (check, hook, mcp),
    "Skills and agent guidance": (skills, reach),
}
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return its exit status."""
    if argv is None:
        argv = sys.argv[1:]
    parser = build_parser()
    command = _command_in(argv, parser)
    # Known before parsing, so that a usage error comes as JSON too.
    as_json = "--json" in argv
    verbose = False
    try:
        options = parser.parse_args(argv)
        as_json = options.json or (command == "diff" and options.format == "json")
        verbose = options.verbose
        answer: Answer = options.run(options)
    except CodegenieError as error:
        answer = Answer(errors=[error])
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        # Python's own exit status, 1, would read as a check that fell short.
        traceback.print_exc()
        message = f"pytest-codegenie failed with {error!r}."
        answer = Answer(errors=[CodegenieError("INTERNAL_ERROR", message, "Please report this.")])
    finally:
        show_progress("")
    # An option before the command is a usage error, whose exit status would block an agent too.
    words = [word for word in argv if not word.startswith("-")]
    if words[:1] == ["hook"] and not answer.data and answer.errors:
        answer = hook.without_blocking(answer, as_json)
    return _print(command, answer, as_json, verbose)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all the commands."""
    parser = _Parser(
        prog="codegenie",
        usage="%(prog)s [-h] [--version] COMMAND ...",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="`codegenie COMMAND --help` gives its options. For the matrix, run `pytest --req-matrix`.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"pytest-codegenie {__version__}")
    # argparse can only list them all under one heading, so the description lists them instead.
    commands = parser.add_subparsers(
        prog="codegenie", metavar="COMMAND", required=True, help=argparse.SUPPRESS
    )
    parser.description = "\n".join(["Which requirements are really verified?", *_register_all(commands)])
    return parser


def _register_all(commands: Commands) -> list[str]:
    """Register every command, and return the lines that list them by purpose."""
    lines = []
    for purpose, modules in _COMMANDS_BY_PURPOSE.items():
        lines += ["", f"{purpose}:"]
        for module in modules:
            module.register(commands)
            name, parser = list(commands.choices.items())[-1]
            lines.append(f"  {name:<8}{parser.description}")
    return lines


def _command_in(arguments: Sequence[str], parser: argparse.ArgumentParser) -> str:
    """Return the leading arguments that name a command, such as `skills index`."""
    words = []
    for word in arguments:
        groups = [action.choices for action in parser._actions if isinstance(action.choices, dict)]
        if not groups or word not in groups[0]:
            break
        words.append(word)
        parser = groups[0][word]
    return " ".join(words)


def _print(command: str, answer: Answer, as_json: bool, verbose: bool) -> int:
    """Print the answer, and return the exit status."""
    try:
        if as_json:
            print_json(command, answer)
        else:
            print_text(answer, verbose)
        sys.stdout.flush()
    except OSError as error:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` has seen enough.
            print(f"error: Cannot write the output: {error.strerror}.", file=sys.stderr)
            return CodegenieError.exit_status
    return answer.exit_status
