"""A scratch git repository with the tree's guidance files, each seeded with two tokens."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.profile import PROBE_FILE
from pytest_codegenie.guidance.tree import Tree, matches_in

# A harness reads frontmatter only at the very start, so the head token goes after it.
_PREAMBLE = re.compile(
    rb"""
    (?:\xef\xbb\xbf)?           # a byte order mark
    (?:
        ---[ \t]*+\r?\n         # the line that opens frontmatter
        (?:.*+\n)*?
        ---[ \t]*+(?:\r?\n|\Z)  # the line that closes it
    )?
    """,
    re.VERBOSE,
)
#: So many bytes must be free after the repository is made, for the harness's output.
_ROOM_FOR_ANSWERS = 256 * 1024
_NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_GIT = ["git", "-c", "user.name=codegenie", "-c", "user.email=codegenie@example.invalid"]
_GIT_STEPS = (
    ["init", "--template="],
    ["add", "--all", "--force"],
    ["commit", "--allow-empty", "-m", "Guidance"],
)


@dataclass(frozen=True)
class SeededText:
    """A guidance file's content, with one token at its head and one at its tail."""

    tokens: tuple[str, str]
    content: bytes


class SeededRepository:
    """Where the harness runs. Beside the guidance, it has only a probe file in each guided subfolder."""

    def __init__(self, scratch: Scratch, tree: Tree, uncommitted: Container[str] = ()) -> None:
        """Write the files, and commit all but those whose paths are in `uncommitted`."""
        self.root = scratch.folder / "workspace"
        #: What a new token must not occur in: the guidance, and the earlier tokens.
        self._texts = [file.content for file in tree.files]
        self.files = {file.path: self.seed(file.content) for file in tree.files}
        self._contents = {path: seeded.content for path, seeded in self.files.items()}
        for folder in tree.subfolders:
            self._contents[f"{folder}/{PROBE_FILE}"] = b"There is nothing to do here.\n"
        try:
            with extra_file(scratch.folder / "room", os.urandom(_ROOM_FOR_ANSWERS)):
                self.restore(path for path in self._contents if path not in uncommitted)
                self._commit(scratch)
                self.restore(self._contents)
        except OSError as error:
            work_folder = scratch.folder.parent
            message = f"The work folder {work_folder} is full, or cannot be written: {error.strerror}."
            raise CodegenieError("WORK_DIR", message, "Name another with --work-dir.") from error

    def seed(self, content: bytes) -> SeededText:
        """Return the content with two new tokens, each on a line of its own."""
        head = self._new_token()
        tail = self._new_token()
        line_end = b"\r\n" if b"\r\n" in content else b"\n"
        preamble, body = _split_off_preamble(content)
        # Frontmatter may close on the last line, with no line end.
        if preamble.endswith(b"-"):
            preamble += line_end
        head_line = f"Guidance token: {head}".encode() + line_end
        tail_line = f"Guidance token: {tail}".encode() + line_end
        return SeededText((head, tail), preamble + head_line + line_end + body + line_end + tail_line)

    def altered_files(self) -> list[str]:
        """Return the paths of the files that are not as we wrote them."""
        altered = []
        for path, content in self._contents.items():
            file = self.root / path
            if not file.is_file() or file.is_symlink() or file.read_bytes() != content:
                altered.append(path)
        return altered

    def restore(self, paths: Iterable[str]) -> None:
        """Write these files with their seeded content, in place of whatever is there."""
        self.root.mkdir(exist_ok=True)
        for path in paths:
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            file.write_bytes(self._contents[path])

    def check_shadow_path(self, path: str) -> None:
        """Refuse a path at which no shadow file can be written."""
        try:
            with extra_file(self.root / path, b""):
                pass
        except OSError as error:
            message = f"The shadow file {path} cannot be written: {error.strerror}."
            raise CodegenieError("WORK_DIR", message, "Correct guidance.shadow_file.") from error

    def remove_new_guidance(self, names: tuple[str, ...]) -> None:
        """Delete the guidance that a harness wrote for itself, which would change later scenarios."""
        for folder, children, _ in os.walk(self.root):
            children[:] = [name for name in children if name != ".git"]
            for match in list(matches_in(Path(folder), names)):
                file = Path(folder, match)
                is_new = file.relative_to(self.root).as_posix() not in self._contents
                # A linked folder could lead out of the repository.
                if is_new and file.parent.resolve().is_relative_to(self.root.resolve()):
                    with suppress(OSError):
                        file.unlink()

    def _new_token(self) -> str:
        while True:
            token = f"CG-{secrets.token_hex(6).upper()}"
            if not any(token.encode() in text for text in self._texts):
                self._texts.append(token.encode())
                return token

    def _commit(self, scratch: Scratch) -> None:
        """Make the folder a git repository, since harnesses take a repository's top for the project's."""
        for arguments in _GIT_STEPS:
            try:
                run = scratch.run([*_GIT, *arguments], self.root, _NO_USER_SETTINGS, timeout=120)
            except FileNotFoundError:
                raise CodegenieError("NO_GIT", "git is not installed.", "The workspace needs it.") from None
            if run.exit_status != 0:
                raise OSError(0, f"git {arguments[0]} failed")


def check_work_folder(folder: Path, tree: Tree, names: tuple[str, ...]) -> None:
    """Refuse a folder for the repository that is missing, has guidance above it, or is inside the tree."""
    hint = "Name another with --work-dir."
    if not os.path.isdir(folder):
        raise CodegenieError("WORK_DIR", f"The work folder {folder} is missing, or is not a folder.", hint)
    resolved = folder.resolve()
    # A glob that descends would search the whole disk, and what is beside the repository does not leak in.
    shallow_names = [name.replace("**/", "") for name in names]
    for above in (resolved, *resolved.parents):
        for match in matches_in(above, shallow_names):
            message = f"{above / match} is guidance above the workspace, and would leak in."
            raise CodegenieError("GUIDANCE_LEAK", message, "Name a work folder elsewhere with --work-dir.")
    if resolved.is_relative_to(tree.root.resolve()):
        raise CodegenieError("WORK_DIR", f"The work folder {folder} is inside the tree.", hint)


@contextmanager
def extra_file(file: Path, content: bytes) -> Iterator[None]:
    """Write a new file for the length of the block.

    Afterwards it is gone, with the folders that were made for it. Nothing else is removed.
    """
    new_folders = [folder for folder in file.parents if not os.path.lexists(folder)]
    is_ours = False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as stream:
            is_ours = True
            stream.write(content)
        yield
    finally:
        if is_ours:
            with suppress(OSError):
                file.unlink()
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()


def _split_off_preamble(content: bytes) -> tuple[bytes, bytes]:
    """Return what must stay at the very start of a file, and the rest."""
    found = _PREAMBLE.match(content)
    assert found, "every part of the pattern is optional"
    return found[0], content[found.end() :]
