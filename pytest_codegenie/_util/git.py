"""What git knows about the project. Nothing here changes the user's repository."""

from __future__ import annotations

import io
import os
import posixpath
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pytest_codegenie._util.files import relative
from pytest_codegenie.errors import UsageError

_TIMEOUT_SECONDS = 120
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)
_LIST_UNTRACKED = ("ls-files", "--others", "--exclude-standard", "-z")
_REMOTE_URL = re.compile(
    r"""
    (?: (?P<scheme>https?):// (?:[^/]*@)? (?P<web_host>[\w.-]+(?::\d+)?) /  # https://token@host:port/
      | (?:ssh|git)://        (?:[^/]*@)? (?P<ssh_host>[\w.-]+) (?::\d+)? /  # ssh://user@host:port/
      | [\w.-]+@ (?P<scp_host>[\w.-]+) :                                    # user@host:
    )
    (?P<path>[\w.~/-]+?) (?:\.git)? /?
    """,
    re.VERBOSE,
)
#: The line that `git cat-file --batch` prints before an object that exists.
_OBJECT_HEADER = re.compile(rb"[0-9a-f]+ (?P<type>\w+) (?P<size>\d+)")


def env_without_git_vars() -> dict[str, str]:
    """Return the environment without the variables that name a repository.

    In a git hook they name the user's, which a git command in another folder would then change.
    """
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def describe(root: Path, ignoring: Iterable[Path] = (), ignored_suffix: str = "") -> tuple[str | None, bool]:
    """Return the current commit, and whether the project differs from it. Without git: `(None, False)`."""
    excluded = [f":(exclude,literal){relative(path, root)}" for path in ignoring if path.is_relative_to(root)]
    if ignored_suffix:
        excluded.append(f":(exclude)*{ignored_suffix}")
    commit = None
    is_dirty = False
    for line in git_text(root, "status", "--porcelain=v2", "--branch", "--", ".", *excluded).splitlines():
        if not line.startswith("#"):
            is_dirty = True
        elif line.startswith("# branch.oid ") and line != "# branch.oid (initial)":
            commit = line.split()[-1]
    return commit, is_dirty


def has_ignored_files(root: Path) -> bool:
    """Tell whether the folder holds a file that git ignores."""
    return bool(git_text(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory"))


def web_address(root: Path) -> str | None:
    """Return where `origin` can be browsed. CI puts tokens into remotes, so credentials are dropped."""
    remote = _REMOTE_URL.fullmatch(git_text(root, "config", "--get", "remote.origin.url"))
    if remote is None:
        return None
    scheme = remote["scheme"] or "https"
    host = remote["web_host"] or remote["ssh_host"] or remote["scp_host"]
    return f"{scheme}://{host}/{remote['path']}"


def top_folder(root: Path) -> Path:
    """Return the top folder of the repository, or `root` if it is in none."""
    return Path(git_text(root, "rev-parse", "--show-toplevel") or root)


def folder_in_repository(root: Path) -> str:
    """Return the path from the repository's top to `root`. It ends in `/`, or is empty at the top."""
    return git_text(root, "rev-parse", "--show-prefix")


def resolve(root: Path, ref: str) -> str:
    """Return the commit that a branch, tag or other ref names. Raise `UsageError` if there is none."""
    commit = git_text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if commit:
        return commit
    is_shallow = git_text(root, "rev-parse", "--is-shallow-repository")
    if not is_shallow:
        raise UsageError(f"Found no git repository at {root}, or git is not installed.")
    hint = "Name a branch, tag or commit."
    if is_shallow == "true":
        hint = "This clone is shallow: fetch that ref first."
    raise UsageError(f"git does not know {ref!r}.", hint)


def has_commit(root: Path, commit: str) -> bool:
    """Tell whether the folder is in a repository that has this commit."""
    return _git(root, "cat-file", "-e", "--end-of-options", f"{commit}^{{commit}}") is not None


def visible_files(root: Path, *globs: str) -> list[str]:
    """Return the files that git tracks or would track, or those of them that match. Without git, none."""
    listed = _git(root, "ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", *globs)
    return [os.fsdecode(name) for name in _split_at_nul(listed)]


def present_files(root: Path) -> tuple[set[str], set[str]]:
    """Return the tracked files that are there, and those that git would track. Without git, none."""
    listed = _git(root, "ls-files", "-t", "--cached", "--deleted", "--others", "--exclude-standard", "-z")
    by_tag: dict[str, set[str]] = defaultdict(set)
    for entry in os.fsdecode(listed or b"").split("\0"):
        by_tag[entry[:1]].add(entry[2:])
    # "R" is a file that was removed, and "S" one that git is told not to look at.
    return (by_tag["H"] | by_tag["S"] | by_tag["M"]) - by_tag["R"], by_tag["?"]


def head(root: Path) -> str:
    """Return the current commit. It is empty without one."""
    return git_text(root, "rev-parse", "--verify", "--quiet", "HEAD")


def ignored_among(root: Path, names: Iterable[str]) -> set[str]:
    """Return those of the files that git ignores and does not track. Without git, none."""
    listed = _git(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
    entries = [os.fsdecode(name) for name in _split_at_nul(listed)]
    folders = tuple(entry for entry in entries if entry.endswith("/") and entry != "./")
    files = set(entries)
    return {name for name in names if name in files or name.startswith(folders)}


def untracked_files(root: Path) -> list[str]:
    """Return the files that git neither tracks nor ignores."""
    return [os.fsdecode(name) for name in _split_at_nul(_git(root, *_LIST_UNTRACKED))]


def beyond_comparison(root: Path, names: Iterable[str]) -> set[str]:
    """Return those of the files whose edits `changed_files` would not show.

    They are ignored, outside the folder, in a submodule or another repository, or reached through a link.
    """
    visible = set(visible_files(root))
    real_root = root.resolve()
    return {name for name in names if name not in visible or (root / name).resolve() != real_root / name}


def changed_files_outside(root: Path, commit: str) -> list[str]:
    """Return `changed_files` for the rest of the repository, as paths from the folder."""
    folder = folder_in_repository(root)
    if not folder:
        return []
    names = changed_files(top_folder(root), commit)
    return [posixpath.relpath(name, folder) for name in names if not name.startswith(folder)]


def changed_files(root: Path, commit: str) -> list[str]:
    """Return the files that differ between the commit and the working tree, untracked ones included."""
    tracked = _diff(root, commit)
    untracked = _git(root, *_LIST_UNTRACKED)
    if tracked is None or untracked is None:
        message = f"git cannot compare the working tree with {commit[:7]}."
        raise UsageError(message, "Run `git status` to see why.")
    return sorted({os.fsdecode(name) for name in _split_at_nul(tracked + untracked)})


def edited_files(root: Path, commit: str) -> list[str]:
    """Return the files of the commit that the working tree lacks, or has with other content."""
    return [os.fsdecode(name) for name in _split_at_nul(_diff(root, commit, "--diff-filter=a"))]


def _diff(root: Path, commit: str, *options: str) -> bytes | None:
    """Return the names of the tracked files that differ between the commit and the working tree."""
    # `git diff` rewrites the index where only a file's time has changed, so it gets a copy.
    with tempfile.TemporaryDirectory() as folder:
        index_copy = Path(folder, "index")
        with suppress(OSError):
            shutil.copy2(root / git_text(root, "rev-parse", "--git-path", "index"), index_copy)
        env = os.environ | {"GIT_INDEX_FILE": str(index_copy)}
        _unhide_files(root, env)
        names_only = ("--name-only", "--no-renames", "--relative", "-z")
        return _git(root, "diff", *names_only, *options, "--end-of-options", commit, "--", env=env)


def _unhide_files(root: Path, env: dict[str, str]) -> None:
    """Clear the flags in the index that make `git diff` pass over a file.

    The files that a sparse checkout lacks keep theirs, or they would count as deleted.
    """
    hidden = []
    for entry in _split_at_nul(_git(root, "ls-files", "-v", "-z", env=env)):
        tag, name = entry.split(b" ", 1)
        # "H" is the tag of an ordinary tracked file.
        if tag != b"H" and os.path.lexists(root / os.fsdecode(name)):
            hidden.append(name + b"\0")
    if not hidden:
        return
    for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
        _git(root, "update-index", "--no-split-index", flag, "-z", "--stdin", stdin=b"".join(hidden), env=env)


def contents_at(root: Path, commit: str, names: Iterable[str]) -> dict[str, bytes]:
    """Return the content at the commit of each named file that the commit has."""
    # git reads one name from each line.
    asked = [name for name in names if "\n" not in name]
    request = b"".join(os.fsencode(f"{commit}:./{name}\n") for name in asked)
    answer = _git(root, "cat-file", "--batch", stdin=request)
    if answer is None:
        raise UsageError(f"git cannot read the files of {commit[:7]}.", "Run `git fsck` to see why.")
    # For each name there is a header line. If the object exists, its content and a newline follow.
    stream = io.BytesIO(answer)
    contents = {}
    for name in asked:
        header = _OBJECT_HEADER.fullmatch(stream.readline().removesuffix(b"\n"))
        if header is None:
            continue
        content = stream.read(int(header["size"]))
        stream.readline()
        if header["type"] == b"blob":
            contents[name] = content
    return contents


def modes_at(root: Path, commit: str) -> dict[str, str]:
    """Return git's mode of each file at the commit, such as `100755` for an executable one."""
    modes = {}
    for entry in _split_at_nul(_git(root, "ls-tree", "-r", "-z", commit)):
        details, name = entry.split(b"\t", 1)
        modes[os.fsdecode(name)] = details.split()[0].decode()
    return modes


def clone_history_into(repository: Path, copy: Path) -> None:
    """Make a copy of the working tree a repository of its own, for tests that ask git something."""
    env = env_without_git_vars()
    clone = copy.with_name(f"{copy.name}.clone")
    output = _git(
        copy.parent, "clone", "--shared", "--no-checkout", "--", str(repository), str(clone), env=env
    )
    if output is None:
        return
    (clone / ".git").rename(copy / ".git")
    clone.rmdir()
    _git(copy, "remote", "remove", "origin", env=env)
    _git(copy, "read-tree", "HEAD", env=env)


def _git(root: Path, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes | None:
    """Run git in `root` and return its output, or None if it failed or is not installed."""
    command = ["git", "--no-optional-locks", *args]
    try:
        finished = subprocess.run(
            command, cwd=root, env=env, input=stdin, capture_output=True, check=True, timeout=_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return finished.stdout


def git_text(root: Path, *args: str) -> str:
    """Run git in `root` and return its output as stripped text, which is empty if it failed."""
    return os.fsdecode(_git(root, *args) or b"").strip()


def _split_at_nul(output: bytes | None) -> list[bytes]:
    """Return the entries that a git command printed with `-z`."""
    if output is None:
        return []
    return [entry for entry in output.split(b"\0") if entry]
