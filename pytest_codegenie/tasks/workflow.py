"""What the `codegenie task` commands do to a task."""

from __future__ import annotations

import os
import platform
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib import metadata

from filelock import FileLock, Timeout

from pytest_codegenie._util import git
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.storage.locations import evidence_folder
from pytest_codegenie.tasks.gates import Gatekeeper
from pytest_codegenie.tasks.log import Log, transaction
from pytest_codegenie.tasks.task import GATES, REVIEWS, Task, same_name
from pytest_codegenie.tasks.ties import Checkpoint, checkpoint

_CHANGED = {
    "requirements": "The selected requirements",
    "base": "The base",
    "tests": "The tests",
    "tree": "The working tree",
}
_NEXT = {
    "ELIGIBLE": "Its lease has ended. Claim it with `codegenie task start`.",
    "BASELINE_VERIFIED": "Write a test that fails, then run `codegenie task advance {id}`.",
    "IMPLEMENTING": "Make the change, then run `codegenie task advance {id}`.",
    "SPEC_REVIEW": "Have someone else run `codegenie task review {id} --stage spec`.",
    "QUALITY_REVIEW": "Have someone else run `codegenie task review {id} --stage quality`.",
    "READY_FOR_TEST": "Run `codegenie task bundle {id}`.",
    "REPLAN_REQUIRED": "Record a new plan with `codegenie task replan {id}`.",
    "BLOCKED_REQUIREMENT": "Mend the spec or the selection, then run `codegenie task advance {id}`.",
    "BLOCKED_ENVIRONMENT": "Mend the environment, then run `codegenie task advance {id}`.",
}


@dataclass
class Standing:
    """A task against the working tree as it is."""

    task: Task
    now: Checkpoint
    stale: list[str]
    state: str

    @property
    def next_step(self) -> str:
        return _NEXT.get(self.state, "Run `codegenie task advance {id}`.").format(id=self.task.id)

    @property
    def why_stale(self) -> str:
        return f"{_CHANGED[GATES[self.stale[0]]]} changed since {self.stale[0]} was reached."


class Workflow:
    def __init__(self, project: Project, task_id: str) -> None:
        if not re.fullmatch(r"\w[\w.#+-]{0,99}", task_id):
            raise UsageError(f"{task_id!r} cannot be a task's ID.", "Use letters, digits, and . _ - + #")
        self._project = project
        self._id = task_id
        self.warnings: list[str] = []

    def standing(self) -> Standing:
        with transaction(self._project.root) as log:
            task = self._task(log)
        now = checkpoint(self._project, task)
        stale = task.stale(now.ties_of(task))
        return Standing(task, now, stale, task.state(time.time(), stale))

    def record(self, kind: str, **details: object) -> None:
        with transaction(self._project.root) as log:
            log.append(self._id, kind, **details)

    def start(self, ref: str, select: list[str], owner: str, lease: float) -> None:
        base = git.resolve(self._project.root, ref)
        with transaction(self._project.root, create=True) as log:
            task = Task.of(self._id, log.events(self._id))
            if task.events and same_name(owner) != same_name(task.owner) and time.time() < task.lease_ends:
                message = f"{self._id} is claimed by {task.owner} until {timestamp(task.lease_ends)}."
                raise CheckFailedError(
                    "TASK_CLAIMED", message, "Take another task, or wait for the lease to end."
                )
            if ref == task.ref and base != task.base and "RED_VERIFIED" in task.evidence:
                self.warnings.append(
                    f"{ref} has moved. The base stays {task.base[:7]}; name a commit to change it."
                )
                base = task.base
            log.append(
                self._id, "claimed", owner=owner.strip(), ref=ref, base=base, select=select, lease=lease
            )

    def advance(self, owner: str | None, limit: float, progress: Callable[[str], None]) -> None:
        with self._alone() as standing:
            task = standing.task
            self._require_owner(task, owner or task.owner)
            gate = task.next_gate()
            if standing.state == "READY_FOR_TEST":
                return
            if standing.state in ("ELIGIBLE", "REPLAN_REQUIRED") or gate is None or gate in REVIEWS.values():
                raise CheckFailedError("GATE_CLOSED", f"{self._id} is {standing.state}.", standing.next_step)
            run_id = os.urandom(6).hex()
            self.record("gate-began", gate=gate, run=run_id, checkpoint=standing.now.ties([])["tree"])
            with Scratch() as scratch:
                keeper = Gatekeeper(self._project, task, standing.now, scratch, limit, progress)
                try:
                    keeper.gather(gate)
                except CodegenieError as error:
                    keeper.evidence.problem = str(error)
            self._conclude(standing, gate, run_id, keeper)

    def _conclude(self, before: Standing, gate: str, run_id: str, keeper: Gatekeeper) -> None:
        evidence, after = keeper.evidence, checkpoint(self._project, before.task)
        test_files = evidence.facts.get("test_files") or before.task.evidence.get("RED_VERIFIED", {}).get(
            "test_files", []
        )
        tie = before.now.ties(test_files)[GATES[gate]]
        if not evidence.problem and tie != after.ties(test_files)[GATES[gate]]:
            edited = sorted({name for name, _ in before.now.changed.items() ^ after.changed.items()})
            evidence.problem = (
                f"{first_few(edited)} changed while the gate ran. If a command writes it, have git ignore it."
            )
        details = asdict(evidence)
        details |= details.pop("facts") | {"tie": tie, "environment": _environment()}
        self.record("gate", gate=gate, run=run_id, passed=not evidence.problem, **details)
        if earlier := details.get("earlier_failures"):
            self.warnings.append(f"Set apart, since they fail on the base commit: {first_few(earlier)}.")
        if evidence.problem:
            raise CheckFailedError(
                evidence.blocked or "GATE_FAILED", f"{gate} was not reached. {evidence.problem}"
            )

    def review(self, stage: str, verdict: str, by: str, note: str) -> None:
        with self._alone() as standing:
            task, tie = standing.task, standing.now.ties([])["tree"]
            if same_name(by) in task.authors:
                raise CheckFailedError(
                    "SELF_REVIEW", f"{by} has owned {self._id}.", "Someone else must review it."
                )
            passed = task.evidence.get(REVIEWS[stage])
            given = {"stage": stage, "verdict": verdict, "by": by.strip(), "note": note, "tie": tie}
            is_due = standing.state in (
                ("REGRESSION_GREEN", "SPEC_REVIEW") if stage == "spec" else ("QUALITY_REVIEW",)
            )
            if not is_due and (
                (passed and verdict == "pass")
                or (task.details("review")[-1:] == [given] and verdict != "pass")
            ):
                return
            # A later reviewer may still object to what has passed.
            if not (is_due or passed):
                message = f"{self._id} is {standing.state}, so its {stage} review is not due."
                raise CheckFailedError("GATE_CLOSED", message, standing.next_step)
            self.record("review", **given)

    def disprove(self, text: str, by: str | None) -> None:
        with transaction(self._project.root) as log:
            task = self._task(log)
            self._require_owner(task, by or task.owner)
            if text not in task.hypotheses:
                log.append(self._id, "hypothesis", text=text)

    def replan(self, plan: str, by: str | None) -> None:
        with transaction(self._project.root) as log:
            task = self._task(log)
            self._require_owner(task, by or task.owner)
            if task.hypotheses:
                log.append(self._id, "replanned", plan=plan)

    @contextmanager
    def _alone(self) -> Iterator[Standing]:
        """The task, checked against the tree, while no other command moves it."""
        self.standing()
        try:
            with FileLock(evidence_folder(self._project.root) / f"task-{self._id}.lock", timeout=0):
                standing = self.standing()
                if began := standing.task.unfinished:
                    is_same = began["checkpoint"] == standing.now.ties([])["tree"]
                    self.record("resumed", gate=began["gate"], tree_unchanged=is_same)
                    tree = "matches its checkpoint" if is_same else "has changed since its checkpoint"
                    self.warnings.append(f"An earlier run of {began['gate']} was cut short. The tree {tree}.")
                if standing.stale:
                    self.record("sent-back", gates=standing.stale, state=standing.state)
                    message = f"{standing.why_stale} {self._id} is back at {standing.state}."
                    raise CheckFailedError("STALE_EVIDENCE", message, standing.next_step)
                yield standing
        except Timeout:
            raise CheckFailedError(
                "BUSY", f"Another command is working on {self._id}.", "Wait for it."
            ) from None

    def _task(self, log: Log) -> Task:
        if events := log.events(self._id):
            return Task.of(self._id, events)
        hint = did_you_mean(self._id, {event.task for event in log.events()})
        raise UsageError(f"There is no task {self._id}.", hint or "Start it with `codegenie task start`.")

    def _require_owner(self, task: Task, name: str) -> None:
        if same_name(name) != same_name(task.owner):
            raise CheckFailedError("TASK_CLAIMED", f"{self._id} is claimed by {task.owner}, not by {name}.")


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _environment() -> dict[str, str]:
    packages = sorted({f"{package.name}=={package.version}" for package in metadata.distributions()})
    facts = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    return facts | {"fingerprint": content_hash_bytes(ascii((facts, packages)).encode())}
