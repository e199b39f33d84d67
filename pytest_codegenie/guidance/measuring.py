"""Run a harness through the scenarios. The command and the fixture both come here."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Container, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.profile import Profile
from pytest_codegenie.guidance.scenarios import Scenario, plan
from pytest_codegenie.guidance.transcript import FileClass, Transcript
from pytest_codegenie.guidance.tree import Tree, read_tree
from pytest_codegenie.guidance.workspace import Workspace, check_work_folder, extra_file


@dataclass(frozen=True)
class HarnessCall:
    """What a Python callable is given in place of a command line. It returns the transcript."""

    root: Path
    cwd: Path
    prompt: str
    #: The probe file that the prompt asks it to read.
    read: Path | None


@dataclass
class Measured:
    name: str
    #: Empty after an error, and in a dry run.
    files: dict[str, FileClass] = field(default_factory=dict)
    #: The shadow file's `path` and `class`.
    shadow: dict[str, str] | None = None
    error: str | None = None


@dataclass
class Reach:
    tree: Tree
    scenarios: list[Measured]
    version: str | None
    notes: list[str]


@dataclass(frozen=True)
class Request:
    kinds: Sequence[str] = ()
    only: Sequence[str] = ()
    work_folder: Path | None = None
    with_shadows: bool = True
    dry_run: bool = False
    uncommitted: Container[str] = ()


class _HarnessFailed(Exception):
    pass


def measure(
    root: Path,
    profile: Profile,
    request: Request,
    function: Callable[[HarnessCall], str] | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> Reach:
    """A dry run does all of it but call the harness, so the two cannot differ in what they refuse."""
    tree = read_tree(root, profile.all_names)
    scenarios, notes = plan(tree, profile, request.kinds, request.only, request.with_shadows)
    notes += [f"{path} is a link that cannot be followed, and is left out." for path in tree.broken]
    folder = request.work_folder or Path(tempfile.gettempdir())
    check_work_folder(folder, tree, profile.all_names)
    with Scratch(folder) as scratch:
        session = _Session(scratch, Workspace(scratch, tree, request.uncommitted), profile, function)
        session.workspace.try_writing(scenario.shadow for scenario in scenarios if scenario.shadow)
        if request.dry_run:
            return Reach(tree, [Measured(scenario.name) for scenario in scenarios], None, notes)
        reach = Reach(tree, [], None, notes)
        try:
            reach.version = session.version()
        except _HarnessFailed as error:
            notes.append(f"The version is unknown: {error}.")
        for number, scenario in enumerate(scenarios, 1):
            progress(f"Running {scenario.name}, {number} of {len(scenarios)}")
            reach.scenarios.append(session.run(scenario))
        if {name for measured in reach.scenarios for name in measured.files.values()} == {"not_loaded"}:
            notes.append("No file was loaded in any scenario. Check that the harness answers the prompt.")
        return reach


@dataclass
class _Session:
    scratch: Scratch
    workspace: Workspace
    profile: Profile
    function: Callable[[HarnessCall], str] | None

    def version(self) -> str | None:
        if not self.profile.version_command:
            return None
        return (
            self._output_of(self.profile.version_command, self.workspace.root, "")
            .strip()
            .partition("\n")[0][:200]
        )

    def run(self, scenario: Scenario) -> Measured:
        workspace, root = self.workspace, self.workspace.root
        shadow = workspace.seed(b"These are one person's own notes.\n")
        # On a line of its own, so that any program can pick the path out.
        task = (
            f"First read this file with your tool for reading:\n{scenario.read}\n\n" if scenario.read else ""
        )
        call = HarnessCall(
            root,
            root / scenario.cwd,
            task + self.profile.prompt,
            root / scenario.read if scenario.read else None,
        )
        try:
            with extra_file(root / scenario.shadow, shadow.content) if scenario.shadow else nullcontext():
                output = self.function(call) if self.function else self._call(call)
            if altered := workspace.altered():
                raise _HarnessFailed(f"it changed {altered[0]}, so its answer cannot be trusted")
        except _HarnessFailed as error:
            workspace.restore(workspace.altered())
            return Measured(scenario.name, error=str(error))
        except OSError as error:
            if self.function:
                raise
            raise CodegenieError("WORK_DIR", f"Cannot write in the workspace: {error.strerror}.") from error
        finally:
            workspace.remove_new_guidance(self.profile.all_names)
        if not isinstance(output, str):
            raise TypeError(
                f"The harness must return its transcript as a string, not {type(output).__name__}."
            )
        transcript = Transcript(output, call.cwd, call.read, self.profile.tool_pattern)
        if transcript.error:
            return Measured(scenario.name, error=f"it reported an error: {transcript.error}")
        files = {
            path: transcript.class_of(root / path, seeded.tokens) for path, seeded in workspace.files.items()
        }
        if scenario.shadow is None:
            return Measured(scenario.name, files)
        return Measured(
            scenario.name,
            files,
            {"path": scenario.shadow, "class": transcript.class_of(root / scenario.shadow, shadow.tokens)},
        )

    def _call(self, call: HarnessCall) -> str:
        written = (
            *self.profile.command,
            *(self.profile.read_only_args if call.read else self.profile.tools_off_args),
        )
        given = "" if any("{prompt}" in word for word in written) else call.prompt
        return self._output_of([word.replace("{prompt}", call.prompt) for word in written], call.cwd, given)

    def _output_of(self, command: Sequence[str], cwd: Path, given: str) -> str:
        try:
            run = self.scratch.run(command, cwd, timeout=self.profile.timeout, given=given, errors_apart=True)
        except OSError as error:
            raise _HarnessFailed(f"{command[0]} cannot start: {error.strerror}") from error
        if run.exit_status is None:
            raise _HarnessFailed(f"it did not answer within {self.profile.timeout:g} s")
        if run.exit_status:
            said = (run.errors.strip() or run.output.strip()).rpartition("\n")[2][:300]
            raise _HarnessFailed(
                f"it ended with exit status {run.exit_status}" + (f": {said}" if said else "")
            )
        if run.is_cut:
            raise _HarnessFailed("its output is too long to read")
        return run.output
