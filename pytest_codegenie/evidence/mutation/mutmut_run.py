"""One `mutmut run` on the scratch copy, through its command and its result files."""

from __future__ import annotations

import json
import os
import sys
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import metadata
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

import tomlkit

from pytest_codegenie._util.files import read_text
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.mutation.baseline import Baseline
from pytest_codegenie.evidence.mutation.store import Survivor
from pytest_codegenie.workspace.observing import CHILD_PACKAGE, Log, Observer, last_words

_OLDEST = (3, 10)
# A mutant's test may take this many times its usual time, and this much longer.
_SLOWDOWN, _SLACK_SECONDS = 10, 1.5


@dataclass
class Mutant:
    name: str
    path: str
    lines: range
    #: From each test that gave a result to `assertion`, `crash`, `timeout` or `survived`.
    effects: dict[str, str] = field(default_factory=dict)


def mutmut_version() -> str:
    hint = "Install this package with its `mutation` extra, or run `pip install 'mutmut>=3.10'`."
    try:
        version = metadata.version("mutmut")
    except metadata.PackageNotFoundError:
        raise CodegenieError("MUTMUT_MISSING", "mutmut is not installed.", hint) from None
    if tuple(int(part) for part in version.split(".")[:2] if part.isdigit()) < _OLDEST:
        raise CodegenieError("MUTMUT_MISSING", f"mutmut {version} does not say where its mutants are.", hint)
    return version


class MutmutRun:
    def __init__(self, observer: Observer, baseline: Baseline, files: list[str]) -> None:
        self._observer = observer
        self._baseline = baseline
        self._folder = observer.scratch.folder / "mutmut"
        self._records = self._folder / "records"
        self._records.mkdir(parents=True)
        #: From each file to where mutmut takes it to be.
        self._places = {name: place for name in files if (place := self._lay_out(name))}

    def run(
        self,
        requirements: Mapping[str, list[str]],
        jobs: int,
        limit: float,
        on_progress: Callable[[int, int], None],
    ) -> list[Mutant]:
        """`requirements` are those of each test. A test that cannot run on rewritten code is set aside."""
        if not self._places:
            return []
        self._configure()
        spans = self._folder / "spans.json"
        known: dict[str, list[int | str]] = {}

        def keep_going() -> bool:
            if not known and (self._records / "backwards").exists():
                known.update(json.loads(spans.read_bytes()))
            on_progress(sum(name.startswith("mutant-") for name in os.listdir(self._records)), len(known))
            return True

        run = self._observer.scratch.run(
            [sys.executable, "-P", "-m", "mutmut", "run", "--max-children", str(jobs)],
            self._folder,
            self._observer.environment(**self._plan(requirements), limit=limit) | {"PYTHONUTF8": "1"},
            keep_going=keep_going,
        )
        if not spans.exists():
            raise CodegenieError("MUTMUT_FAILED", f"mutmut could not rewrite the code: {last_words(run)}")
        self._set_aside(requirements)
        mutants = [
            self._mutant(name, number, path, range(first, last + 1))
            for name, (number, path, first, last) in json.loads(spans.read_bytes()).items()
        ]
        reached = [
            self._baseline.tests[test] for test in requirements if self._baseline.tests[test].is_usable
        ]
        # mutmut also gives up where there is nothing to do.
        if run.exit_status and any(
            not r.lines.get(m.path, set()).isdisjoint(m.lines) for r in reached for m in mutants
        ):
            message = f"mutmut stopped: {last_words(run)}"
            raise CodegenieError(
                "MUTMUT_FAILED", message, "Check that the tests import the code by its package's name."
            )
        self._set_aside_spoiled(mutants, limit)
        return mutants

    def _set_aside_spoiled(self, mutants: list[Mutant], limit: float) -> None:
        """A run that crashed may leave a file or a row behind, and every later mutant then looks killed."""
        killers = {test for m in mutants for test, effect in m.effects.items() if effect == "assertion"}
        tests = [test for test, reach in self._baseline.tests.items() if test in killers and reach.is_usable]
        observer = replace(self._observer, env={**self._observer.env, "MUTANT_UNDER_TEST": ""})
        for test, seen in observer.observe(tests, limit=limit).tests.items():
            if seen.outcome != "passed":
                why = f"it fails on the unchanged code once mutants have run: {seen.summary}"
                self._baseline.tests[test].set_aside = why

    def survivor(self, mutant: Mutant) -> Survivor:
        """The mutant against mutmut's own copy of the function, at the lines of the user's file."""
        rewritten = self._observer.top / self._places[mutant.path]
        spans = json.loads(Path(f"{rewritten}.spans").read_bytes())["spans"]
        lines = rewritten.read_text("utf-8").split("\n")
        name = mutant.name.rpartition(".")[2]
        original = f"{name.rpartition('_')[0]}_orig"
        state = self._baseline.files[mutant.path]
        function = next(iter(state.functions_at(mutant.lines)), "")
        before, after = (
            [
                line.replace(each, function.rpartition(".")[2])
                for line in lines[spans[each][0] - 1 : spans[each][1]]
            ]
            for each in (original, name)
        )
        # Both end where the function does, which gives the line numbers.
        last = state.functions[function].last if function else mutant.lines[-1]
        while (
            before
            and (not before[-1].strip() or before[-1].lstrip().startswith("#"))
            and after[-1:] == before[-1:]
        ):
            before.pop(), after.pop()
        while before and after and before[-1] == after[-1]:
            before.pop(), after.pop()
            last -= 1
        while before and after and before[0] == after[0]:
            before.pop(0), after.pop(0)
        return Survivor(mutant.path, function, last - len(before) + 1, before, after)

    def _lay_out(self, name: str) -> str | None:
        """mutmut names a module after its path, so one under another import root gets a link in `src/`."""
        top, file = self._observer.top, (self._observer.root / name).resolve()
        place = PurePosixPath(file.relative_to(top).as_posix())
        module = next((m for m, path in self._baseline.modules.items() if path == name), "").split(".")
        by_name = (
            PurePosixPath(*module, "__init__.py")
            if file.stem == "__init__"
            else PurePosixPath("/".join(module) + ".py")
        )
        try:
            source = file.read_bytes().decode("utf-8-sig") and decode_source(file.read_bytes())
        except (OSError, UnicodeError, SyntaxError):
            return None
        if place not in (by_name, "src" / by_name):
            link, target = (
                top / "src" / by_name.parts[0],
                file.parents[len(by_name.parts) - 1] / by_name.parts[0],
            )
            if not (module[0] and place.match(str(by_name)) and link.parent.resolve().is_relative_to(top)):
                return None
            if not os.path.lexists(link):
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(target, target.is_dir())
            if link.resolve() != target:
                return None
            place = "src" / by_name
        (self._folder / place).parent.mkdir(parents=True, exist_ok=True)
        # Newer than the copy's, or mutmut would take that for its own work.
        (self._folder / place).write_text(source, "utf-8")
        return str(place)

    def _configure(self) -> None:
        # mutmut puts this file into the copy, so it must hold the project's own settings too.
        theirs = self._observer.top / "pyproject.toml"
        settings = tomllib.loads(read_text(theirs)) if theirs.is_file() else {}
        settings.setdefault("tool", {})["mutmut"] = {
            "source_paths": list(self._places.values()),
            "mutants_dir": str(self._observer.top),
            # In the default mode, a cache that the first run filled hides mutants.
            "process_isolation": "forkserver",
            "pytest_add_cli_args": ["-p", f"{CHILD_PACKAGE}.mutants"],
            # The plugin limits each test. mutmut's limit would end the process, and the other tests with it.
            "timeout_constant": 86_400,
            "track_dependencies": False,
            "use_git_change_detection": False,
        }
        (self._folder / "pyproject.toml").write_text(tomlkit.dumps(settings), "utf-8")

    def _plan(self, requirements: Mapping[str, list[str]]) -> dict[str, object]:
        by_line: dict[str, dict[int, list[int]]] = {name: defaultdict(list) for name in self._places}
        for index, test in enumerate(requirements):
            for name, lines in self._baseline.tests[test].lines.items():
                for line in lines if name in by_line else ():
                    by_line[name][line].append(index)
        # The first test to use a shared fixture pays for it, and any of them may come first.
        seconds = {test: reach.observation.seconds for test, reach in self._baseline.tests.items()}
        slowest = max(seconds[test] for test in requirements)
        return {
            "records": str(self._records),
            "tests": list(requirements),
            "requirements": requirements,
            "tests_by_line": by_line,
            "limits": {
                test: round(_SLOWDOWN * seconds[test] + slowest + _SLACK_SECONDS, 1) for test in requirements
            },
            "result_files": {
                name: f"{self._observer.top / place}.meta" for name, place in self._places.items()
            },
        }

    def _set_aside(self, tests: Mapping[str, list[str]]) -> None:
        forwards, backwards = (Log().read_on(self._records / name) for name in ("forwards", "backwards"))
        for test in tests:
            first, second = forwards.observations.get(test), backwards.observations.get(test)
            if first is None or first.outcome != "passed":
                why = first.summary if first else forwards.why_uncollected(test) or "it gave no result"
                self._baseline.tests[test].set_aside = f"it fails on rewritten code: {why}"
            elif second and second.outcome != "passed":
                self._baseline.tests[test].set_aside = "it fails when it runs again, in another order"

    def _mutant(self, name: str, number: int, path: str, lines: range) -> Mutant:
        """mutmut's own verdict is not used: it counts pytest's internal error as a kill."""
        log = Log().read_on(self._records / f"mutant-{number}")
        effects = {
            test: "survived" if observation.outcome == "passed" else observation.kind or "crash"
            for test, observation in log.observations.items()
            if observation.outcome in ("passed", "failed")
        }
        return Mutant(name, path, lines, effects | ({log.running: "crash"} if log.running else {}))
