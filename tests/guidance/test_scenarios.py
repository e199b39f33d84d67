"""What the harness is given in each scenario, and what its answer shows."""

import re

import pytest

from reach_bench import TOY, print_record, probe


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
            print_record(content=[{"type": "tool_use", "input": {"file_path": "./sub/AGENTS.md"}}])
            + "print(text)",
            "read_by_tool",
        ),
        (
            "print(json.dumps({'tool': 'Read', 'path': os.path.abspath('sub/AGENTS.md')}, indent=1))",
            "read_by_tool",
        ),
        (
            print_record(type="function_call", arguments='{"cmd": "cat sub/AGENTS.md"}') + "print(text)",
            "read_by_tool",
        ),
        (print_record(type="tool_use", input="AGENTS.md") + "print(text)", "loaded"),
        (
            print_record(type="tool_use", input="grep -r token")
            + "print(json.dumps({'role': 'tool', 'c': text}))",
            "read_by_tool",
        ),
        (
            print_record(type="tool_use", input="sub/codegenie-probe.txt")
            + "print(json.dumps({'role': 'tool', 'c': text}))",
            "loaded",
        ),
        (print_record(type="tool_use", input="cd sub && cat AGENTS.md") + "print(text)", "read_by_tool"),
        (print_record(type="tool_use", input="cat sub/*.md") + "print(text)", "read_by_tool"),
        (
            print_record(type="tool_use", input="cat sub/codegenie-probe.txt; grep -r token")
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
    assert list(bench.scenarios("--scenarios=shadow")) == ["shadow=."]
    assert "is taken" in bench.last.stdout
