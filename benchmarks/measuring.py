"""Run commands in turns, and compare the least that each one cost.

Other work on the machine can only add to a run's cost, so the least is steadier than the median.
"""

from __future__ import annotations

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# Linux starts a new process's peak memory at its parent's. So each command is started by this small script,
# which prints its cost, and not by the benchmarks' own large process. The command's output goes to stderr.
_LAUNCHER = """
import os, sys, time
started = time.monotonic()
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, time.monotonic() - started)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    """What one run took."""

    cpu_seconds: float
    peak_kib: int
    wall_seconds: float = 0.0


#: Does the work once, and returns its cost.
Job = Callable[[], Cost]


@dataclass(frozen=True)
class Ratio:
    """One measure of each of our runs and of the baseline's, and how their least values compare."""

    name: str
    unit: str
    baseline: list[float]
    ours: list[float]
    target: float | None = None

    @property
    def value(self) -> float:
        """Our least, divided by the baseline's least."""
        return min(self.ours) / min(self.baseline)

    @property
    def meets_target(self) -> bool:
        """True if the ratio is at most the target, or if it has none."""
        return self.target is None or self.value <= self.target

    def __str__(self) -> str:
        least = f"{min(self.ours):.3f} against {min(self.baseline):.3f} {self.unit}"
        line = f"{self.name}: {self.value:.3f} ({least}, the least of {len(self.ours)} runs each)"
        if self.target is None:
            return line
        if self.meets_target:
            return f"{line}, target {self.target} met"
        return f"{line}, target {self.target} MISSED"


def cpu_ratio(name: str, baseline: list[Cost], ours: list[Cost], target: float | None = None) -> Ratio:
    """Compare the least CPU time."""
    baseline_seconds = [cost.cpu_seconds for cost in baseline]
    return Ratio(f"{name}, CPU", "s", baseline_seconds, [cost.cpu_seconds for cost in ours], target)


def memory_ratio(name: str, baseline: list[Cost], ours: list[Cost], target: float | None = None) -> Ratio:
    """Compare the least peak memory."""
    baseline_mib = [cost.peak_kib / 1024 for cost in baseline]
    return Ratio(f"{name}, memory", "MiB", baseline_mib, [cost.peak_kib / 1024 for cost in ours], target)


def wall_ratio(name: str, baseline: list[Cost], ours: list[Cost], target: float | None = None) -> Ratio:
    """Compare the least wall time."""
    baseline_seconds = [cost.wall_seconds for cost in baseline]
    return Ratio(f"{name}, wall time", "s", baseline_seconds, [cost.wall_seconds for cost in ours], target)


def in_turns(jobs: Sequence[Job], runs: int, *, warm_up: bool = True) -> list[list[Cost]]:
    """Run each job `runs` times, and return the costs of each job.

    A first round, which does not count, warms the caches. Every other round goes backwards, so that no job
    always follows the same one.
    """
    if warm_up:
        for job in jobs:
            job()
    costs: list[list[Cost]] = [[] for _ in jobs]
    order = list(range(len(jobs)))
    for _ in range(runs):
        for index in order:
            costs[index].append(jobs[index]())
        order.reverse()
    return costs


def cost_of(command: Sequence[str], folder: Path, *, write_bytecode: bool = True) -> Cost:
    """Run a command in `folder`, and return its cost. End the benchmarks if it fails."""
    env = dict(os.environ, PYTHONDONTWRITEBYTECODE="1")
    if write_bytecode:
        del env["PYTHONDONTWRITEBYTECODE"]
    launch = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command]
    with tempfile.TemporaryFile() as output:
        finished = subprocess.run(launch, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=output)
        if finished.returncode:
            output.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{output.read().decode()[-2000:]}")
    cpu_seconds, peak_kib, wall_seconds = finished.stdout.split()
    return Cost(float(cpu_seconds), int(peak_kib), float(wall_seconds))


def cost_of_call(function: Callable[[], object]) -> Cost:
    """Return the CPU time of a call in this process, on all its threads. Memory is not measured."""
    gc.collect()
    started = time.process_time()
    function()
    return Cost(time.process_time() - started, 0)


def require(condition: bool, what: str) -> None:
    """End the benchmarks unless the measured runs did their work, since a run that did not looks fast."""
    if not condition:
        raise SystemExit(f"The benchmark did not do its work: {what}.")
