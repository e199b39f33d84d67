"""The `guidance_tree` fixture."""

import os
import subprocess

import pytest

from reach_bench import TOY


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
