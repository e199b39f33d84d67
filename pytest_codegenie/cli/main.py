"""The `codegenie` entry point."""

from __future__ import annotations

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from pytest_codegenie import __version__
from pytest_codegenie.cli import init, mutate, probes, reach, red, skills, specs, task, traces
from pytest_codegenie.cli.output import Answer, print_json, print_text, show_progress
from pytest_codegenie.errors import CodegenieError, UsageError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="codegenie", description="Which requirements are really verified?", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"pytest-codegenie {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (init, specs, traces, mutate, red, probes, task, skills, reach):
        module.register(commands)
    return parser


def _command_in(arguments: list[str], parser: argparse.ArgumentParser) -> str:
    """The leading arguments that name a command, such as `skills index`."""
    words = []
    for word in arguments:
        groups = [action.choices for action in parser._actions if isinstance(action.choices, dict)]
        if not groups or word not in groups[0]:
            break
        words.append(word)
        parser = groups[0][word]
    return " ".join(words)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # Known before parsing, so that a usage error comes in the envelope too.
    as_json, verbose = "--json" in arguments, False
    parser = build_parser()
    command = _command_in(arguments, parser)
    try:
        options = parser.parse_args(arguments)
        as_json, verbose = options.json or (command == "diff" and options.format == "json"), options.verbose
        answer: Answer = options.run(options)
    except CodegenieError as error:
        answer = Answer(errors=[error])
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # Python's own exit status, 1, would read as a check that fell short.
        traceback.print_exc()
        message = f"pytest-codegenie failed with {error!r}."
        answer = Answer(errors=[CodegenieError("INTERNAL_ERROR", message, "Please report this.")])
    finally:
        show_progress("")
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
