"""Make a Python process that a test starts with an environment of its own import the copy too."""

from __future__ import annotations

import functools
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any


def pass_on_import_paths(import_paths: Sequence[str]) -> None:
    """Patch `subprocess.Popen` to put these folders on the import path of each Python that it starts."""
    if not import_paths:
        return
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_with_the_copy(self: Any, args: Any, *more: Any, **options: Any) -> None:
        env = options.get("env")
        if env is not None and import_paths[0] not in env.get("PYTHONPATH", "") and _is_python(args):
            options["env"] = _with_import_paths(env, import_paths)
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = start_with_the_copy  # type: ignore[method-assign]


def _with_import_paths(env: Mapping[str, str], import_paths: Sequence[str]) -> dict[str, str]:
    paths = list(import_paths)
    if env.get("PYTHONPATH"):
        paths.append(env["PYTHONPATH"])
    bytecode = os.environ.get("PYTHONDONTWRITEBYTECODE", "")
    return {"PYTHONDONTWRITEBYTECODE": bytecode, **env, "PYTHONPATH": os.pathsep.join(paths)}


def _is_python(command: object) -> bool:
    """Return whether a command runs the interpreter, or a script that is installed beside it."""
    if isinstance(command, list | tuple) and command:
        command = command[0]
    if not isinstance(command, str | os.PathLike):
        return False
    program = os.path.basename(os.fsdecode(command).partition(" -")[0])
    if program.startswith("python"):
        return True
    in_virtual_environment = sys.prefix != sys.base_prefix
    return in_virtual_environment and os.path.isfile(os.path.join(os.path.dirname(sys.executable), program))
