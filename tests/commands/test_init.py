"""`codegenie init`, as a command and as a function."""

import tomllib

import pytest

from pytest_codegenie.commands.init import init
from pytest_codegenie.config import Project, find_project
from pytest_codegenie.errors import CodegenieError

pytestmark = pytest.mark.req("REQ-OUT-06")

TABLE = '[tool.codegenie]\nspecs = ["srs"]\n'


def test_init(project):
    project.write("pyproject.toml", '[project]\nname = "x"')
    project.spec("S3-001", "S3-002", name="sdd/storage/s3.md")
    project.spec("GCS-001", name="sdd/storage/gcs.md")
    project.spec("OLD-001", name="attic/old.md")
    project.tests("""
        @pytest.mark.spec("S3-001", "S3-009")
        @pytest.mark.skipif("False")
        @pytest.mark.browser("firefox")
        def test_a(): pass
    """)
    before = project.files()
    data = project.codegenie("init", "--json").envelope["data"]
    assert (data["markers"], data["undefined_ids"]) == ({"spec": 2}, ["S3-009"])
    assert data["left_out"] == ["attic/old.md"]
    assert data["config"] == {"specs": ["sdd/storage"], "markers": ["spec"]}
    assert data["toml"] in project.codegenie("init").stdout
    assert project.files() == before

    assert project.codegenie("init", "--write", fresh=True).status == 0
    written = tomllib.loads((project.root / "pyproject.toml").read_text())
    assert written == {"project": {"name": "x"}, "tool": {"codegenie": data["config"]}}
    assert project.trace().verdicts == {"GCS-001": "untested", "S3-001": "verified", "S3-002": "untested"}
    assert project.codegenie("init", "--write").status == 3


def test_the_function_ignores_the_working_folder(project, tmp_path, monkeypatch):
    project.spec("FR-1", name="srs/a.md")
    monkeypatch.chdir(tmp_path)
    result = init(Project(project.root), write=True)
    assert (result.file, result.spec_files, result.written) == ("codegenie.toml", ["srs/a.md"], True)
    assert (project.root / "codegenie.toml").read_text() == result.toml == 'specs = ["srs"]\n'


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("", TABLE),
        ("# Ours.\n[tool.black]\npreview = true  # Why not.\n\n# Next.\n[project]\n", "\n" + TABLE),
        ("tool.black.preview = true\ntool.ruff.limit = nan\nother = 1\n", "\n" + TABLE),
        ("[tool]\nblack.preview = true", "\n\n" + TABLE),
        ("\ufeff[project]\r\nname = 'x'\r\n", "\r\n" + TABLE.replace("\n", "\r\n")),
    ],
    ids=["empty", "comments", "dotted-keys", "no-last-line-end", "saved-on-windows"],
)
def test_write_adds_a_table_and_keeps_every_byte(project, before, added):
    project.spec("FR-1", name="srs/a.md")
    file = project.write("pyproject.toml", before.encode())
    init(Project(project.root), write=True)
    assert file.read_bytes().decode() == before + added
    assert find_project(project.root, project.root).config.specs == ("srs",)


def test_write_adds_to_an_inline_table(project):
    project.spec("FR-1", name="srs/a.md")
    file = project.write("pyproject.toml", b"# Ours.\r\ntool = { black = { preview = true } }  # Short.\r\n")
    assert project.codegenie("init", "--write").status == 0
    text = file.read_bytes().decode()
    assert tomllib.loads(text) == {"tool": {"black": {"preview": True}, "codegenie": {"specs": ["srs"]}}}
    assert text.startswith("# Ours.\r\ntool = { black = { preview = true }")
    assert text.endswith("}  # Short.\r\n")


@pytest.mark.parametrize(
    "content",
    [b"[project\n", b"tool = 3\n", b"[[tool]]\nname = 1\n", b"# caf\xe9\n"],
    ids=["invalid", "number", "array-of-tables", "not-utf-8"],
)
def test_write_leaves_a_file_that_it_cannot_add_to(project, content):
    project.spec("FR-1")
    file = project.write("pyproject.toml", content)
    with pytest.raises(CodegenieError, match=r"pyproject\.toml.*Nothing was changed") as raised:
        init(Project(project.root), write=True)
    assert raised.value.code == "WRITE_FAILED"
    assert file.read_bytes() == content
