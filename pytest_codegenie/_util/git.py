"""What git knows about the project. Nothing here changes the user's repository."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pytest_codegenie._util.files import relative
from pytest_codegenie.errors import UsageError

_REMOTE = re.compile(
    r"(?:(?P<web>https?)://(?:[^/]*@)?(?P<site>[\w.-]+(?::\d+)?)/|(?:ssh|git)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/"
    r"|[\w.-]+@(?P<short>[\w.-]+):)(?P<path>[\w.~/-]+?)(?:\.git)?/?"
)


def env_without_git_vars() -> dict[str, str]:
    """In a git hook, variables name the user's repository, which a command elsewhere would then change."""
    theirs = (
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
    )
    return {name: value for name, value in os.environ.items() if name not in theirs}


def _git(root: Path, *args: str, given: bytes = b"", env: dict[str, str] | None = None) -> bytes | None:
    try:
        command = ["git", "--no-optional-locks", *args]
        return subprocess.run(
            command,
            cwd=root,
            env=env,
            input=given,
            capture_output=True,
            check=True,
            timeout=120,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _text(root: Path, *args: str) -> str:
    return os.fsdecode(_git(root, *args) or b"").strip()


def describe(root: Path, ignoring: Iterable[Path] = ()) -> tuple[str | None, bool]:
    """The commit, and whether the project differs from it. Without git: `(None, False)`."""
    excluded = [f":(exclude,literal){relative(p, root)}" for p in ignoring if p.is_relative_to(root)]
    lines = _text(root, "status", "--porcelain=v2", "--branch", "--", ".", *excluded).splitlines()
    commit = next((line.split()[-1] for line in lines if line.startswith("# branch.oid ")), None)
    return (None if commit == "(initial)" else commit), any(not line.startswith("#") for line in lines)


def has_ignored_files(root: Path) -> bool:
    return bool(_text(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory"))


def web_address(root: Path) -> str | None:
    """Where `origin` can be browsed. CI puts tokens into remotes, so credentials are dropped."""
    found = _REMOTE.fullmatch(_text(root, "config", "--get", "remote.origin.url"))
    if not found:
        return None
    return f"{found['web'] or 'https'}://{found['site'] or found['host'] or found['short']}/{found['path']}"


def folder_in_repository(root: Path) -> str:
    """Empty at the top; else it ends in `/`."""
    return _text(root, "rev-parse", "--show-prefix")


def resolve(root: Path, ref: str) -> str:
    if commit := _text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"):
        return commit
    shallow = _text(root, "rev-parse", "--is-shallow-repository")
    if not shallow:
        raise UsageError(f"{root} is in no git repository, or git is not installed.")
    hint = (
        "This clone is shallow: fetch that ref first."
        if shallow == "true"
        else "Name a branch, tag or commit."
    )
    raise UsageError(f"git does not know {ref!r}.", hint)


def changed_files(root: Path, commit: str) -> list[str]:
    """What differs between the commit and the working tree, untracked files included."""
    # `git diff` rewrites the index where only a file's time has changed, so it gets a copy.
    with tempfile.TemporaryDirectory() as folder:
        with suppress(OSError):
            shutil.copy2(root / _text(root, "rev-parse", "--git-path", "index"), Path(folder, "index"))
        env = os.environ | {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        _unhide(root, env)
        tracked = _git(root, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--", env=env)
    untracked = _git(root, "ls-files", "--others", "--exclude-standard", "-z")
    if tracked is None or untracked is None:
        raise UsageError(
            f"git cannot compare the working tree with {commit[:7]}.", "Run `git status` to see why."
        )
    return sorted({os.fsdecode(name) for name in (tracked + untracked).split(b"\0") if name})


def _unhide(root: Path, env: dict[str, str]) -> None:
    """git passes over files that are marked so. Those that a sparse checkout lacks stay marked."""
    entries = [e for e in (_git(root, "ls-files", "-v", "-z", env=env) or b"").split(b"\0") if e[:1] != b"H"]
    names = b"".join(e[2:] + b"\0" for e in entries if e and os.path.lexists(root / os.fsdecode(e[2:])))
    for flag in ("--no-assume-unchanged", "--no-skip-worktree") if names else ():
        _git(root, "update-index", "--no-split-index", flag, "-z", "--stdin", given=names, env=env)


def contents_at(root: Path, commit: str, names: Iterable[str]) -> dict[str, bytes]:
    """Those of the files that the commit has."""
    asked = [name for name in names if "\n" not in name]
    answer = _git(
        root, "cat-file", "--batch", given=b"".join(os.fsencode(f"{commit}:./{n}\n") for n in asked)
    )
    if answer is None:
        raise UsageError(f"git cannot read the files of {commit[:7]}.", "Run `git fsck` to see why.")
    contents, position = {}, 0
    for name in asked:
        end = answer.index(b"\n", position)
        found = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)", answer[position:end])
        position = end + 1 + (int(found[2]) + 1 if found else 0)
        if found and found[1] == b"blob":
            contents[name] = answer[end + 1 : position - 1]
    return contents


def top_folder(root: Path) -> Path:
    return Path(_text(root, "rev-parse", "--show-toplevel") or root)


def modes_at(root: Path, commit: str) -> dict[str, str]:
    entries = (
        entry.split(b"\t", 1)
        for entry in (_git(root, "ls-tree", "-r", "-z", commit) or b"").split(b"\0")
        if entry
    )
    return {os.fsdecode(name): about.split()[0].decode() for about, name in entries}


def lend_history(repository: Path, copy: Path) -> None:
    """Make a copy of the working tree a repository of its own, for tests that ask git something."""
    clone = copy.with_name(f"{copy.name}.clone")
    if (
        _git(
            copy.parent,
            "clone",
            "--shared",
            "--no-checkout",
            "--",
            str(repository),
            str(clone),
            env=env_without_git_vars(),
        )
        is not None
    ):
        (clone / ".git").rename(copy / ".git")
        clone.rmdir()
        for args in (["remote", "remove", "origin"], ["read-tree", "HEAD"]):
            _git(copy, *args, env=env_without_git_vars())
