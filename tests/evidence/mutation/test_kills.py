"""Which failures on a mutant count, and which requirements are hollow whatever the mutants."""

import re

import pytest

from evidence_projects import mutate, use_plain_pytest

CODE = """
    import click
    LIMIT = 128
    FIRST = 0
    def memo(compute, key, cache):
        if key not in cache:
            cache[key] = compute(key)
        return cache.get(key)
    def expired(times, now):
        return [time for time in times if time < now]
    def wrap(value):
        box = [value]
        return box
    def greet(name):
        return "Hello, " + name
    def is_adult(age):
        return age >= 18
    def retry(fails, again):
        if fails > 0:
            again()
    def record(n):
        return {"size": n + 1}
    def positive(n):
        if not n:
            raise ValueError(
                "none"
            )
    def both(n):
        return [n, "a", "b", 1, 2, 3]
    @click.command()
    def hello():
        words = greet("Ada").split(",")
        click.echo(words[0] + "!" + "?" * 2)
    @click.group()
    def tool():
        "A group."
    @tool.command()
    @click.argument("names", nargs=-1)
    def shout(names):
        if not names:
            raise click.ClickException("no name")
        click.echo(names[0] + "!" + "?" * 2)
    def first(items):
        return items[FIRST]
    def size(n):
        return n + 1
    def problems(n):
        return [n] if n == 0 else []
    def tiny():
        return 1
"""
TESTS = """
    import json, re, subprocess, sys
    from click.testing import CliRunner
    from unittest import mock
    import jsonschema
    import lib
    from lib import LIMIT

    def test_hollow_not_none(): assert lib.memo(str, 1, {}) is not None
    def test_hollow_reached_only_by_a_mutant():
        for time in lib.expired([5], 5):
            assert time == "nonsense"
    def test_hollow_all_of_none(): assert all(time == "nonsense" for time in lib.expired([5], 5))
    def test_hollow_one_mutant(): lib.tiny()
    def test_hollow_no_production(tmp_path):
        (tmp_path / "a").write_text("[1]")
        assert json.loads((tmp_path / "a").read_text()) == [1]
    def test_hollow_must_not_raise():
        try:
            lib.greet("Ada")
        except Exception as error:
            pytest.fail(str(error))
    def test_hollow_any_exception():
        with pytest.raises(Exception): lib.greet(wrong=1)
    def test_hollow_any_exit_code(): assert CliRunner().invoke(lib.hello).exit_code in (0, 1, 2)
    def test_hollow_exit_code():
        result = CliRunner().invoke(lib.hello)
        assert result.exit_code == 0
    def test_hollow_no_refusal():
        result = CliRunner().invoke(lib.tool, ["shout", "Ada"])
        assert result.exit_code == 0
    def test_sensitive_refusal():
        result = CliRunner().invoke(lib.tool, ["shout"])
        assert "no name" in result.output
    def test_sensitive_output(): assert CliRunner().invoke(lib.hello).output == "Hello!??\\n"
    def test_sensitive_raises():
        with pytest.raises(ValueError): lib.positive(0)
    def test_sensitive_beside_a_child():
        subprocess.run([sys.executable, "-c", "import lib; lib.tiny()"], check=True)
        assert lib.tiny() == 1
    def test_inconclusive_agreement(): assert lib.both(1) == lib.both(True)
    def test_sensitive_getter(): assert lib.first([7]) == 7
    def test_hollow_type(): assert isinstance(lib.size(1), int)
    def test_hollow_itself(): assert lib.size(lib.first([1])) == lib.size(lib.first([1]))
    def test_hollow_some_output():
        output = CliRunner().invoke(lib.hello).output
        assert "Ada" in output or len(output) > 0
    def test_hollow_either_truth(): assert lib.is_adult(1) in (True, False)
    def test_sensitive_some_items(): assert len(lib.problems(0)) > 0
    def test_hollow_exists(): assert callable(lib.greet)
    def test_inconclusive_beside_a_dead_check():
        assert lib.LIMIT == 128
        for time in lib.expired([5], 5):
            assert time == "nonsense"
    def test_inconclusive_true(): assert lib.wrap(1)
    def test_inconclusive_type(): assert isinstance(lib.wrap(1), list)
    def test_inconclusive_constant(): assert lib.LIMIT == 128
    def test_inconclusive_imported_constant(): assert LIMIT == 128
    def test_sensitive_truth(): assert lib.is_adult(18)
    def test_sensitive_search(): assert re.match("Hello, A", lib.greet("Ada")) is not None
    def test_sensitive_guard():
        if lib.expired([5], 5): pytest.fail("too early")
    def test_sensitive_trap():
        again = mock.Mock(side_effect=AssertionError)
        lib.retry(0, again)
    def test_sensitive_library(): jsonschema.validate(lib.record(1), {"required": ["size"]})
"""


@pytest.mark.req("REQ-MUTATE-20", "REQ-MUTATE-21")
def test_only_a_check_that_ran_and_sees_values_kills(project):
    use_plain_pytest(project)
    names = re.findall(r"def test_(\w+)", TESTS)
    project.spec(*(f"R-{number}" for number in range(len(names))))
    project.write("lib.py", CODE)
    project.tests(
        re.sub(r"def test_(\w+)", lambda m: f'@pytest.mark.req("R-{names.index(m[1])}")\n    {m[0]}', TESTS)
    )
    run = mutate(project)
    assert dict(zip(names, run.results.values(), strict=True)) == {name: name.split("_")[0] for name in names}
    assert (
        run.data["set_aside"],
        run.data["not_rewritten"],
        bool(re.search(r"\[\.\.\.|\(None\) [ao]", str(run.data))),
    ) == ([], [], False)
    reasons = {name: row["reason"] for name, row in zip(names, run.rows.values(), strict=True)}
    assert reasons["hollow_not_none"].endswith("it checks only that there is a result")
    assert reasons["hollow_one_mutant"].endswith("it reached no check")
    assert reasons["hollow_no_production"].endswith("it touches no production code")


@pytest.mark.req("REQ-CHECKED-03")
def test_the_sensitive_gate_needs_current_and_conclusive_evidence(project):
    use_plain_pytest(project)
    project.spec("R-1")
    project.write("lib.py", CODE)
    project.tests('import lib\n@pytest.mark.req("R-1")\ndef test_it(): assert lib.tiny() == 1')

    def gate():
        run = project.trace("--req-require=sensitive")
        return run.status, run.words.partition("gate require=sensitive")[2]

    assert gate() == (1, ": 1 of 1 without mutation evidence, which `codegenie mutate` gives (R-1)")
    mutate(project)
    assert gate()[0] == 0
    project.save_trace("shard.json")
    assert project.merge("shard.json", "--require=sensitive").status == 0
    project.edit("tests/test_it.py", "== 1", "> 0")
    assert gate() == (1, ": 1 of 1 with outdated mutation evidence, which `codegenie mutate` renews (R-1)")
    mutate(project)
    assert gate() == (1, ": 1 of 1 inconclusive under mutation (R-1)")
