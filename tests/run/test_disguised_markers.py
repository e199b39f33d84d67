"""Whatever keeps one marker from its test, the strict gate does not pass.

A marker is put together from a way to write it, a way to put it on a test, and a way to spoil that. Most of
the results are forms that no reader was written for. Each requirement also has a plain test that passes.
"""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Sandbox

IDS = ["FR-1", "FR-2", "FR-3"]
HELPERS = """
import functools
verifies = pytest.mark.req
partly = functools.partial(pytest.mark.req, note="x")
def covers(name): return pytest.mark.req(name)
def checked(name):
    mark = getattr(pytest.mark, "qer"[::-1])
    return mark(name)
class Team:
    @staticmethod
    def tag(name): return verifies(name)
def drop(test):
    def wrapper(): test()
    return wrapper
"""
SPELLINGS = [
    'pytest.mark.req("{}")',
    'pytest . mark . req (\n    id="{}",\n)',
    'pytest.mark.req("{}" + "".strip())',
    'pytest.mark.req(spec="spec")(["{}"])',
    'helpers.verifies("{}")',
    'helpers.partly("{}")',
    'helpers.covers("{}")',
    'helpers.checked("{}")',
    'helpers.Team.tag("{}")',
    'pytest.mark.req.with_args("{}")',
]
PLACINGS = [
    "@MARK\ndef test_N(): assert 2 > 1",
    "@MARK\nclass TestN:\n    def test_it(self): assert 2 > 1",
    "class TestN:\n    pytestmark = [MARK]\n    def test_it(self): assert 2 > 1",
    "class BaseN:\n    @MARK\n    def test_it(self): assert 2 > 1\nclass TestN(BaseN): pass",
    "@pytest.mark.parametrize('n', [pytest.param(1, marks=MARK)])\ndef test_N(n): assert n",
    "def test_N(): assert 2 > 1\ntest_N = MARK(test_N)",
]
DISGUISES = [
    lambda code: code.replace("test_N", "tset_N").replace("TestN", "NTests"),
    lambda code: code.replace("test_", "_test_"),
    lambda code: f"{code}\ndef test_N(): assert 2 > 1\nclass TestN: pass",
    lambda code: f"{code}\ntest_N = TestN = helpers.drop(print)",
    lambda code: f"{code}\nfor name in ('test_N', 'TestN'): globals().pop(name, 0)",
    lambda code: f"if not pytest:\n{textwrap.indent(code, '    ')}",
    lambda code: f"try:\n    import absent\n{textwrap.indent(code, '    ')}\nexcept ImportError: pass",
    lambda code: f"class OuterN:\n{textwrap.indent(code, '    ')}",
    lambda code: f"def forgotten_N():\n{textwrap.indent(code, '    ')}",
]
FORMS = st.tuples(st.sampled_from(SPELLINGS), st.sampled_from(PLACINGS))


@pytest.mark.req("REQ-LOST-01", "REQ-LOST-02")
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(forms=st.tuples(FORMS, FORMS, FORMS), index=st.integers(0, 2), disguise=st.sampled_from(DISGUISES))
def test_strict_never_passes(tmp_path_factory, forms, index, disguise):
    project = Sandbox(tmp_path_factory.mktemp("disguise") / "project")
    project.write("pytest.ini", "[pytest]\npythonpath = .")
    project.spec(*IDS)
    project.tests(HELPERS, "helpers.py")
    project.tests(f"@pytest.mark.req({IDS})\ndef test_plain(): assert 2 > 1", "test_plain.py")
    tests = []
    for number, (spelling, placing) in enumerate(forms):
        code = placing.replace("MARK", spelling.format(IDS[number]))
        if number == index:
            code = disguise(code)
        tests.append(code.replace("N", f"_{number}"))
    project.tests("import helpers\n" + "\n".join(tests))

    run = project.trace("--req-strict")
    # The other two show that it is the disguise which fails the gate, and not the form.
    assert run.verdicts == dict.fromkeys(IDS, "verified") | {IDS[index]: "incomplete"}
    assert (run.status, "lost-marker" in dict(run.findings)) == (1, True)
