"""Run a harness through the scenarios. The command and the fixture both come here."""

from __future__ import annotations

import tempfile
from collections.abc import Container, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.harness import HarnessCall, HarnessFailedError, HarnessFunction, HarnessProgram
from pytest_codegenie.guidance.profile import Profile
from pytest_codegenie.guidance.repository import SeededRepository, SeededText, check_work_folder, extra_file
from pytest_codegenie.guidance.scenarios import Scenario, plan_scenarios
from pytest_codegenie.guidance.transcript import FileClass, Transcript
from pytest_codegenie.guidance.tree import Tree, read_tree

SHADOW_TEXT = "These are one person's own notes.\n"


@dataclass
class ScenarioResult:
    """What the harness loaded in one scenario. The field names are the keys of `--json`."""

    name: str
    #: The class of each guidance file. Empty after an error, and in a dry run.
    files: dict[str, FileClass] = field(default_factory=dict)
    #: The shadow file's `path` and `class`.
    shadow: dict[str, str] | None = None
    error: str | None = None

    @property
    def failure(self) -> str:
        """A sentence that says how the harness failed. Ask only if there is an error."""
        return f"The harness failed in {self.name}: {self.error}."


@dataclass
class Measurement:
    """What a harness loaded of a tree's guidance, in each scenario."""

    tree: Tree
    #: What was left out, or looks wrong.
    notes: list[str]
    scenarios: list[ScenarioResult] = field(default_factory=list)
    harness_version: str | None = None


def measure(
    root: Path,
    profile: Profile,
    *,
    kinds: Sequence[str] = (),
    only: Sequence[str] = (),
    with_shadows: bool = True,
    work_folder: Path | None = None,
    uncommitted: Container[str] = (),
    dry_run: bool = False,
    function: HarnessFunction | None = None,
    progress: Progress = no_progress,
) -> Measurement:
    """Measure which guidance files under `root` the harness loads.

    `function` is called in place of the profile's command. The files in `uncommitted` stay out of git.
    A dry run does everything but call the harness, so it cannot differ from a real one in what it refuses.
    """
    tree = read_tree(root, profile.all_names)
    plan = plan_scenarios(tree, profile, kinds, only, with_shadows)
    measurement = Measurement(tree, plan.notes)
    for path in tree.broken_links:
        measurement.notes.append(f"{path} is a link that cannot be followed, and is left out.")
    work_folder = work_folder or Path(tempfile.gettempdir())
    check_work_folder(work_folder, tree, profile.all_names)
    with Scratch(work_folder) as scratch:
        repository = SeededRepository(scratch, tree, uncommitted)
        for scenario in plan.scenarios:
            if scenario.shadow:
                repository.check_shadow_path(scenario.shadow)
        if dry_run:
            measurement.scenarios = [ScenarioResult(scenario.name) for scenario in plan.scenarios]
        else:
            runner = _ScenarioRunner(repository, profile, HarnessProgram(profile, scratch), function)
            runner.run_all(plan.scenarios, measurement, progress)
    return measurement


@dataclass
class _ScenarioRunner:
    """Calls the harness in the repository, and keeps each scenario from changing the next."""

    repository: SeededRepository
    profile: Profile
    program: HarnessProgram
    function: HarnessFunction | None

    def run_all(self, scenarios: list[Scenario], measurement: Measurement, progress: Progress) -> None:
        """Add the harness's version and each scenario's result to the measurement."""
        try:
            measurement.harness_version = self.program.version(self.repository.root)
        except HarnessFailedError as error:
            measurement.notes.append(f"The version is unknown: {error}.")
        classes: set[FileClass] = set()
        for number, scenario in enumerate(scenarios, 1):
            progress(f"Running {scenario.name}, {number} of {len(scenarios)}")
            result = self._run(scenario)
            measurement.scenarios.append(result)
            classes.update(result.files.values())
        if classes == {"not_loaded"}:
            note = "No file was loaded in any scenario. Check that the harness answers the prompt."
            measurement.notes.append(note)

    def _run(self, scenario: Scenario) -> ScenarioResult:
        root = self.repository.root
        call = self._call_for(scenario)
        shadow = self.repository.seed(SHADOW_TEXT.encode())
        try:
            output = self._output_for(scenario, call, shadow)
        except HarnessFailedError as error:
            self.repository.restore(self.repository.altered_files())
            return ScenarioResult(scenario.name, error=str(error))
        finally:
            self.repository.remove_new_guidance(self.profile.all_names)
        guidance = [seeded.content.decode() for seeded in self.repository.files.values()]
        transcript = Transcript(output, call.cwd, call.read, self.profile.tool_pattern, guidance)
        if transcript.error:
            return ScenarioResult(scenario.name, error=f"it reported an error: {transcript.error}")
        result = ScenarioResult(scenario.name)
        for path, seeded in self.repository.files.items():
            result.files[path] = transcript.class_of(root / path, seeded.tokens)
        if scenario.shadow:
            shadow_class = transcript.class_of(root / scenario.shadow, shadow.tokens)
            result.shadow = {"path": scenario.shadow, "class": shadow_class}
        return result

    def _call_for(self, scenario: Scenario) -> HarnessCall:
        """Return the folder and the prompt that the harness gets in this scenario."""
        root = self.repository.root
        if not scenario.read:
            return HarnessCall(root, root / scenario.cwd, self.profile.prompt, read=None)
        # The path is on a line of its own, so that any program can pick it out.
        prompt = f"First read this file with your tool for reading:\n{scenario.read}\n\n{self.profile.prompt}"
        return HarnessCall(root, root / scenario.cwd, prompt, root / scenario.read)

    def _output_for(self, scenario: Scenario, call: HarnessCall, shadow: SeededText) -> str:
        """Call the harness, with the scenario's shadow file in place, and return its output."""
        answer = self.function or self.program.answer
        try:
            with ExitStack() as stack:
                if scenario.shadow:
                    stack.enter_context(extra_file(call.root / scenario.shadow, shadow.content))
                output = answer(call)
            altered = self.repository.altered_files()
        except OSError as error:
            # The error may be the function's own, which its author must see.
            if self.function:
                raise
            raise CodegenieError("WORK_DIR", f"Cannot write in the workspace: {error.strerror}.") from error
        if altered:
            raise HarnessFailedError(f"it changed {altered[0]}, so its answer cannot be trusted")
        if not isinstance(output, str):
            kind = type(output).__name__
            raise TypeError(f"The harness must return its transcript as a string, not {kind}.")
        return output
