"""The other files that a reader's answer rests on, such as those that a spec includes.

A cached answer counts only while each of them is as it was.
"""

from __future__ import annotations

import os
from pathlib import Path

from pytest_codegenie._util.cache import fingerprint_of
from pytest_codegenie._util.files import read_bytes
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.readers.tools.folders import folders_above

#: From a path to where it leads and what it holds. It is None where there is no such file.
FileStates = dict[str, tuple[str, bytes | str] | None]


def depend_on(file: SpecFile, path: Path) -> None:
    """Note that the answer for `file` rests on `path`. Call it before looking, also if nothing is there."""
    states: FileStates = vars(file).setdefault("other_files", {})
    if str(path) not in states:
        states[str(path)] = _state_of(str(path), file)


def take_dependencies(file: SpecFile) -> FileStates:
    """Return what was noted for the file since the last call."""
    states: FileStates = vars(file).pop("other_files", {})
    return states


def are_unchanged(states: FileStates, file: SpecFile) -> bool:
    """Return whether each file that was noted for `file` is still as it was."""
    return all(_state_of(path, file) == state for path, state in states.items())


def _state_of(path: str, file: SpecFile) -> tuple[str, bytes | str] | None:
    if not os.path.exists(path):
        return None
    real_path = os.path.realpath(path)
    folders = folders_above(file)
    # A spec must not make us read just any file. One in its own folders may be a link, as it may itself.
    is_beside = Path(path).parent in folders
    if not is_beside and not Path(real_path).is_relative_to(os.path.realpath(folders[-1])):
        return real_path, "outside the project"
    try:
        return real_path, fingerprint_of(read_bytes(Path(path)))
    except UnreadableError as error:
        return real_path, error.message
