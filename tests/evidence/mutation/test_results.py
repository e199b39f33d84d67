"""What `codegenie mutate` and the reports show of a result."""

import re
import shutil

import pytest

from pytest_codegenie.commands import mutate as mutate_command
from pytest_codegenie.config import find_project

from evidence_projects import mutate


@pytest.mark.req("REQ-MUTATE-04")
def test_strength_and_survivors(first_run, mutated):
    data = first_run.run.data
    real = first_run.run.rows["R-1"]
    assert real["survivors"] == 2
    assert real["strength"] == real["assertion_kills"] / (real["assertion_kills"] + 2)
    assert data["survivors"][0]["requirements"] == ["R-1", "R-2"]

    def check(survivors):
        lines = (mutated.root / "shop/prices.py").read_text().splitlines()
        for survivor in survivors:
            removed, added = survivor["diff"].splitlines()[3:]
            assert (survivor["path"], removed) == ("shop/prices.py", f"-{lines[survivor['line'] - 1]}")
            assert added[1:] != removed[1:]

    check(data["survivors"])
    mutated.edit("shop/prices.py", "def total", "# Moved.\n\n\ndef total")
    moved = mutate(mutated)
    assert (moved.redone, len(moved.data["survivors"])) == ([], len(data["survivors"]))
    check(moved.data["survivors"])
    text = mutated.codegenie("mutate").words
    assert "shop/prices.py:9 survives R-1, R-2" in text
    assert f"({real['assertion_kills']} of {real['assertion_kills'] + 2})" in text


@pytest.mark.req("REQ-MUTATE-08")
def test_every_report_shows_it(mutated):
    mutated.edit("shop/prices.py", "+ 3", "+ 2 + 1")
    kinds = ["md", "csv", "junit", "sarif", "needs", "github", "html"]
    run = mutated.trace("--req-strict", *(f"--req-report={kind}:out/{kind}" for kind in kinds))
    assert (run.status, run.verdicts) == (1, {"R-1": "verified", "R-2": "hollow", "R-3": "verified"})
    assert "tests/test_it.py::test_twin" in run.reasons("R-2")
    for text in (run.words, *((mutated.root / "out" / kind).read_text() for kind in kinds)):
        assert "hollow, strength 0% (0 of " in text
        assert "out of date: total in shop/prices.py has changed" in text
    mutated.write("a.json", run.trace_text.encode())
    shutil.rmtree(mutated.root / ".codegenie")
    mutated.save_trace("b.json")
    assert mutated.merge("b.json", "a.json").verdicts["R-2"] == "hollow"


@pytest.mark.req("REQ-MUTATE-07")
def test_waivers(mutated):
    mutated.write("codegenie.toml", 'waivers = { "R-2" = "must not raise", "R-3" = "old", "R-9" = "gone" }')
    run = mutated.trace("--req-strict")
    assert (run.status, "waived: must not raise" in run.words) == (0, True)
    assert [(f["code"], f["subjects"]) for f in run.trace["findings"]] == [
        ("unused-setting", ["R-9"]),
        ("unused-waiver", ["R-3"]),
    ]
    run = mutate(mutated)
    assert (run.status, run.results["R-2"], run.data["findings"][0]["code"]) == (0, "waived", "unused-waiver")
    for without_reason in ('waivers = ["R-2"]', 'waivers = { "R-2" = " " }'):
        mutated.write("codegenie.toml", without_reason)
        assert "codegenie.toml:1: waivers must be" in mutated.pytest("--req-matrix").words
    mutated.write("codegenie.toml", "")
    mutated.edit("tests/test_it.py", '"R-2"', '"R-2", waive=""')
    run = mutated.trace()
    assert (run.verdicts["R-2"], run.findings[0][0]) == ("hollow", "bad-marker")
    mutated.edit("tests/test_it.py", 'waive=""', 'waive="must not raise"')
    run = mutated.trace()
    assert (run.verdicts["R-2"], run.findings) == ("verified", [])


@pytest.mark.req("REQ-MUTATE-01", "REQ-EVIDENCE-02")
def test_the_function_works_from_another_folder(mutated, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    result = mutate_command.mutate(find_project(mutated.root, mutated.root), select=["R-2"])
    assert [(each.key, each.result, each.reused) for each in result.requirements] == [("R-2", "hollow", True)]
    assert [error.code for error in result.errors] == ["HOLLOW"]
    assert {survivor.path for survivor in result.survivors} == {"shop/prices.py"}
    assert capfd.readouterr() == ("", "")


@pytest.mark.req("REQ-MUTATE-18")
def test_survivors_come_by_requirement_and_most_specific_first(project):
    hollow = [f"SMOKE-{number}" for number in range(1, 12)]
    project.spec("REAL-1", *hollow)
    code = "def common():\n    return [1, 2, 3, 4]\n"
    tests = 'import lib\n@pytest.mark.req("REAL-1")\ndef test_real(): assert lib.common()[0] == 1\n'
    for number, key in enumerate(hollow):
        code += f"def own_{number}():\n    first = [5, 6]\n    return [7]\n"
        tests += f'@pytest.mark.req("{key}")\ndef test_{number}(): lib.common(), lib.own_{number}()\n'
    project.write("lib.py", code)
    project.tests(tests)
    run = mutate(project)
    functions = {survivor["mutant"]: survivor["function"] for survivor in run.data["survivors"]}
    assert [functions[name] for name in run.rows["SMOKE-2"]["surviving"]] == ["own_1"] * 4 + ["common"] * 4

    def shown(*options):
        """Return the line numbers that are shown under each requirement, and the whole text."""
        text = project.codegenie("mutate", *options).stdout
        parts = re.split(r"(?m)^(\S+) is \w+, with \d+ survivors:$", text)[1:]
        lines = [[int(line) for line in re.findall(r"lib.py:(\d+)", part)] for part in parts[1::2]]
        return dict(zip(parts[::2], lines, strict=True)), text

    limited, text = shown()
    assert limited == {key: [4 + 3 * n, 5 + 3 * n, 4 + 3 * n] for n, key in enumerate(hollow)}
    assert "and 15 more survivors" in text
    assert sum(map(len, shown("-v")[0].values())) == len(functions)
    narrowed, _ = shown("--select=REAL-1", "--select=SMOKE-11")
    assert narrowed == {"SMOKE-11": [34, 35, 34, 34, 2, 2, 2, 2]}


@pytest.mark.req("REQ-MUTATE-04", "REQ-MUTATE-22")
def test_a_call_is_left_out(project):
    project.spec("CLEAR-1", "AWAIT-1")
    source = """
        def logout(session, log):
            session.clear()
            if "é": log.append(
                id
            )
            log.reverse(); log.sort(key=id)
            log.copy()  # pragma: no mutate
            return {"status": 302, "to": "index"}

        async def close(resource): await resource.close()
    """
    project.write("auth.py", source)
    project.tests("""
        import asyncio, auth
        from unittest import mock
        @pytest.mark.req("CLEAR-1")
        def test_logout():
            session = {"user": 1}
            auth.logout(session, [])
            assert "user" not in session
        @pytest.mark.req("AWAIT-1")
        def test_close():
            resource = mock.AsyncMock()
            asyncio.run(auth.close(resource))
            resource.close.assert_awaited_once()
    """)
    run = mutate(project)
    assert run.results == {"CLEAR-1": "sensitive", "AWAIT-1": "sensitive"}
    diffs = [(survivor["line"], survivor["diff"].splitlines()[3:]) for survivor in run.data["survivors"]]
    assert "..." not in str(diffs)
    assert [(line, diff) for line, diff in diffs if diff[-1].endswith("pass")] == [
        (3, ['-    if "é": log.append(', "-        id", "-    )", '+    if "é": pass']),
        (6, ["-    log.reverse(); log.sort(key=id)", "+    log.reverse(); pass"]),
    ]
