"""Choose the commit that an agent's work is compared with."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from pytest_codegenie._util import branches, git

_REMOTE = "refs/remotes/origin/"
_HOW_TO_SEE = "Run `codegenie init --agent claude|codex --write` for the start hook, or give --base."


class Base(NamedTuple):
    """A commit to compare with."""

    commit: str
    #: Where HEAD leaves the default branch, which may be later.
    merge_base: str
    #: Why committed work may go unseen.
    doubt: str = ""


def choose_base(root: Path, ref: str | None, earlier: str) -> Base:
    """Return the ref if there is one, and else the merge base with the default branch.

    Work that is committed to that branch moves the merge base along. So the base stays at `earlier`, where it
    was when the session began, unless all that has come since was fetched.
    """
    if ref is not None:
        commit = git.resolve(root, ref)
        return Base(commit, commit)
    head = git.resolve(root, "HEAD")
    default = branches.default_branch(root)
    merge_base = branches.merge_base(root, default or head, head)
    common = ""
    if earlier:
        common = branches.merge_base(root, earlier, merge_base or head)
    if not merge_base or not default:
        doubt = "Found no merge base with a default branch, so earlier commits are not judged. Give --base."
        return Base(common or head, head, doubt)
    if not common:
        name = default.removeprefix(_REMOTE).removeprefix("refs/heads/")
        if merge_base == head and branches.current_branch(root) == f"refs/heads/{name}":
            return Base(head, head, f"The commits on {name} so far are not judged. {_HOW_TO_SEE}")
        return Base(merge_base, merge_base)
    is_remote = default.startswith(_REMOTE)
    if common != merge_base and is_remote and branches.were_made_elsewhere(root, common, merge_base):
        return Base(merge_base, merge_base)
    return Base(common, merge_base)
