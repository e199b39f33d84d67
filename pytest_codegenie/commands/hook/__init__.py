"""`codegenie hook`: whether a coding agent may stop. Without a change, no pytest is started."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pytest_codegenie.commands.hook.base import Base, choose_base
from pytest_codegenie.commands.hook.sessions import Session, SessionStore
from pytest_codegenie.commands.hook.working_tree import fingerprint_of_change, requirements_in
from pytest_codegenie.config import Project, project_at
from pytest_codegenie.errors import CodegenieError

#: `unfinished` lets the agent stop though something falls short, so that it does not loop.
Decision = Literal["done", "blocked", "unfinished"]


@dataclass
class StopResult:
    """Whether the agent may stop, and what was found. The lists are those of a `ChangeResult`."""

    decision: Decision
    base: str
    touched: list[str] = field(default_factory=list)
    judged: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    concessions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def usual_base(root: Path, ref: str | None = None) -> Base:
    """Return the base for a caller that does not know its session."""
    return choose_base(root, ref, SessionStore(root).last_base())


def start(folder: Path, session_id: str) -> None:
    """Note where a session begins, so that what it commits to the default branch is judged too."""
    project = project_at(folder)
    base = choose_base(project.root, None, "")
    store = SessionStore(project.root)
    # A session also starts when it is resumed or compacted.
    if session_id and store.read(session_id):
        return
    session = Session(base.commit)
    if fingerprint_of_change(project.root, base.commit):
        session.requirements = requirements_in(project)
    store.write(session_id, session)
    store.write("", Session(base.commit))


def stop(
    folder: Path, session_id: str, *, was_blocked: bool, base: str | None, timeout: float, max_blocks: int
) -> StopResult:
    """Judge the change of the project in a folder. `was_blocked` is false on a turn's first try to stop."""
    project = project_at(folder)
    root = project.root
    store = SessionStore(root)
    session = store.read(session_id) or Session(store.last_base())
    chosen = choose_base(root, base, session.base)
    if base is None:
        session.base = chosen.commit
    if not was_blocked:
        session.blocks = 0
        if not session_id:
            # Nothing says that the earlier tries were this caller's.
            session = Session(session.base)
    change = fingerprint_of_change(root, chosen.commit)
    if change and session.answer and change == session.change:
        return StopResult(**session.answer)

    # The base is kept even if judging fails.
    can_count = store.write(session_id, session)
    result = _judge(project, chosen, bool(change), timeout)
    _add_vanished(project, session, bool(change), result)
    is_untold = not set(result.concessions).issubset(session.concessions)
    may_block = session.blocks < max_blocks and (can_count or not was_blocked)
    if (result.problems or is_untold) and may_block:
        result.decision = "blocked"
    elif result.problems or result.concessions:
        result.decision = "unfinished"

    session.note(result.decision == "blocked", result.concessions)
    session.change = change
    session.answer = None
    if result.decision != "blocked" and session_id:
        session.answer = vars(result)
    if result.decision != "blocked" and not change:
        session.requirements = []
    store.write(session_id, session)
    if result.decision == "done" and base is None:
        store.write("", Session(chosen.merge_base))
    return result


def _judge(project: Project, base: Base, is_changed: bool, timeout: float) -> StopResult:
    result = StopResult("done", base.commit)
    if is_changed:
        from pytest_codegenie.commands.change import check_change

        result = StopResult("done", **vars(check_change(project, base.commit, timeout)))
    if base.doubt:
        result.notes.append(base.doubt)
    return result


def _add_vanished(project: Project, session: Session, is_changed: bool, result: StopResult) -> None:
    """Add the requirements that the session has seen and that are gone. The base may lack them too."""
    if not (is_changed or session.requirements):
        return
    from pytest_codegenie.specs.wording import pair_up

    try:
        present = requirements_in(project)
    except CodegenieError:
        if result.problems:
            return  # pytest has failed for the same reason.
        raise
    sides = [[(path, name, "") for path, name, _ in side] for side in (session.requirements, present)]
    kept = set(pair_up(*sides).values())
    vanished = [entry for position, entry in enumerate(session.requirements) if position not in kept]
    removals = [f"{key} was removed." for _, _, key in vanished]
    result.concessions = list(dict.fromkeys([*removals, *result.concessions]))
    session.requirements = vanished
    if is_changed:
        session.requirements += present
