import itertools
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_codegenie import (
    assert_anchors_match,
    assert_deterministic,
    assert_matches_schema,
    assert_no_file_opens,
)
from pytest_codegenie.skills import content_hash_bytes

from harness import REPOSITORY


def swallowing(path):
    with suppress(BaseException):
        os.open(path.with_name("missing"), os.O_RDONLY)


def on_a_thread(path):
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: path.read_bytes()).result()


@pytest.mark.req("REQ-KIT-06")
@pytest.mark.parametrize(
    "action",
    [
        lambda path: path.read_text(),
        lambda path: Path("watched/a").read_bytes(),
        lambda path: Path("link").read_bytes(),
        lambda path: os.close(os.open(bytes(path), os.O_RDONLY)),
        swallowing,
        on_a_thread,
    ],
    ids=["pathlib", "relative", "through-a-link", "bytes", "swallowed", "thread"],
)
def test_file_opens(project, monkeypatch, action):
    path = project.write("watched/a", "x")
    monkeypatch.chdir(project.root)
    Path("link").symlink_to(path)
    message = r"(?s)1 file open under .*watched:.*test_assertions\.py:\d+"
    with pytest.raises(AssertionError, match=message), assert_no_file_opens(under="watched"):
        action(path)


@pytest.mark.req("REQ-KIT-06")
def test_an_open_in_the_home_folder_that_raises(skill_tiers):
    with pytest.raises(AssertionError, match="1 file open"), assert_no_file_opens(under="~/.codegenie"):
        (skill_tiers.user / "missing").read_text()


@pytest.mark.req("REQ-KIT-06")
def test_what_is_no_open_under_the_folder(project):
    inside, beside = project.write("watched/a", "x"), project.write("watched-too/a", "y")
    with assert_no_file_opens(under=inside.parent):
        assert (beside.read_text(), inside.stat().st_size, os.listdir(inside.parent)) == ("y", 1, ["a"])
    assert inside.read_text() == "x"


@pytest.mark.req("REQ-KIT-07")
def test_deterministic():
    async def steady():
        return [1]

    counter, shared = itertools.count(), []
    assert assert_deterministic(steady) == [1]
    assert assert_deterministic(lambda: ("same", next(counter)), key=lambda pair: pair[0], runs=4) == (
        "same",
        3,
    )
    with pytest.raises(AssertionError, match=r"(?s)run 2 differs from run 1.*-\[0\]\n\+\[0, 0\]"):
        assert_deterministic(lambda: shared.append(0) or shared)
    state = {"handle": object(), "log": []}
    with pytest.raises(AssertionError, match="run 2 differs"):
        assert_deterministic(lambda: state["log"].append(0) or state)
    with pytest.raises(ValueError, match="runs=2"):
        assert_deterministic(list, runs=1)


@pytest.mark.req("REQ-KIT-07")
def test_schema(project):
    file = project.write("s.json", '{"required": ["a"], "properties": {"b": {"items": {"type": "integer"}}}}')
    assert_matches_schema({"a": 1}, file)
    with pytest.raises(AssertionError) as failure:
        assert_matches_schema({"b": [1, "x"]}, str(file))
    assert str(failure.value).splitlines() == [
        "2 violations of the schema:",
        "  $.b[1]: 'x' is not of type 'integer'",
        "  $: 'a' is a required property",
    ]
    with pytest.raises(Exception, match="'integr' is not valid"):
        assert_matches_schema(1, {"type": "integr"})


@pytest.mark.req("REQ-KIT-07")
@pytest.mark.parametrize(
    ("offset", "body", "wrong"),
    [(17, b"ody", "body_offset is 17"), (16, b"Bod", "body_size is 3"), (16, b"Bode", "body_blake3 is")],
)
def test_anchors(skill_tiers, offset, body, wrong):
    def anchors(offset, body):
        return {"body_offset": offset, "body_size": len(body), "body_blake3": content_hash_bytes(body)}

    path = skill_tiers.add_raw("a", b"---\nname: a\n---\nBody")
    assert_anchors_match(anchors(16, b"Body"), path)
    with pytest.raises(AssertionError, match=wrong):
        assert_anchors_match(anchors(offset, body), path)


@pytest.mark.req("REQ-KIT-01")
def test_tiers_are_isolated(skill_tiers, skill_tier):
    assert (Path.home(), Path.cwd()) == (skill_tiers.home, skill_tiers.snapshot.root)
    assert [list(path.iterdir()) for path in skill_tiers.search_paths] == [[], [], []]
    sparse = skill_tiers.add_sparse_skill("large", skill_tier)
    assert sparse == getattr(skill_tiers, skill_tier) / "large/SKILL.md"
    assert sparse.stat().st_blocks * 512 < 2**20 < 100 * 2**20 < sparse.stat().st_size
    with pytest.raises(ValueError, match="outside the tier"):
        skill_tiers.add_skill("../../escape", skill_tier)


@pytest.mark.req("REQ-KIT-01", "REQ-KIT-09")
def test_in_a_users_project(project):
    project.tests("""
        from pytest_codegenie import *
        def test_tiers(skill_tier): pass
        def test_memory():
            with assert_peak_memory(1): bytearray(9999)
        def test_source(): assert_source_forbids(__file__, "pytest")
        def test_opens():
            with assert_no_file_opens(under="."): open("pytest.ini").close()
        def test_repeats(): assert_deterministic(object)
        def test_schema(): assert_matches_schema(1, {"type": "string"})
        def test_anchors(skill_tiers): assert_anchors_match({}, skill_tiers.add_skill("a"))
    """)
    run = project.pytest("-v")
    assert "6 failed, 3 passed" in run.stdout
    assert all(f"test_tiers[{tier}] PASSED" in run.stdout for tier in ("user", "repo", "org"))
    assert len(re.findall(r"\nE +AssertionError: ", run.stdout)) == 6
    assert "pytest_codegenie/" not in run.stdout


@pytest.mark.req("REQ-KIT-09")
def test_one_assertion_imports_only_what_it_needs(project):
    code = "import sys; from pytest_codegenie import assert_peak_memory; print(*sys.modules)"
    loaded = project.run(sys.executable, "-c", code).stdout.split()
    assert "pytest_codegenie.kit.memory" in loaded
    assert {"pydantic", "hypothesis", "yaml", "jsonschema"}.isdisjoint(loaded)


@pytest.mark.req("REQ-KIT-09")
def test_the_manuals_examples_pass(project):
    examples = re.findall(
        r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/kit.md").read_text(encoding="utf-8")
    )
    for number, example in enumerate(examples):
        project.tests(example, f"test_example_{number}.py")
    run = project.pytest("-v")
    assert run.status == 0, run.stdout
    assert all(f"test_example_{number}.py::" in run.stdout for number in range(6))
