"""What the hook remembers between two tries to stop. It lies in git's folder, safe from `git clean`."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_codegenie import __version__
from pytest_codegenie._util import branches
from pytest_codegenie._util.files import write_atomically
from pytest_codegenie._util.hashing import content_hash_bytes

_KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class Session:
    """One session of an agent, in one project."""

    #: The commit that its work is compared with.
    base: str
    #: How often in a row it was kept from stopping.
    blocks: int = 0
    #: Those that it has been blocked for. Each blocks once.
    concessions: list[str] = field(default_factory=list)
    #: The spec, ID and key of each requirement that it has seen while the tree differed from the base.
    requirements: list[list[str]] = field(default_factory=list)
    #: The fingerprint of the change that was judged last, and the answer if that let it stop.
    change: str = ""
    answer: dict[str, Any] | None = None
    version: str = __version__

    def note(self, is_blocked: bool, concessions: list[str]) -> None:
        """Count a try to stop."""
        self.concessions = concessions
        if is_blocked:
            self.blocks += 1
        else:
            self.blocks = 0


class SessionStore:
    """A file for each session. The one without an ID has the last base, for a session that has none yet."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = branches.own_folder(root) / "codegenie-sessions"

    def read(self, session_id: str) -> Session | None:
        """Return a session, or None if it is unknown or its file is damaged."""
        try:
            session = Session(**json.loads(self._file(session_id).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        if session.version != __version__:
            return Session(session.base)
        return session

    def last_base(self) -> str:
        """Return the base at the last start or the last finished change, or nothing."""
        return (self.read("") or Session("")).base

    def write(self, session_id: str, session: Session) -> bool:
        """Store a session, and drop the old ones. Return whether it could be stored."""
        try:
            write_atomically(self._file(session_id), json.dumps(vars(session)).encode())
        except OSError:
            return False
        for file in self._folder.glob("*.json"):
            with suppress(OSError):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()
        return True

    def _file(self, session_id: str) -> Path:
        name = content_hash_bytes(ascii((str(self._root.resolve()), session_id)).encode())
        return self._folder / f"{name[-32:]}.json"
