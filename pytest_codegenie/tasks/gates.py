"""Each gate gathers its own evidence."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from pytest_codegenie._util.scratch import FinishedProcess, Scratch
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config import Project
from pytest_codegenie.config.settings import LAYERS
from pytest_codegenie.evidence.red.checking import Bench, is_characterization
from pytest_codegenie.evidence.red.judging import judge_red
from pytest_codegenie.storage.locations import EVIDENCE
from pytest_codegenie.tasks.task import Task
from pytest_codegenie.tasks.ties import Checkpoint
from pytest_codegenie.trace.gates import Gates, check
from pytest_codegenie.workspace.collecting import run_traced
from pytest_codegenie.workspace.observing import Observation, Observed, Observer, last_words

_MOST_OUTPUT = 5000
_LAYERS_AT = {"NARROW_GREEN": ("T0", "T1"), "REGRESSION_GREEN": ("T2", "T3", "T4")}


@dataclass
class Evidence:
    #: Why the gate stays shut, and what to do. Empty if it passed.
    problem: str = ""
    blocked: str | None = None
    commands: list[dict[str, Any]] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    risks: list[str] = field(default_factory=list)
    #: What only this gate knows.
    facts: dict[str, Any] = field(default_factory=dict)

    def note(self, name: str, run: FinishedProcess) -> None:
        self.commands.append(
            {
                "name": name,
                "command": run.command,
                "exit_status": run.exit_status,
                "output": run.output[-_MOST_OUTPUT:],
            }
        )


class Gatekeeper:
    def __init__(
        self,
        project: Project,
        task: Task,
        now: Checkpoint,
        scratch: Scratch,
        limit: float,
        progress: Callable[[str], None],
    ) -> None:
        self._project = project
        self._task = task
        self._now = now
        self._scratch = scratch
        self._limit = limit
        self._progress = progress
        self.evidence = Evidence()

    @cached_property
    def _bench(self) -> Bench:
        return Bench(self._project, self._task.base, self._scratch, self._limit, self._progress)

    def gather(self, gate: str) -> None:
        gatherers = {
            "CONTEXT_READY": self._context,
            "BASELINE_VERIFIED": self._baseline,
            "RED_VERIFIED": self._red,
            "NARROW_GREEN": self._narrow,
            "REGRESSION_GREEN": self._regression,
        }
        if gate in gatherers:
            self.evidence.problem = gatherers[gate]() or self._layers(_LAYERS_AT.get(gate, ()))

    def _context(self) -> str:
        self.evidence.counts = {"requirements": len(self._now.requirements)}
        self.evidence.facts["requirements"] = [
            {"key": r.key, "title": r.title} for r in self._now.requirements
        ]
        if not self._now.problem:
            return ""
        self.evidence.blocked = "BLOCKED_REQUIREMENT"
        return (
            f"{self._now.problem} Mend the spec and advance, or start the task again with another --select."
        )

    def _baseline(self) -> str:
        sides = self._bench.sides
        sides.revert(sides.changed)
        observed, problem = self._whole_suite("baseline")
        seen = list(observed.tests.values())
        if seen and all((each.outcome, each.phase) == ("failed", "setup") for each in seen):
            problem = problem or f"a fixture fails for every test: {seen[0].summary}"
        if problem:
            self.evidence.blocked = "BLOCKED_ENVIRONMENT"
            return (
                f"The base commit's tests cannot run: {problem}. "
                "Mend the environment and advance, or start again from another --base."
            )
        by_outcome = {outcome: _with(observed, outcome) for outcome in ("passed", "failed")}
        self.evidence.facts |= {"passing": by_outcome["passed"], "earlier_failures": by_outcome["failed"]}
        self.evidence.facts["failed_by"] = {t: _manner(observed.tests[t]) for t in by_outcome["failed"]}
        return ""

    def _red(self) -> str:
        bench = self._bench
        found = bench.new_tests(self._task.select)
        seen = bench.run("base", [*found.changed, *found.beside])
        results = []
        for test in (*found.changed, *found.beside):
            result, reason = judge_red(seen[test.nodeid], bench.sides.is_new)
            holds = result == ("passes-on-base" if is_characterization(test) else "proven")
            if result == "proven" or test in found.changed:
                results.append({"nodeid": test.nodeid, "result": result, "holds": holds, "reason": reason})
        self.evidence.facts["test_files"] = sorted(bench.observer.layout.test_files)
        problem = self._judge_new_tests(results)
        return (
            f"{problem} Then start the task again, with that commit as --base."
            if "stub first" in problem
            else problem
        )

    def _narrow(self) -> str:
        workspace = self._bench.workspace
        if problem := self._judge_new_tests(
            [asdict(test) for test in self._bench.check(self._task.select).tests]
        ):
            return problem
        # So that a hollow requirement is not taken for verified.
        if (mutation := self._project.root / EVIDENCE / "mutation.json").exists():
            (workspace.root / EVIDENCE).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(mutation, workspace.root / EVIDENCE / mutation.name)
        self._progress("Running the tests of the selected requirements")
        env, select = self._bench.observer.environment(), self._task.select
        limit = self._limit * (len(self._bench.trace.tests) + 1)
        trace, run = run_traced(self._scratch, workspace.root, env, "-q", select=select, timeout=limit)
        self.evidence.note("requirements", run)
        if trace is None:
            return f"pytest gave no trace: {last_words(run)}"
        rows = [
            {"key": r.key, "title": r.title, "verdict": r.verdict, "tests": r.tests}
            for r in trace.requirements
        ]
        self.evidence.facts["requirements"] = rows
        self.evidence.counts |= {"requirements": trace.summary.total, "verified": trace.summary.verified}
        self.evidence.risks += [f"{f.source}: {f.code}: {f.message}" for f in trace.findings]
        self.evidence.risks += [
            f"{r.key} is deferred, and has no test" for r in trace.requirements if r.verdict == "deferred"
        ]
        reasons = [f"{r.key} is {r.verdict}: {r.reasons[0]}" for r in trace.requirements if r.is_gap]
        shortfalls = reasons or check(trace, Gates(strict=True))[0].shortfalls
        return (
            f"The selected requirements are not verified: {first_few(shortfalls)}. Mend that, then advance."
            if shortfalls
            else ""
        )

    def _regression(self) -> str:
        observed, problem = self._whole_suite("suite")
        if problem:
            return f"The suite cannot run: {problem}. Mend that, then advance."
        baseline, failing = self._task.evidence["BASELINE_VERIFIED"], _with(observed, "failed")
        manners = self._in_the_checkout([test for test in failing if test in baseline["failed_by"]])
        excused = [test for test, manner in manners.items() if manner == baseline["failed_by"][test]]
        new = sorted(set(failing) - {*excused, *(test for test, manner in manners.items() if not manner)})
        unseen = [test.nodeid for test in self._bench.trace.tests if test.nodeid not in observed.tests]
        gone = sorted(set(baseline["passing"]) - {*_with(observed, "passed"), *failing})
        self.evidence.counts["new_failures"] = len(new)
        self.evidence.facts["new_failures"] = new
        self.evidence.risks += [f"{test} fails, as it did on the base commit" for test in excused]
        if unseen:
            self.evidence.counts["left_out"] = len(unseen)
            self.evidence.risks.append(
                f"pytest left out {plural(len(unseen), 'test')}: {first_few(unseen, 10)}"
            )
        self.evidence.risks += [
            f"{test} passed on the base commit, and is now skipped or gone" for test in gone
        ]
        return (
            f"{plural(len(new), 'new failure')}: {first_few(new)}. Mend the code, then advance."
            if new
            else ""
        )

    def _in_the_checkout(self, tests: list[str]) -> dict[str, str]:
        """How each fails there, if at all. In the copy it may only lack a virtual environment."""
        root, env = self._project.root.resolve(), {"PYTHONDONTWRITEBYTECODE": "1"}
        observer = Observer(self._scratch, root, root, self._bench.observer.layout, env=env)
        cache = f"cache_dir={self._scratch.folder / 'cache'}"
        observed = observer.observe(tests, "-o", cache, limit=self._limit)
        for run in observed.runs:
            self.evidence.note("earlier failures", run)
        return {
            test: "" if seen.outcome == "passed" else _manner(seen) for test, seen in observed.tests.items()
        }

    def _judge_new_tests(self, results: list[dict[str, Any]]) -> str:
        for step in self._bench.steps:
            self.evidence.note(step.step, FinishedProcess(step.command, step.exit_status, step.output))
        failing = [result for result in results if not result["holds"]]
        self.evidence.counts |= {"new_tests": len(results), "holding": len(results) - len(failing)}
        self.evidence.facts["tests"] = results
        if not results:
            return (
                "No test of the selected requirements is new or changed. Write one that fails, then advance."
            )
        listed = first_few(
            f"{result['nodeid']} is {result['result']}: {result['reason'].rstrip('.')}" for result in failing
        )
        return f"{listed}." if failing else ""

    def _whole_suite(self, name: str) -> tuple[Observed, str]:
        """With why it could not run to its end."""
        observed = self._bench.workspace.observer().observe(
            None,
            limit=self._limit,
            on_progress=lambda done: self._progress(f"Running the whole suite: {done} done"),
        )
        for run in observed.runs:
            self.evidence.note(name, run)
        self.evidence.counts = dict(Counter(seen.outcome for seen in observed.tests.values()))
        first, last = observed.logs[0], observed.runs[-1]
        if first.broken:
            return observed, f"{first.broken[0]}: {first.uncollected[first.broken[0]]}"
        # 5 is a suite without tests, and a test that ends its process is that test's failure.
        ended_well = last.exit_status in (0, 1, 5) or observed.logs[-1].running
        is_whole = first.collected is not None and ended_well and not _with(observed, "not-run")
        return observed, "" if is_whole else last_words(last)

    def _layers(self, names: Iterable[str]) -> str:
        """In the user's own folder, where their tools are."""
        for name in names:
            layer = self._project.config.layers.get(name)
            if layer is None or not layer.command:
                reason = layer.skip if layer else "no command is configured"
                self.evidence.facts.setdefault("omitted_layers", []).append({"layer": name, "reason": reason})
                continue
            self._progress(f"Running {name}, {LAYERS[name]}")
            shell = ["cmd", "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
            command = [*shell, layer.command] if isinstance(layer.command, str) else list(layer.command)
            try:
                run = self._scratch.run(command, self._project.root, timeout=layer.timeout)
            except OSError as error:
                run = FinishedProcess(command, None, f"{command[0]}: {error.strerror}")
            self.evidence.note(name, run)
            if run.exit_status != 0:
                how = (
                    "did not finish"
                    if run.exit_status is None
                    else f"failed with exit status {run.exit_status}"
                )
                said = f": {last_words(run)}" if run.output else ""
                return f"The layer {name} {how}{said}. Mend that, then advance."
        return ""


def _with(observed: Observed, outcome: str) -> list[str]:
    return [test for test, seen in observed.tests.items() if seen.outcome == outcome]


def _manner(seen: Observation) -> str:
    """An earlier failure excuses only one of the same kind."""
    return f"{seen.phase}: {seen.summary.partition(':')[0] if seen.place else seen.kind}"
