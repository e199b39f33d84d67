"""What git knows about branches, and where their commits came from."""

from __future__ import annotations

import re
from pathlib import Path

from pytest_codegenie._util.git import git_text

_USUAL_NAMES = ("main", "master", "trunk")
# How the reflog describes a move to a commit that was there already.
_ONLY_A_MOVE = re.compile(
    r"(?:checkout|reset|clone|branch): .* | (?:pull|merge|fetch)\b.*:\ [Ff]ast-forward.*"
    r"| (?:pull|rebase)\b.*\((?:start|finish|abort)\):.* | fetch\b.*:\ (?:storing|forced).*",
    re.VERBOSE,
)


def default_branch(root: Path) -> str:
    """Return the full name of the default branch, or nothing. The remote's comes first."""
    names = [name for name in (*_USUAL_NAMES, git_text(root, "config", "init.defaultBranch")) if name]
    candidates = [f"refs/remotes/origin/{name}" for name in ("HEAD", *names)]
    candidates += [f"refs/heads/{name}" for name in names]
    present = git_text(root, "for-each-ref", "--format=%(refname)", *candidates).splitlines()
    for name in candidates:
        if name in present:
            # `origin/HEAD` stands for another branch.
            return git_text(root, "rev-parse", "--symbolic-full-name", name)
    return ""


def current_branch(root: Path) -> str:
    """Return the full name of the branch that is checked out, or nothing."""
    return git_text(root, "symbolic-ref", "--quiet", "HEAD")


def merge_base(root: Path, one: str, other: str) -> str:
    """Return the latest commit that two refs share, or nothing."""
    return git_text(root, "merge-base", "--end-of-options", one, other)


def were_made_elsewhere(root: Path, after: str, until: str) -> bool:
    """Tell whether the reflog shows that none of the commits in a range was made in this repository."""
    commits = set(git_text(root, "rev-list", "--end-of-options", f"{after}..{until}").split())
    entries = git_text(root, "log", "--walk-reflogs", "--format=%H %gs", "--branches", "HEAD").splitlines()
    for entry in entries:
        commit, _, action = entry.partition(" ")
        if commit in commits and not _ONLY_A_MOVE.fullmatch(action):
            return False
    return bool(entries)


def own_folder(root: Path) -> Path:
    """Return the folder in which git keeps what belongs to this working tree."""
    return root / git_text(root, "rev-parse", "--git-dir")


def shared_folder(root: Path) -> Path | None:
    """Return the folder that all working trees of the repository share, or None outside a repository."""
    folder = git_text(root, "rev-parse", "--git-common-dir")
    if not folder:
        return None
    return (root / folder).resolve()
