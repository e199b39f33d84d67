"""Why a test did not run, naming the setting that kept it out."""

from __future__ import annotations

import os
import shlex
from fnmatch import fnmatch
from pathlib import Path

import pytest

from pytest_codegenie._util.files import absolute, relative


def why_deselected(config: pytest.Config, nodeid: str) -> str:
    if nodeid.startswith(tuple(config.getoption("deselect") or ())):
        return f"deselected by {_option(config, '--deselect')}"
    active = [
        f"{_option(config, *flags)}{f' {value!r}' if isinstance(value, str) else ''}"
        for destination, *flags in (
            ("keyword", "-k"),
            ("markexpr", "-m"),
            ("lf", "--lf", "--last-failed"),
            ("stepwise", "--sw", "--stepwise"),
        )
        if (value := config.getoption(destination, None))
    ]
    return f"deselected by {' or '.join(active) or 'a plugin or conftest.py'}"


def why_left_out(config: pytest.Config) -> str:
    """For a test or file that pytest passed over without a word."""
    if config.getoption("lf", False):
        return f"left out by {_option(config, '--lf', '--last-failed')}"
    if config.args_source is pytest.Config.ArgsSource.ARGS:
        in_addopts = set(config.args) <= set(_addopts(config)) - set(config.invocation_params.args)
        return f"outside the paths {'in addopts' if in_addopts else 'on the command line'}"
    if config.invocation_params.dir != config.rootpath:
        return "outside the folder that pytest ran in"
    return "not collected"


def why_ignored(config: pytest.Config, path: Path, root: Path) -> str:
    cwd = config.invocation_params.dir
    if any(absolute(cwd / name) == path for name in config.getoption("ignore") or ()):
        return f"dropped by {_option(config, '--ignore')}"
    if any(fnmatch(str(path), str(absolute(cwd / glob))) for glob in config.getoption("ignore_glob") or ()):
        return f"dropped by {_option(config, '--ignore-glob')}"
    for conftest in conftests(config):
        file = Path(str(getattr(conftest, "__file__", "")))
        for setting in ("collect_ignore", "collect_ignore_glob"):
            if any(
                fnmatch(str(path), str(absolute(file.parent / n))) for n in getattr(conftest, setting, ())
            ):
                return f"dropped by {setting} in {relative(file, root)}"
    return "dropped by a pytest_ignore_collect hook"


def why_no_test_ran(config: pytest.Config) -> str | None:
    modes = (("collectonly", "--collect-only"), ("setupplan", "--setup-plan"), ("setuponly", "--setup-only"))
    return next((f"{flag} runs no test" for name, flag in modes if config.getoption(name, False)), None)


def conftests(config: pytest.Config) -> list[object]:
    return [
        plugin for name, plugin in config.pluginmanager.list_name_plugin() if name.endswith("conftest.py")
    ]


def _option(config: pytest.Config, *flags: str) -> str:
    """The flag, and where it was set if that was not the command line."""

    def is_among(arguments: list[str] | tuple[str, ...]) -> bool:
        starts = tuple(flag if len(flag) == 2 else f"{flag}=" for flag in flags)
        return any(str(argument) in flags or str(argument).startswith(starts) for argument in arguments)

    if is_among(config.getini("addopts")) and not (
        len(flags[0]) == 2 and is_among(config.invocation_params.args)
    ):
        return f"addopts: {flags[0]}"
    return f"PYTEST_ADDOPTS: {flags[0]}" if is_among(_environment_options()) else flags[0]


def _addopts(config: pytest.Config) -> list[str]:
    return [*config.getini("addopts"), *_environment_options()]


def _environment_options() -> list[str]:
    return shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
