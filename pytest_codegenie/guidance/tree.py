"""The guidance files of the user's tree, which is only ever read."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pytest_codegenie._util.files import MAX_TEXT_BYTES
from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import CodegenieError, UsageError

_NOT_THE_TREES_OWN = {".git", "node_modules", "__pycache__"}


@dataclass(frozen=True)
class GuidanceFile:
    path: str
    #: The folder that it guides: `.` for `.claude/CLAUDE.md`.
    folder: str
    content: bytes


@dataclass
class Tree:
    root: Path
    files: list[GuidanceFile] = field(default_factory=list)
    #: Links that cannot be followed.
    broken: list[str] = field(default_factory=list)

    @property
    def folders(self) -> list[str]:
        """Those below the root."""
        return sorted({file.folder for file in self.files} - {"."})

    def is_taken(self, path: PurePosixPath) -> bool:
        """Whether a new file there would clash with something, on any file system."""
        places = [self.root]
        for depth, part in enumerate(path.parts, 1):
            try:
                places = [
                    p for folder in places for p in folder.iterdir() if p.name.casefold() == part.casefold()
                ]
            except OSError:
                return True
            if places and (depth == len(path.parts) or not all(map(os.path.isdir, places))):
                return True
        return False


def matches_in(folder: Path, names: Iterable[str]) -> Iterator[str]:
    """Paths from the folder, links included whether or not they lead anywhere."""
    for name in names:
        found = {*glob.glob(name, root_dir=folder, recursive=True, include_hidden=True)}
        found |= {name} if os.path.lexists(folder / name) else set()
        yield from sorted(Path(match).as_posix() for match in found if not os.path.isdir(folder / match))


def read_tree(root: Path, names: tuple[str, ...]) -> Tree:
    if not os.path.isdir(root):
        raise UsageError(f"{root} is not a folder.", "Name the tree that holds the guidance files.")
    folders: dict[str, str] = {}
    for parent, children, files in os.walk(root, onerror=_refuse_unreadable):
        folder = PurePosixPath(Path(parent).relative_to(root).as_posix())
        if folder.parts and ("pyvenv.cfg" in files or "conda-meta" in children):
            children.clear()
            continue
        children[:] = sorted(set(children) - _NOT_THE_TREES_OWN)
        for match in matches_in(Path(parent), names):
            folders.setdefault(str(folder / match), str(folder))
    tree = Tree(root)
    for path in sorted(folders, key=lambda path: (folders[path] != ".", folders[path], path)):
        if os.path.isfile(root / path):
            tree.files.append(GuidanceFile(path, folders[path], _content(root, path)))
        elif os.path.islink(root / path):
            tree.broken.append(path)
    if tree.broken and not tree.files:
        message = f"The only guidance in {root} is links that cannot be followed: {first_few(tree.broken)}."
        raise CodegenieError("NO_GUIDANCE", message, "Mend them.")
    if not tree.files:
        message = f"There is no guidance file in {root}."
        raise CodegenieError("NO_GUIDANCE", message, f"The profile looks for {', '.join(names)}.")
    return tree


def _content(root: Path, path: str) -> bytes:
    try:
        with (root / path).open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise CodegenieError("GUIDANCE_INVALID", f"{path}: {error.strerror}.", "Let it be read.") from error
    if len(content) > MAX_TEXT_BYTES:
        raise CodegenieError(
            "GUIDANCE_INVALID", f"{path} is larger than {MAX_TEXT_BYTES >> 20} MiB.", "Split it."
        )
    # The harness must get the very bytes, so another encoding is not converted. NULs are UTF-16's.
    try:
        content.decode()
        wrong = content.find(b"\0")
    except UnicodeDecodeError as error:
        wrong = error.start
    if wrong >= 0:
        line = content.count(b"\n", 0, wrong) + 1
        raise CodegenieError("GUIDANCE_INVALID", f"{path}:{line}: It is not UTF-8.", "Save it as UTF-8.")
    return content


def _refuse_unreadable(error: OSError) -> None:
    message = f"{error.filename}: {error.strerror}, so guidance in it would be missed."
    raise CodegenieError("GUIDANCE_INVALID", message, "Let it be read, or name a narrower tree.")
