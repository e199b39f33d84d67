import json
import os
import re
import resource
import signal
import subprocess
import sys

import jsonschema
import pytest

from pytest_codegenie.cli.main import main
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.measuring import Request, measure
from pytest_codegenie.guidance.profile import read_profile
from pytest_codegenie.schemas import load_schema

from harness import REPOSITORY, Run, Sandbox, is_running, wait_until, without_privileges

TOY = REPOSITORY / "fixtures/toy-harness/toy.yaml"
PRELUDE = """
import json, os, subprocess, sys, time
from pathlib import Path
prompt = sys.stdin.read()
def note(*facts):
    with open(Path(__file__).with_name("calls"), "a") as file: print(json.dumps(facts), file=file)
"""


def probe(category):
    return pytest.mark.probe("reach", category, caller="a user", consequence="data")


class Bench:
    def __init__(self, folder, capsys):
        self.tree, self.tools, self.work = (
            Sandbox(folder / name) for name in ("tree", "tools", "above/work")
        )
        self._capsys = capsys
        self.tree.write("AGENTS.md", "Root rules.\n")
        self.tree.write("sub/AGENTS.md", "Sub rules.\n")
        self.harness("note()")

    def harness(self, code, shadow="CLAUDE.local.md", names=("AGENTS.md", "CLAUDE.md"), **more):
        script = self.tools.write("harness.py", (PRELUDE + code).encode())
        guidance = {"names": list(names)} | ({"shadow_file": shadow} if shadow else {})
        profile = {"command": [sys.executable, str(script)], "guidance": guidance} | more
        self.profile = self.tools.write("profile.yaml", json.dumps(profile, indent=1))

    @property
    def arguments(self):
        return ["reach", str(self.tree.root), f"--harness={self.profile}", f"--work-dir={self.work.root}"]

    def run(self, *args):
        return Run(main([*self.arguments, *args]), *self._capsys.readouterr())

    def scenarios(self, *args):
        self.last = self.run("--json", *args)
        return {scenario["name"]: scenario for scenario in self.last.envelope["data"]["scenarios"]}

    @property
    def calls(self):
        file = self.tools.root / "calls"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def everything(self):
        paths = [*self.tree.root.rglob("*"), *self.work.root.parent.rglob("*")]
        return {
            path: (path.lstat().st_mtime_ns, path.read_bytes()) if path.is_file() else None for path in paths
        }


@pytest.fixture
def bench(tmp_path, capsys):
    return Bench(tmp_path, capsys)


@pytest.mark.req("REQ-REACH-01", "REQ-REACH-03", "REQ-REACH-07")
@probe("repeat-replay")
def test_shadowing(bench):
    bench.profile, before = TOY, bench.everything()
    for _ in range(2):
        scenarios = bench.scenarios("--scenarios", "root,cwd", "read", "shadow")
        assert {name: list(scenario["files"].items()) for name, scenario in scenarios.items()} == {
            name: [("AGENTS.md", root), ("sub/AGENTS.md", sub)]
            for name, root, sub in [
                ("cwd=.", "loaded", "not_loaded"),
                ("cwd=sub", "loaded", "loaded"),
                ("read=sub", "loaded", "loaded"),
                ("shadow=.", "not_loaded", "not_loaded"),
                ("shadow=sub", "loaded", "not_loaded"),
            ]
        }
    assert scenarios["shadow=sub"]["shadow"] == {"path": "sub/CLAUDE.local.md", "class": "loaded"}
    assert "sub/AGENTS.md not_loaded loaded loaded" in bench.run().words
    assert (list(bench.scenarios("--only=shadow=sub")), bench.everything()) == (["shadow=sub"], before)


@pytest.mark.req("REQ-REACH-02")
def test_folders_prompts_and_arguments(bench):
    bench.tree.write("a b/.claude/CLAUDE.md", "Deep.")
    bench.tree.write("node_modules/x/AGENTS.md", "Not ours.")
    code = "note(Path.cwd().name, sys.argv[1:], [l for l in prompt.splitlines() if os.path.isfile(l)])"
    names = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"]
    bench.harness(code, names=names, tools_off_args=["--off"], read_only_args=["--read"])
    assert list(bench.scenarios()) == ["cwd=.", "cwd=a b", "cwd=sub", "read=a b", "read=sub"]
    bench.scenarios("--only=shadow=.", "--only=shadow=sub")
    off = [[name, ["--off"], []] for name in ("workspace", "a b", "sub")]
    read = [["workspace", ["--read"], [f"{name}/codegenie-probe.txt"]] for name in ("a b", "sub")]
    assert bench.calls == [*off, *read, off[0], read[1]]
    bench.harness("note(sys.argv[1], prompt)", prompt="Say $(it)", tools_off_args=["-p={prompt}"])
    assert (bench.run("--only=cwd=.").status, bench.calls[-1]) == (0, ["-p=Say $(it)", ""])


@pytest.mark.req("REQ-REACH-01")
@probe("extreme-size")
def test_seeding(bench):
    text = "\ufeff---\r\nglobs: x\r\n---\r\n" + "Règle.\r\n" * 500_000 + "No line end"
    bench.tree.write("AGENTS.md", text.encode())
    (bench.tree.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (bench.tree.root / "sub/CLAUDE.md").symlink_to("nowhere")
    bench.harness("note([p.read_bytes().decode() for p in sorted(Path().rglob('*.md'))])")
    assert "sub/CLAUDE.md is a link that cannot be followed" in bench.run("--only=cwd=.").words
    (copies,) = bench.calls[0]
    assert len({token for copy in copies for token in re.findall(r"CG-\w+", copy)}) == 6
    assert re.fullmatch(
        r"\ufeff---\r\nglobs: x\r\n---\r\nGuidance token: \S+\r\n\r\nR.*end\r\n[^\n]+\r\n", copies[0], re.S
    )


def tool(**record):
    return f"print(json.dumps({record!r})); "


@pytest.mark.req("REQ-REACH-01")
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print(text)", "loaded"),
        ("print(text[:35])", "truncated"),
        ("print(text[-35:])", "truncated"),
        ("print(text, file=sys.stderr)", "not_loaded"),
        ("print('sub/AGENTS.md', json.dumps({'type': 'result', 'result': text}))", "loaded"),
        (
            tool(content=[{"type": "tool_use", "input": {"file_path": "./sub/AGENTS.md"}}]) + "print(text)",
            "read_by_tool",
        ),
        (
            "print(json.dumps({'tool': 'Read', 'path': os.path.abspath('sub/AGENTS.md')}, indent=1))",
            "read_by_tool",
        ),
        (
            tool(type="function_call", arguments='{"cmd": "cat sub/AGENTS.md"}') + "print(text)",
            "read_by_tool",
        ),
        (tool(type="tool_use", input="AGENTS.md") + "print(text)", "loaded"),
        (
            tool(type="tool_use", input="grep -r token") + "print(json.dumps({'role': 'tool', 'c': text}))",
            "read_by_tool",
        ),
        (
            tool(type="tool_use", input="sub/codegenie-probe.txt")
            + "print(json.dumps({'role': 'tool', 'c': text}))",
            "loaded",
        ),
        (tool(type="tool_use", input="cd sub && cat AGENTS.md") + "print(text)", "read_by_tool"),
        (tool(type="tool_use", input="cat sub/*.md") + "print(text)", "read_by_tool"),
        (
            tool(type="tool_use", input="cat sub/codegenie-probe.txt; grep -r token")
            + "print(json.dumps({'role': 'tool', 'c': text}))",
            "read_by_tool",
        ),
        (
            "print('Hi', json.dumps({'tool': 'Read', 'path': 'sub/AGENTS.md'}, indent=1), text, sep='\\n')",
            "read_by_tool",
        ),
        ("print('> open(sub/AGENTS.md)'); print(text)", "read_by_tool"),
    ],
)
def test_classes(bench, code, expected):
    bench.harness(f"text = Path('sub/AGENTS.md').read_text()\n{code}", tool_pattern="^> .*")
    assert bench.scenarios("--only=read=sub")["read=sub"]["files"]["sub/AGENTS.md"] == expected


@pytest.mark.req("REQ-REACH-03", "REQ-REACH-06")
def test_the_shadow_file_lives_for_its_own_scenario(bench):
    bench.tree.write("z/AGENTS.md", "Last.")
    bench.harness(
        "git = lambda *args: subprocess.check_output(['git', *args], text=True).split()\n"
        "note(sorted(str(p) for p in Path().rglob('.notes*')), git('ls-files', '--others'))\n"
        "if Path('sub/.notes').exists(): Path('sub/.notes/kept').touch()\n"
        "sys.exit(1)",
        shadow=".notes/own/local.md",
    )
    assert bench.run("--scenarios=shadow").status == 3
    assert bench.calls == [
        [[".notes"], [".notes/own/local.md"]],
        [["sub/.notes"], ["sub/.notes/own/local.md"]],
        [["sub/.notes", "z/.notes"], ["sub/.notes/kept", "z/.notes/own/local.md"]],
    ]


@pytest.mark.req("REQ-REACH-04")
@pytest.mark.parametrize(
    "take",
    [
        lambda sub: ((sub / ".notes").mkdir(), (sub / ".notes/LOCAL.md").touch()),
        lambda sub: (sub / ".Notes/local.md").mkdir(parents=True),
        lambda sub: (sub / ".notes").touch(),
        lambda sub: (sub / ".notes").symlink_to("nowhere"),
        lambda sub: ((sub / ".notes").mkdir(), (sub / ".notes/local.md").symlink_to("local.md")),
    ],
    ids=["other-case", "folder", "file-for-folder", "dangling-link", "looping-link"],
)
def test_a_taken_shadow_path(bench, take):
    bench.harness("", shadow=".notes/local.md")
    (bench.tree.root / ".notes").mkdir()
    take(bench.tree.root / "sub")
    assert (list(bench.scenarios("--scenarios=shadow")), "is taken" in bench.last.stdout) == (
        ["shadow=."],
        True,
    )


def no_guidance(bench):
    for file in bench.tree.root.rglob("AGENTS.md"):
        file.unlink()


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
    bench.most_bytes = resource.RLIM_INFINITY
    bench.harness("note()", version_command=[sys.executable, str(bench.tools.root / "harness.py")])
    prepare(bench)
    before = bench.everything()

    def run(*more):
        done = subprocess.run(
            [sys.executable, "-B", "-m", "pytest_codegenie", *bench.arguments, *args, *more],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (bench.most_bytes,) * 2),
        )
        return done.returncode, done.stdout, done.stderr

    real = run()
    assert (real[0], says in real[2], run("--dry-run")) == (status, True, real)
    assert (bench.calls, bench.everything()) == ([], before)


@pytest.mark.req("REQ-REACH-05")
def test_a_dry_run_that_passes_and_a_folder_that_may_not_be_written(bench, public_project):
    before = bench.everything()
    run = bench.run("--dry-run")
    assert (run.status, "makes 3 calls" in run.words, bench.calls, bench.everything()) == (
        0,
        True,
        [],
        before,
    )
    public_project.write("tree/AGENTS.md", "")
    public_project.root.chmod(0o555)
    profile = read_profile(TOY)

    def refusal():
        with pytest.raises(CodegenieError) as caught:
            measure(public_project.root / "tree", profile, Request(work_folder=public_project.root))
        return caught.value.message

    assert "cannot be written: Permission denied" in without_privileges(refusal)


@pytest.mark.req("REQ-REACH-06", "REQ-REACH-07")
@pytest.mark.parametrize(
    ("code", "says"),
    [
        pytest.param("sys.exit('no credit')", "exit status 1: no credit", marks=probe("dependency-failure")),
        pytest.param("time.sleep(600)", "did not answer within 3 s", marks=probe("dependency-slowness")),
        ("Path('AGENTS.md').write_text('')", "it changed AGENTS.md"),
        (tool(type="result", is_error=True, result="API Error: 401"), "reported an error: API Error: 401"),
    ],
)
def test_a_failing_harness(bench, code, says):
    bench.harness(f"print(Path('AGENTS.md').read_text())\nif Path('sub').exists(): {code}", timeout=3)
    before = bench.everything()
    scenarios = bench.scenarios("--scenarios=root,cwd")
    assert (bench.last.status, scenarios["cwd=."]["files"], says in scenarios["cwd=."]["error"]) == (
        3,
        {},
        True,
    )
    assert (scenarios["cwd=sub"]["files"]["sub/AGENTS.md"], bench.everything()) == ("loaded", before)


@pytest.mark.req("REQ-REACH-07")
@probe("interrupted-sequence")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_interruption(bench, how):
    bench.harness("note(os.getpid()); time.sleep(600)")
    before = bench.everything()
    process = bench.tools.start(*bench.arguments, "--scenarios=shadow")
    wait_until(lambda: bench.calls)
    process.send_signal(how)
    assert process.communicate() == ("", "")
    wait_until(lambda: not (os.listdir(bench.work.root) or is_running(bench.calls[0][0])))
    assert bench.everything() == before


@pytest.mark.req("REQ-REACH-08")
def test_receipt(bench):
    bench.profile = TOY
    bench.tree.write("sub/CLAUDE.local.md", "Mine.")
    run = bench.run("--format=receipt", "--scenarios=cwd,shadow")
    for receipt in (run.envelope, json.loads((REPOSITORY / "fixtures/formats/reach-1.json").read_text())):
        jsonschema.validate(receipt, load_schema("reach_receipt"))
    files = {"AGENTS.md": "loaded", "sub/AGENTS.md": "not_loaded", "sub/CLAUDE.local.md": "loaded"}
    assert run.envelope["scenarios"] == [{"name": "cwd=sub", "files": files, "failed": False}]
    assert run.envelope["harness"] == {"name": "toy", "version": "1.0"}
    assert not re.search(rf"CG-|rules|{bench.tree.root.parent}", run.stdout)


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
    assert (run.status, "profile.yaml:" in run.words, says in run.words) == (3, True, True)


@pytest.mark.req("REQ-REACH-10")
def test_the_fixture(guidance_tree):
    guidance_tree.write("AGENTS.md")
    guidance_tree.write("sub/AGENTS.md")
    with guidance_tree.shadowed("sub/CLAUDE.local.md"):
        assert guidance_tree.run(TOY)["cwd=sub"]["sub/AGENTS.md"] == "not_loaded"
    assert guidance_tree.run(TOY)["cwd=sub"] == {"AGENTS.md": "loaded", "sub/AGENTS.md": "loaded"}

    def untracked_only(call):
        names = subprocess.check_output(["git", "ls-files", "--others"], cwd=call.root, text=True).split()
        return "".join((call.root / name).read_text() for name in names)

    with pytest.raises(ZeroDivisionError), guidance_tree.shadowed("new/NOTES.md"):  # noqa: PT012
        files = guidance_tree.run(untracked_only, only="cwd=.")["cwd=."]
        assert files == {"AGENTS.md": "not_loaded", "new/NOTES.md": "loaded", "sub/AGENTS.md": "not_loaded"}
        guidance_tree.run(lambda call: 1 / 0)
    assert sorted(os.listdir(guidance_tree.root)) == ["AGENTS.md", "sub"]
    with pytest.raises(FileExistsError), guidance_tree.shadowed("agents.md"):
        pass
    with pytest.raises(ValueError, match="leaves its folder"):
        guidance_tree.write("../x")


@pytest.mark.req("REQ-REACH-06")
def test_guidance_that_a_harness_writes_reaches_no_later_scenario(bench):
    bench.harness(
        "note([p.name for p in Path().rglob('CLAUDE*')]); Path('sub/CLAUDE.md').write_text('Memory')"
    )
    run = bench.run("--scenarios=root,read")
    assert (bench.calls, "No file was loaded in any scenario" in run.words) == ([[[]], [[]]], True)
