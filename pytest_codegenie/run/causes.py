"""Why a test did not run, naming the setting that kept it out."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import pytest

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.run.inventory import Dropped
from pytest_codegenie.run.other_plugins import conftests

#: By the name under which pytest stores each option.
_DESELECTING_FLAGS = {
    "keyword": ("-k",),
    "markexpr": ("-m",),
    "lf": ("--lf", "--last-failed"),
    "stepwise": ("--sw", "--stepwise"),
}
_FLAGS_THAT_RUN_NOTHING = {
    "collectonly": "--collect-only",
    "setupplan": "--setup-plan",
    "setuponly": "--setup-only",
}
_MAX_ERROR = 200


def why_deselected(config: pytest.Config, nodeid: str) -> str:
    """Return the options that may have deselected a test."""
    if nodeid.startswith(tuple(config.getoption("deselect") or ())):
        return f"deselected by {_flag_and_place(config, '--deselect')}"
    active = []
    for name, flags in _DESELECTING_FLAGS.items():
        value = config.getoption(name, None)
        if not value:
            continue
        option = _flag_and_place(config, *flags)
        if isinstance(value, str):
            option += f" {value!r}"
        active.append(option)
    return f"deselected by {' or '.join(active) or 'a plugin or conftest.py'}"


def why_left_out(config: pytest.Config) -> str:
    """Return why pytest passed over a test or file without a word."""
    if config.getoption("lf", False):
        return f"left out by {_flag_and_place(config, *_DESELECTING_FLAGS['lf'])}"
    if config.args_source is pytest.Config.ArgsSource.ARGS:
        only_in_addopts = {*config.getini("addopts"), *_environment_options()} - set(
            config.invocation_params.args
        )
        if only_in_addopts.issuperset(config.args):
            return "outside the paths in addopts"
        return "outside the paths on the command line"
    if config.invocation_params.dir != config.rootpath:
        return "outside the folder that pytest ran in"
    return "not collected"


def why_ignored(config: pytest.Config, path: Path, root: Path) -> str:
    """Return the option or setting that made pytest ignore a path."""
    cwd = config.invocation_params.dir
    if any(absolute(cwd / name) == path for name in config.getoption("ignore") or ()):
        return f"dropped by {_flag_and_place(config, '--ignore')}"
    if _matches_any(path, cwd, config.getoption("ignore_glob") or ()):
        return f"dropped by {_flag_and_place(config, '--ignore-glob')}"
    for conftest in conftests(config):
        file = Path(str(getattr(conftest, "__file__", "")))
        for setting in ("collect_ignore", "collect_ignore_glob"):
            if _matches_any(path, file.parent, getattr(conftest, setting, ())):
                return f"dropped by {setting} in {relative(file, root)}"
    return "dropped by a pytest_ignore_collect hook"


def why_collection_failed(name: str, report: pytest.CollectReport) -> Dropped:
    """Return why the file `name` gave no tests when pytest opened it."""
    detail = ""
    if isinstance(report.longrepr, tuple):
        detail = f" ({report.longrepr[2].removeprefix('Skipped: ')})"
    else:
        # pytest shows the exception on lines that start with E.
        errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
        if errors:
            detail = f" ({errors[-1][:_MAX_ERROR]})"
    if report.skipped:
        return Dropped("skipped", f"{name} was skipped at collection{detail}")
    return Dropped("failed", f"{name} could not be collected{detail}")


def why_no_test_ran(config: pytest.Config) -> str | None:
    """Return the option that keeps every test from running, if there is one."""
    for name, flag in _FLAGS_THAT_RUN_NOTHING.items():
        if config.getoption(name, False):
            return f"{flag} runs no test"
    return None


def _matches_any(path: Path, base: Path, globs: Sequence[str]) -> bool:
    return any(fnmatch(str(path), str(absolute(base / glob))) for glob in globs)


def _flag_and_place(config: pytest.Config, *spellings: str) -> str:
    """Return the flag, after the place where it was set if that was not the command line."""
    flag = spellings[0]
    # On the command line, -k and -m replace the ones in addopts.
    is_overruled = _is_short(flag) and _is_among(spellings, config.invocation_params.args)
    if _is_among(spellings, config.getini("addopts")) and not is_overruled:
        return f"addopts: {flag}"
    if _is_among(spellings, _environment_options()):
        return f"PYTEST_ADDOPTS: {flag}"
    return flag


def _is_among(spellings: Sequence[str], arguments: Sequence[object]) -> bool:
    for flag in spellings:
        # The value follows a short flag at once, and a long one after `=`.
        with_value = flag if _is_short(flag) else f"{flag}="
        if any(str(argument) == flag or str(argument).startswith(with_value) for argument in arguments):
            return True
    return False


def _is_short(flag: str) -> bool:
    return not flag.startswith("--")


def _environment_options() -> list[str]:
    return shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
