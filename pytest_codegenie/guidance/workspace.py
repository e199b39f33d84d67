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
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:---[ \t]*+\r?\n(?:.*+\n)*?---[ \t]*+(?:\r?\n|\Z))?")
_ROOM_FOR_ANSWERS = 256 * 1024
_NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AUTHOR = ["-c", "user.name=codegenie", "-c", "user.email=codegenie@example.invalid"]


@dataclass(frozen=True)
class Seeded:
    tokens: tuple[str, str]
    content: bytes


def check_work_folder(folder: Path, tree: Tree, names: tuple[str, ...]) -> None:
    hint = "Name another with --work-dir."
    if not os.path.isdir(folder):
        raise CodegenieError("WORK_DIR", f"The work folder {folder} is missing, or is not a folder.", hint)
    for above in (folder.resolve(), *folder.resolve().parents):
        # A glob that descends would search the whole disk, and what is beside the workspace does not leak in.
        for match in matches_in(above, (name.replace("**/", "") for name in names)):
            message = f"{above / match} is guidance above the workspace, and would leak in."
            raise CodegenieError("GUIDANCE_LEAK", message, "Name a work folder elsewhere with --work-dir.")
    if folder.resolve().is_relative_to(tree.root.resolve()):
        raise CodegenieError("WORK_DIR", f"The work folder {folder} is inside the tree.", hint)


@contextmanager
def extra_file(file: Path, content: bytes) -> Iterator[None]:
    """Afterwards it is gone, with the folders that were made for it. Nothing else is."""
    made = [folder for folder in file.parents if not os.path.lexists(folder)]
    is_ours = False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as stream:
            is_ours = True
            stream.write(content)
        yield
    finally:
        with suppress(OSError):
            if is_ours:
                file.unlink()
        for folder in made:
            with suppress(OSError):
                folder.rmdir()


class Workspace:
    def __init__(self, scratch: Scratch, tree: Tree, uncommitted: Container[str] = ()) -> None:
        self.root = scratch.folder / "workspace"
        self._texts = [file.content for file in tree.files]
        self.files = {file.path: self.seed(file.content) for file in tree.files}
        probes = {f"{folder}/{PROBE_FILE}": b"There is nothing to do here.\n" for folder in tree.folders}
        self._contents = {path: seeded.content for path, seeded in self.files.items()} | probes
        where = scratch.folder.parent
        try:
            with extra_file(scratch.folder / "room", os.urandom(_ROOM_FOR_ANSWERS)):
                self.restore(path for path in self._contents if path not in uncommitted)
                self._commit(scratch)
                self.restore(self._contents)
        except OSError as error:
            message = f"The work folder {where} is full, or cannot be written: {error.strerror}."
            raise CodegenieError("WORK_DIR", message, "Name another with --work-dir.") from error

    def seed(self, content: bytes) -> Seeded:
        head, tail = self._new_token(), self._new_token()
        end = b"\r\n" if b"\r\n" in content else b"\n"
        start = found.end() if (found := _PREAMBLE.match(content)) else 0
        preamble, body = content[:start], content[start:]
        preamble += end if preamble.endswith(b"-") else b""
        head_line, tail_line = (b"Guidance token: " + token.encode() + end for token in (head, tail))
        return Seeded((head, tail), preamble + head_line + end + body + end + tail_line)

    def altered(self) -> list[str]:
        def holds(path: Path, content: bytes) -> bool:
            return path.is_file() and not path.is_symlink() and path.read_bytes() == content

        return [path for path, content in self._contents.items() if not holds(self.root / path, content)]

    def try_writing(self, paths: Iterable[str]) -> None:
        for path in paths:
            try:
                with extra_file(self.root / path, b""):
                    pass
            except OSError as error:
                message = f"The shadow file {path} cannot be written: {error.strerror}."
                raise CodegenieError("WORK_DIR", message, "Correct guidance.shadow_file.") from error

    def remove_new_guidance(self, names: tuple[str, ...]) -> None:
        """What a harness notes down for itself would change the scenarios after it."""
        for folder, folders, _ in os.walk(self.root):
            folders[:] = [name for name in folders if name != ".git"]
            for file in [Path(folder, match) for match in matches_in(Path(folder), names)]:
                is_new = file.relative_to(self.root).as_posix() not in self._contents
                if is_new and file.parent.resolve().is_relative_to(self.root.resolve()):
                    with suppress(OSError):
                        file.unlink()

    def restore(self, paths: Iterable[str]) -> None:
        self.root.mkdir(exist_ok=True)
        for path in paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).unlink(missing_ok=True)
            (self.root / path).write_bytes(self._contents[path])

    def _new_token(self) -> str:
        while True:
            token = f"CG-{secrets.token_hex(6).upper()}"
            if not any(token.encode() in text for text in self._texts):
                self._texts.append(token.encode())
                return token

    def _commit(self, scratch: Scratch) -> None:
        """Harnesses take the repository's top for the project's."""
        for arguments in (
            ["init", "--template="],
            ["add", "--all", "--force"],
            ["commit", "--allow-empty", "-m", "Guidance"],
        ):
            try:
                run = scratch.run(["git", *_AUTHOR, *arguments], self.root, _NO_USER_SETTINGS, timeout=120)
            except FileNotFoundError:
                raise CodegenieError("NO_GIT", "git is not installed.", "The workspace needs it.") from None
            if run.exit_status != 0:
                raise OSError(0, f"git {arguments[0]} failed")
