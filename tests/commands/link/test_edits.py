import codecs

import pytest

MARK = '@pytest.mark.req("REQ-1")'

# A line that starts with `+` is one that the edit adds.
LAYOUTS = {
    "bare": f"+import pytest\n+\n+\n# REQ-1\n+{MARK}\ndef test_a(): ...",
    "coding": f"#!/bin/python\n# coding: utf-8\n+import pytest\n+\n+\n+{MARK}\ndef test_req_1(): ...\n",
    "future": (
        f'""\nfrom __future__ import annotations\nimport os\n+\n+import pytest\n+{MARK}\n'
        "def test_req_1(): ...\n"
    ),
    "other_import": f"# Licence\n+import pytest\nimport pluggy\n+{MARK}\ndef test_req_1(): ...\n",
    "sorted": f"import os\n\nimport pluggy\n+import pytest\nimport yaml\n+{MARK}\ndef test_req_1(): ...\n",
    "from": f"import os\n\n+import pytest\nfrom pluggy import Result\n+{MARK}\ndef test_req_1(): ...\n",
    "own": f"import os\n+\n+import pytest\n\nimport specs\n+{MARK}\ndef test_req_1(): ...\n",
    "late_import": f"+import pytest\n+\n+\n+{MARK}\ndef test_req_1(): ...\nimport pytest\n",
    "alias": 'import pytest as pt\n+@pt.mark.req("REQ-1")\ndef test_req_1(): ...\n',
    "mark": "from pytest import mark\nprint('a')\n+@mark.req('REQ-1')\ndef test_req_1(): ...\n",
    "tabs": f"import pytest\nclass TestA:\n\t@staticmethod\n+\t{MARK}\n\tdef test_req_1(): ...\n",
    "decorated": (
        f'import pytest\n\f\n+{MARK}\n@pytest.mark.parametrize(\n  "n", [1])\ndef test_req_1(n): ...\n'
    ),
    "unittest": (
        "import unittest\n+\n+import pytest\nclass A(unittest.TestCase):\n"
        f"  if True:\n+    {MARK}\n    def test_req_1(self):   ...  # é\n"
    ),
}
SAVED_AS = {
    "lf": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + f"# é\n\n{text}".encode(),
    "latin": lambda text: f"# coding: latin-1\n# é\n\n{text}".encode("latin-1"),
}


def before_and_after(layout):
    lines = layout.split("\n")
    before = "\n".join(line for line in lines if not line.startswith("+"))
    return before, "\n".join(line.removeprefix("+") for line in lines)


def linked(run):
    return sorted(test["nodeid"] for test in run.trace["tests"] if test["requirements"])


@pytest.mark.req("REQ-EDIT-01")
def test_only_lines_are_added_in_any_layout_and_encoding(till):
    expected = {}
    for name, layout in LAYOUTS.items():
        for kind, save in SAVED_AS.items():
            if name == "coding" and kind in ("bom", "latin"):
                continue
            before, after = before_and_after(layout)
            file = till.write(f"test_{name}_{kind}.py", save(before))
            expected[file] = save(after)
    collected = [line for line in till.pytest("--collect-only", "-q").stdout.splitlines() if "::" in line]
    assert len(collected) == len(expected)

    for said in ("Added", "No marker was added"):
        assert said in till.codegenie("link", "--write").words
        assert {file: file.read_bytes() for file in expected} == expected
    run = till.trace()
    assert (linked(run), run.verdicts["REQ-1"]) == (sorted(collected), "verified")


@pytest.mark.req("REQ-EDIT-01")
def test_a_bom_stays_first_and_mixed_line_ends_stay(till):
    file = till.write("test_it.py", codecs.BOM_UTF8 + b"import pluggy\ndef test_req_1():\r\n  pass\n")
    file.chmod(0o755)
    till.codegenie("link", "--write")
    lines = b'import pluggy\nimport pytest\r\n@pytest.mark.req("REQ-1")\r\ndef test_req_1():\r\n  pass\n'
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (codecs.BOM_UTF8 + lines, 0o755)


@pytest.mark.req("REQ-EDIT-01")
@pytest.mark.parametrize(("used", "name"), [("skip", "spec"), ("covers", "covers"), ("req", "req")])
def test_the_marker_is_the_projects_own(till, used, name):
    till.write("codegenie.toml", 'markers = ["spec", "covers"]\n')
    file = till.tests(f'@pytest.mark.{used}("REQ-2")\ndef test_a(): ...\ndef test_req_1(): ...\n')
    assert ("pytest's own `markers`" in till.codegenie("link", "--write").words) == (used == "skip")
    assert f'@pytest.mark.{name}("REQ-1")\ndef test_req_1' in file.read_text()


@pytest.mark.req("REQ-EDIT-03")
@pytest.mark.parametrize("args", [[], ["--write"], ["tests", "--to=REQ-1"]])
def test_the_diff_is_a_patch_of_what_would_be_written(till, args):
    file = till.write("tests/test_it.py", "def test_req_1(): ...")
    till.commit()
    till.write("change.patch", till.codegenie("link", "--diff", *args).stdout.encode())
    assert till.git("diff") == ""
    till.git("apply", "change.patch")
    assert file.read_text() == f"import pytest\n\n\n{MARK}\ndef test_req_1(): ..."


@pytest.mark.req("REQ-EDIT-02")
def test_to_adds_what_is_missing(till):
    file = till.tests(f"{MARK}\ndef test_a(): ...\ndef test_ab(): ...\n")
    for _ in range(2):
        run = till.codegenie("link", "test_it.py::test_a", "--to", "REQ-1, REQ-2", "--to=REQ-3", cwd="tests")
        assert run.status == 0
    markers = f'@pytest.mark.req("REQ-2")\n@pytest.mark.req("REQ-3")\n{MARK}'
    assert file.read_text() == f"import pytest\n{markers}\ndef test_a(): ...\ndef test_ab(): ...\n"


@pytest.mark.req("REQ-EDIT-02")
def test_an_id_is_qualified_where_the_file_would_read_it_otherwise(till):
    till.spec("FR-1", name="specs/other.md")
    till.tests('pytestmark = pytest.mark.req(spec="other")\ndef test_req_1(): ...\n')
    till.codegenie("link", "--write")
    assert till.trace().verdicts["REQ-1"] == "verified"


@pytest.mark.req("REQ-EDIT-02")
def test_an_inherited_test_links_no_class_unasked(till):
    till.write("contract.py", "class Contract:\n    def test_a(self): ...\n    def test_b(self): ...\n")
    source = 'from contract import Contract\nclass TestX(Contract): "REQ-1"\nclass TestY(Contract): ...\n'
    till.write("test_it.py", source)
    refused = till.codegenie("link", "test_it.py::TestY::test_a", "--to=REQ-2")
    assert (refused.status, "its function is also test_it.py::TestX::test_a" in refused.words) == (3, True)

    till.codegenie("link", "--write")
    till.codegenie("link", "test_it.py::TestX::test_a", "test_it.py::TestY::test_a", "--to=REQ-2")
    run = till.trace()
    assert run.requirement("REQ-1")["tests"] == ["test_it.py::TestX::test_a", "test_it.py::TestX::test_b"]
    assert run.requirement("REQ-2")["tests"] == ["test_it.py::TestX::test_a", "test_it.py::TestY::test_a"]


@pytest.mark.req("REQ-EDIT-02")
def test_a_class_with_a_subclass_is_not_marked(till):
    file = till.write(
        "test_it.py", 'class TestX:\n    "REQ-1"\n    def test_a(self): ...\nclass TestY(TestX): ...\n'
    )
    before = file.read_text()
    assert (till.codegenie("link", "--write").status, file.read_text()) == (3, before)


@pytest.mark.req("REQ-EDIT-04")
def test_a_file_that_cannot_be_edited_is_named_and_the_others_are_marked(till, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "shared.py"
    outside.write_text("def test_req_1(): ...\n")
    (till.root / "test_linked.py").symlink_to(outside)
    till.write("test_broken.py", "import os\ndef test_req_1(:\n")
    till.write("test_name.py", "pytest = 1\ndef test_req_1(): ...\n")
    till.write("test_split.py", "import os; x = (\n1)\ndef test_req_1(): ...\n")
    till.write("test_string.py", 'import os; x = """\n"""\ndef test_req_1(): ...\n')
    till.write("test_good.py", "def test_req_1(): ...\n")
    before = till.snapshot()
    run = till.codegenie("link", "--write")
    assert run.status == 3
    assert [name for name in before if (till.root / name).read_bytes() != before[name]] == ["test_good.py"]
    assert "test_broken.py, since it is not valid Python (line 2)" in run.words
    assert "test_linked.py: it is not a file of this project" in run.words
    assert "test_name.py: line 1 gives the name pytest to something else" in run.words
    assert "test_split.py: a new line would break the statement" in run.words


@pytest.mark.req("REQ-EDIT-04")
def test_wrong_arguments(till):
    file = till.tests("def test_one(): ...\n")
    mistakes = {
        "--to=REQ-1": "No test is named.",
        "tests --to=REQ-9": "No spec defines REQ-9.",
        "tests/test_it.py::test_on": "Did you mean tests/test_it.py::test_one?",
        "tests/test_it.py::test_one[1]": "Name the whole test",
        "missing": "missing names no test.",
        "--for=REQ-5": "REQ-5 is withdrawn",
        "--for=REQ-1,REQ-2": "is not one requirement",
        "--for=REQ-1 --write": "--for does not go with --write.",
        "--modules": "--modules needs --write or --diff.",
        "--review": "--review needs a terminal.",
    }
    for arguments, message in mistakes.items():
        run = till.codegenie("link", *arguments.split())
        assert (run.status, message in run.words) == (2, True), run.words
    assert "mark" not in file.read_text()
    (till.root / "specs/till.md").unlink()
    assert "No requirement was found." in till.codegenie("link").words
