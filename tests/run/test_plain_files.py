"""In a large suite, files that nothing can link are not parsed. No link may be lost by that."""

import pytest

from harness import Sandbox
from marker_forms import LOST, METHOD, REACHED, TEST, write_forms

pytestmark = pytest.mark.req("REQ-LOST-09")

MORE = {
    "relayed": f"from shared import LOGIN\n@LOGIN{TEST}---\nfrom deep.relay import *",
    "attribute": f"import deep\n@deep.marks.OTHER{TEST}",
    "renamed-mark": f'from shared import (  # (see there)\n  m,\n)\n@m.req("ID"){TEST}---\nm = pytest.mark',
    "installed-base": "import contracts\nclass TestA(contracts.Base): pass",
    "installed-decorator": f'import contracts\n@contracts.covers("ID"){TEST}',
    "beside-the-project": f"from neighbour import NEXT_DOOR\n@NEXT_DOOR{TEST}",
    "named": "def test_by_name(): assert 2 > 1",
}
FILES = {
    "support/deep/__init__.py": "",
    "support/deep/relay.py": "from . marks import LOGIN",
    "support/deep/marks.py": 'LOGIN = pytest.mark.req("R-RELAYED-1")'
    '\nOTHER = pytest.mark.req("R-ATTRIBUTE-1")',
    "../site-packages/contracts.py": f'class Base:\n    @pytest.mark.req("R-INSTALLEDBASE-1"){METHOD}',
    "../library/neighbour.py": 'NEXT_DOOR = pytest.mark.req("R-BESIDETHEPROJECT-1")',
}


@pytest.mark.parametrize("forms", [REACHED, LOST, MORE], ids=["reached", "lost", "more"])
def test_a_large_suite_is_judged_as_a_small_one(tmp_path, forms):
    project = Sandbox(tmp_path / "project")
    write_forms(project, forms)
    if forms is MORE:
        for name, source in FILES.items():
            project.tests(source, name)
        project.write(
            "specs/named.md", "| REQ ID | Summary | Tests |\n|-|-|-|\n| N-1 | Named | test_by_name |"
        )
        project.env["PYTHONPATH"] = f"{tmp_path / 'site-packages'}:{tmp_path / 'library'}"
    project.tests(TEST, "tests/test_unmarked.py")
    small = project.trace("test_first.py", "-p", "no:cacheprovider").trace
    project.tests(TEST + "# A comment.\n" * 20_000, "tests/test_unmarked.py")
    large = project.trace("test_first.py", "-p", "no:cacheprovider").trace

    assert (large["requirements"], large["findings"]) == (small["requirements"], small["findings"])
    assert "tests/test_unmarked.py" in [test["nodeid"] for test in large["tests"]]
    verified = {r["key"] for r in large["requirements"] if r["verdict"] != "incomplete"}
    assert verified <= {"R-ONLYINTEXT-1", "R-NAMED-1"}


def test_an_unmarked_file_is_one_entry_until_a_shard_runs_it(project):
    project.spec("R-A-1")
    project.tests(f'@pytest.mark.req("R-A-1"){TEST}', "test_first.py")
    project.tests(TEST + "# A comment.\n" * 20_000)
    first = project.save_trace("a.json", "test_first.py")
    assert first.trace["run"]["partial_reasons"] == [
        "1 unmarked file did not run: outside the paths on the command line"
    ]
    project.save_trace("b.json", "tests")
    merged = project.merge("a.json", "b.json").trace
    assert [test["nodeid"] for test in merged["tests"]] == [
        "test_first.py::test_x",
        "tests/test_it.py::test_x",
    ]
    assert merged["run"]["complete"]
