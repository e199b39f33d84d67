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

#: What is in these folders is not the tree's own guidance.
_SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__"}


@dataclass(frozen=True)
class GuidanceFile:
    """A file of instructions for an agent, such as `AGENTS.md`."""

    #: From the root of the tree, with `/`.
    path: str
    #: The folder that it guides: `.` for `.claude/CLAUDE.md`.
    folder: str
    content: bytes


@dataclass
class Tree:
    """A folder with the guidance files that were found in it."""

    root: Path
    files: list[GuidanceFile] = field(default_factory=list)
    #: Guidance files that are links, and cannot be followed.
    broken_links: list[str] = field(default_factory=list)

    @property
    def subfolders(self) -> list[str]:
        """The folders below the root that have guidance of their own."""
        return sorted({file.folder for file in self.files} - {"."})

    def is_taken(self, path: PurePosixPath) -> bool:
        """Return whether a new file there would clash with something, even where letter case is ignored."""
        places = [self.root]
        for part in path.parts:
            if not all(os.path.isdir(place) for place in places):
                return True
            try:
                places = _children_named(places, part)
            except OSError:
                return True
        return bool(places)


def read_tree(root: Path, names: tuple[str, ...]) -> Tree:
    """Read every guidance file with one of these names or globs, in any folder of the tree."""
    if not os.path.isdir(root):
        raise UsageError(f"{root} is not a folder.", "Name the tree that holds the guidance files.")
    folders = _find_guidance(root, names)
    tree = Tree(root)
    # The root's files come first.
    for path in sorted(folders, key=lambda path: (folders[path] != ".", folders[path], path)):
        if os.path.isfile(root / path):
            tree.files.append(GuidanceFile(path, folders[path], _read_content(root, path)))
        elif os.path.islink(root / path):
            tree.broken_links.append(path)
    if tree.files:
        return tree
    if tree.broken_links:
        links = first_few(tree.broken_links)
        message = f"The only guidance in {root} is links that cannot be followed: {links}."
        raise CodegenieError("NO_GUIDANCE", message, "Fix the links.")
    message = f"There is no guidance file in {root}."
    raise CodegenieError("NO_GUIDANCE", message, f"The profile looks for {', '.join(names)}.")


def matches_in(folder: Path, names: Iterable[str]) -> Iterator[str]:
    """Yield the files that the names or globs match, as paths from the folder. A broken link counts too."""
    for name in names:
        found = set(glob.glob(name, root_dir=folder, recursive=True, include_hidden=True))
        if os.path.lexists(folder / name):
            found.add(name)
        yield from sorted(Path(match).as_posix() for match in found if not os.path.isdir(folder / match))


def _children_named(folders: list[Path], name: str) -> list[Path]:
    """Return whatever has this name, in any letter case, in any of the folders."""
    children = []
    for folder in folders:
        children += [child for child in folder.iterdir() if child.name.casefold() == name.casefold()]
    return children


def _find_guidance(root: Path, names: tuple[str, ...]) -> dict[str, str]:
    """Return the path of each guidance file, with the folder that it guides."""
    folders: dict[str, str] = {}
    for parent, children, files in os.walk(root, onerror=_refuse_unreadable_folder):
        folder = PurePosixPath(Path(parent).relative_to(root).as_posix())
        is_python_environment = "pyvenv.cfg" in files or "conda-meta" in children
        if is_python_environment and folder.parts:
            children.clear()
            continue
        children[:] = sorted(set(children) - _SKIPPED_FOLDERS)
        for match in matches_in(Path(parent), names):
            folders.setdefault(str(folder / match), str(folder))
    return folders


def _read_content(root: Path, path: str) -> bytes:
    """Return a file's bytes. The harness must get exactly those, so another encoding is not converted."""
    try:
        with (root / path).open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise CodegenieError("GUIDANCE_INVALID", f"{path}: {error.strerror}.", "Make it readable.") from error
    if len(content) > MAX_TEXT_BYTES:
        message = f"{path} is larger than {MAX_TEXT_BYTES >> 20} MiB."
        raise CodegenieError("GUIDANCE_INVALID", message, "Split it.")
    position = _first_wrong_byte(content)
    if position >= 0:
        line = content.count(b"\n", 0, position) + 1
        raise CodegenieError("GUIDANCE_INVALID", f"{path}:{line}: It is not UTF-8.", "Save it as UTF-8.")
    return content


def _first_wrong_byte(content: bytes) -> int:
    """Return where the content stops being UTF-8 text, or -1."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        return error.start
    # UTF-16 may decode as UTF-8, but it has NULs.
    return content.find(b"\0")


def _refuse_unreadable_folder(error: OSError) -> None:
    message = f"{error.filename}: {error.strerror}, so guidance in it would be missed."
    raise CodegenieError("GUIDANCE_INVALID", message, "Make it readable, or name a narrower tree.")
