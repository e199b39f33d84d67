"""Run two commands in alternating pairs, and compare what they cost."""

from __future__ import annotations

import gc
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    peak_kib: int
    wall_seconds: float = 0.0


@dataclass(frozen=True)
class Ratio:
    name: str
    samples: list[float]
    target: float | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def met(self) -> bool:
        return self.target is None or self.median <= self.target

    def __str__(self) -> str:
        goal = f", target {self.target} {'met' if self.met else 'MISSED'}" if self.target else ""
        spread = f"{min(self.samples):.2f} to {max(self.samples):.2f}"
        return f"{self.name}: median {self.median:.2f} ({spread}, {len(self.samples)} pairs){goal}"


def cost_of(command: Sequence[str], folder: Path) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{output.read().decode()[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, time.monotonic() - started)


def cost_of_call(function: Callable[[], object]) -> Cost:
    """CPU time in this process, on all its threads. Memory is not measured."""
    gc.collect()
    started = time.process_time()
    function()
    return Cost(time.process_time() - started, 0)


def in_turns(runs: Sequence[Callable[[], Cost]], rounds: int) -> list[list[Cost]]:
    """One run of each warms the caches. Then every other round goes backwards, so that drift cancels."""
    for run in runs:
        run()
    results = []
    for index in range(rounds):
        costs = {run: run() for run in (reversed(runs) if index % 2 else runs)}
        results.append([costs[run] for run in runs])
    return results


def paired(baseline: Callable[[], Cost], ours: Callable[[], Cost], pairs: int) -> list[tuple[Cost, Cost]]:
    return [(first, second) for first, second in in_turns([baseline, ours], pairs)]


def cpu_ratio(name: str, results: list[tuple[Cost, Cost]], target: float | None = None) -> Ratio:
    return Ratio(f"{name}, CPU", [ours.cpu_seconds / base.cpu_seconds for base, ours in results], target)


def memory_ratio(name: str, results: list[tuple[Cost, Cost]], target: float | None = None) -> Ratio:
    return Ratio(f"{name}, memory", [ours.peak_kib / base.peak_kib for base, ours in results], target)
