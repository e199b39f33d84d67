"""What `codegenie reach` refuses before it calls the harness."""

import sys

import pytest

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.measuring import measure
from pytest_codegenie.guidance.profile import read_profile

from harness import Sandbox, without_privileges
from reach_bench import TOY, probe


def no_guidance(bench):
    for file in bench.tree.root.rglob("AGENTS.md"):
        file.unlink()


#: From what the refusal says to how to cause it, the arguments, and the exit status.
REFUSALS = {
    "no guidance file": (no_guidance, ["--only=nothing"], 3),
    "No scenario selected": (lambda b: (b.tree.root / "sub/AGENTS.md").unlink(), ["--scenarios=read"], 2),
    "there is no cwd=nothing": (lambda b: None, ["--only=cwd=nothing"], 2),
    "leaves shadow scenarios out": (lambda b: None, ["--scenarios=shadow", "--format=receipt"], 2),
    "Did you mean shadow?": (lambda b: None, ["--scenarios=shadows"], 2),
    "cannot be followed": (lambda b: (no_guidance(b), (b.tree.root / "AGENTS.md").symlink_to("x")), [], 3),
    "sub/AGENTS.md:2: It is not UTF-8": (lambda b: b.tree.write("sub/AGENTS.md", b"\nR\xe8gle"), [], 3),
    "AGENTS.md:1: It is not UTF-8": (lambda b: b.tree.write("AGENTS.md", "Hi".encode("utf-16-le")), [], 3),
    "needs guidance.shadow_file": (lambda b: b.harness("note()", shadow=None), ["--scenarios=shadow"], 2),
    "is absolute": (
        lambda b: b.harness("note()", shadow=str(b.tree.root / "x.md")),
        ["--scenarios=shadow"],
        3,
    ),
    "leaves its folder": (lambda b: b.harness("note()", shadow="a/../../x.md"), ["--scenarios=shadow"], 3),
    "collides": (lambda b: b.harness("note()", shadow="Codegenie-Probe.txt/x"), ["--scenarios=shadow"], 3),
    "File name too long": (lambda b: b.harness("note()", shadow="x" * 300), ["--scenarios=root,shadow"], 3),
    "is missing": (lambda b: b.work.root.rmdir(), [], 3),
    "above/CLAUDE.md is guidance above": (lambda b: b.work.write("../CLAUDE.md", ""), [], 3),
    "above/.notes/x.md is guidance above": (
        lambda b: (b.harness("note()", shadow=".notes/x.md"), b.work.write("../.notes/x.md", "")),
        ["--scenarios=shadow"],
        3,
    ),
    "inside the tree": (
        lambda b: ((b.tree.root / "AGENTS.md").unlink(), setattr(b, "work", Sandbox(b.tree.root / "work"))),
        [],
        3,
    ),
    "cannot be written": (lambda b: None, ["--work-dir=/proc"], 3),
    "is full": (lambda b: setattr(b, "most_bytes", 4096), [], 3),
}


@pytest.mark.req("REQ-REACH-05", "REQ-REACH-07")
@probe("malformed-input")
@pytest.mark.parametrize("says", REFUSALS)
def test_dry_run_and_real_run_refuse_alike(bench, says):
    prepare, args, status = REFUSALS[says]
    bench.harness("note()", version_command=[sys.executable, str(bench.tools.root / "harness.py")])
    prepare(bench)
    before = bench.everything()
    real = bench.run(*args)
    assert real.status == status
    assert says in real.stderr
    assert bench.run(*args, "--dry-run") == real
    assert (bench.calls, bench.everything()) == ([], before)


@pytest.mark.req("REQ-REACH-05")
def test_a_dry_run_that_passes_and_a_folder_that_may_not_be_written(bench, public_project):
    before = bench.everything()
    run = bench.run("--dry-run")
    assert run.status == 0
    assert "makes 3 calls" in run.words
    assert (bench.calls, bench.everything()) == ([], before)
    public_project.write("tree/AGENTS.md", "")
    public_project.root.chmod(0o555)
    profile = read_profile(TOY)

    def refusal():
        with pytest.raises(CodegenieError) as caught:
            measure(public_project.root / "tree", profile, work_folder=public_project.root)
        return caught.value.message

    assert "cannot be written: Permission denied" in without_privileges(refusal)


@pytest.mark.req("REQ-REACH-09")
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("guidance: {names: [a]}", ":1: The profile: 'command' is a required property"),
        (
            "guidance: {names: [a]}\ncommand: run it",
            ":2: command: 'run it' is not of type 'array'. Write a list",
        ),
        (
            "command: [a]\nguidance:\n  names: [a]\n  shadow: b",
            ":4: guidance has the unknown key 'shadow'. Did",
        ),
        ("command: [a]\nguidance: {names: [a]}\ntimeout: soon", ":3: timeout"),
        ("command: [a]\nguidance: {names: [a]}\ntimeout: [1]", ":3: timeout"),
        ("command: [a]\nguidance: {names: [a]}\ntool_pattern: (", ":3: tool_pattern"),
        ("command: [a]\nguidance: {names: [../a]}", ":2: The guidance name"),
        ("schema: codegenie.harness/2", "Upgrade"),
        ("command: [a", "not valid YAML"),
        ("", "It is empty"),
    ],
)
def test_faulty_profiles(bench, text, says):
    bench.profile.write_text(text)
    run = bench.run()
    assert run.status == 3
    assert "profile.yaml:" in run.words
    assert says in run.words
