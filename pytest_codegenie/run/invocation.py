"""When, where and with which arguments a run was started, for its reports to show."""

from __future__ import annotations

import os
import platform
import re
from typing import Any

import pytest

from pytest_codegenie import __version__
from pytest_codegenie._util.clock import timestamp
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.run.options import RunOptions

# The usual switch for tests that a conftest.py leaves out. An option with a value might hold a secret.
_RUNS_MORE_TESTS = re.compile(r"--run-?[a-z-]+")
# pytest's options that decide what is collected and imported, by the names that it stores them under.
_PATH_OPTIONS = {
    "inifilename": "--config-file",
    "rootdir": "--rootdir",
    "confcutdir": "--confcutdir",
    "ignore": "--ignore",
}
_OTHER_OPTIONS = {
    "override_ini": "--override-ini",
    "importmode": "--import-mode",
    "ignore_glob": "--ignore-glob",
    "doctestglob": "--doctest-glob",
}
_SWITCHES = ("--doctest-modules", "--pyargs", "--noconftest", "--continue-on-collection-errors")


def describe_invocation(config: pytest.Config, options: RunOptions) -> dict[str, Any]:
    """Return the fields of `Run` that say so."""
    environment = {
        "pytest-codegenie": __version__,
        "pytest": pytest.__version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.release()} {platform.machine()}",
    }
    return {"started": timestamp(), "environment": environment, "rerun_with": _rerun_with(config, options)}


def _rerun_with(config: pytest.Config, options: RunOptions) -> list[str]:
    """Return the arguments that make the same suite and catalog, and none that selects, gates or writes."""

    def from_project(written: str) -> str:
        return relative(absolute(options.cwd / os.path.expanduser(written)), options.project.root)

    typed = config.invocation_params.args
    arguments = [f"--req-spec={from_project(spec)}" for spec in options.specs]
    if config.option.req_docstrings:
        arguments.append("--req-docstrings")
    if config.option.req_require:
        arguments.append(f"--req-require={config.option.req_require}")
    arguments += [each for each in typed if each in _SWITCHES or _RUNS_MORE_TESTS.fullmatch(each)]
    # What `addopts` gives will be given again.
    whole_line = " ".join(map(str, typed))
    for name, flag in (_PATH_OPTIONS | _OTHER_OPTIONS).items():
        given = getattr(config.option, name, None) or []
        for value in [given] if isinstance(given, str) else given:
            if str(value) in whole_line:
                arguments.append(f"{flag}={from_project(value) if name in _PATH_OPTIONS else value}")
    if getattr(config.option, "xmlpath", None):
        # Or `addopts` would replace pytest's own JUnit file with that of a few tests.
        arguments.append("--junitxml=")
    arguments += [f"-p{name}" for name in config.option.plugins if name in whole_line and name != "codegenie"]
    for written in config.option.file_or_dir or ():
        # A node ID would leave out the requirement's other tests in that file.
        path = written.partition("::")[0]
        arguments.append(from_project(path) if (options.cwd / path).exists() else path)
    return [each for each in dict.fromkeys(arguments) if each != "."]
