"""A virtual environment for each contender, with pytest and nothing else beside it."""

from __future__ import annotations

import subprocess
import venv
from functools import cache
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
_PACKAGES = {
    "plain": [],
    "ours": [str(REPOSITORY)],
    "mapping": [f"{REPOSITORY}[code]"],
    "with-cov": [f"{REPOSITORY}[code]", "pytest-cov"],
    "pytest-verifies": ["pytest-verifies==1.1.1"],
    "pytest-gxp": ["pytest-gxp==0.3.0"],
}


@cache
def python_of(name: str) -> str:
    """Return the Python of a contender's environment. Ours gets the current source installed."""
    folder = REPOSITORY / ".venv-benchmarks" / name
    python = str(folder / "bin/python")
    is_new = not folder.exists()
    if is_new:
        venv.create(folder, with_pip=True)
    if is_new or any(str(REPOSITORY) in package for package in _PACKAGES[name]):
        install = [python, "-m", "pip", "install", f"pytest=={pytest.__version__}", *_PACKAGES[name]]
        subprocess.run(install, check=True, capture_output=True)
    return python


def pytest_in(name: str, *arguments: str) -> list[str]:
    """Return the command that runs pytest in a contender's environment."""
    return [python_of(name), "-m", "pytest", "-q", *arguments]


def codegenie(*arguments: str) -> list[str]:
    """Return the command that runs `codegenie` in our environment."""
    return [python_of("ours"), "-m", "pytest_codegenie", *arguments]


def installed_package() -> Path:
    """Return the folder of our package in our environment."""
    # Without -I, Python would find the package in the working folder.
    command = [python_of("ours"), "-I", "-c", "import pytest_codegenie; print(pytest_codegenie.__file__)"]
    return Path(subprocess.check_output(command, text=True).strip()).parent
