"""A Python process that a test starts with an environment of its own must import the copy too."""

from __future__ import annotations

import functools
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any


def pass_on(import_paths: Sequence[str]) -> None:
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_with_the_copy(self: Any, args: Any, *more: Any, **options: Any) -> None:
        env = options.get("env")
        if env is not None and import_paths[0] not in env.get("PYTHONPATH", "") and _is_python(args):
            paths = os.pathsep.join(filter(None, [*import_paths, env.get("PYTHONPATH")]))
            bytecode = os.environ.get("PYTHONDONTWRITEBYTECODE", "")
            options["env"] = {"PYTHONDONTWRITEBYTECODE": bytecode, **env, "PYTHONPATH": paths}
        start(self, args, *more, **options)

    if import_paths:
        subprocess.Popen.__init__ = start_with_the_copy  # type: ignore[method-assign]


def _is_python(args: object) -> bool:
    """The interpreter, or a script that is installed beside it."""
    first = args[0] if isinstance(args, list | tuple) and args else args
    if not isinstance(first, str | os.PathLike):
        return False
    program = os.path.basename(os.fsdecode(first).partition(" -")[0])
    return program.startswith("python") or (
        sys.prefix != sys.base_prefix
        and os.path.isfile(os.path.join(os.path.dirname(sys.executable), program))
    )
