"""Files of other tools that are damaged, and files that only look like theirs."""

import sys

import pytest

from harness import by_key, codes
from tool_samples import DOORSTOP_ITEM, REQIF, SDOC_HEADER, needs_file

SDOC_NODE = SDOC_HEADER + "[REQUIREMENT]\nUID: A\n"

DAMAGED = [
    ("S1.yml", DOORSTOP_ITEM + "links: [\n", "unreadable-spec", 6),
    ("S2.yml", DOORSTOP_ITEM.replace("active: true", "active: ture"), "unreadable-spec", 1),
    ("S3.yml", DOORSTOP_ITEM + "header:\n  a: b\n", "unreadable-spec", 6),
    (
        "S4.md",
        f"---\n{DOORSTOP_ITEM}---\n<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs\n",
        "unreadable-spec",
        7,
    ),
    ("cut.json", needs_file({})[:-2], "unreadable-spec", 13),
    ("version.json", needs_file({}).replace('": "2"', '": "3"'), "unreadable-spec", 1),
    ("twice.json", needs_file({"A": {}, "B": {}}).replace('"B"', '"A"'), "unreadable-spec", 13),
    ("empty.sdoc", "", "unreadable-spec", 1),
    (
        "open.sdoc",
        SDOC_NODE + "STATEMENT: >>>\n\n[REQUIREMENT]\nSTATEMENT: >>>\nB\n<<<\n",
        "unreadable-spec",
        6,
    ),
    ("untagged.sdoc", SDOC_NODE + "\nUID: B\n", "unreadable-spec", 7),
    ("joined.sdoc", SDOC_NODE + "UID: B\n", "unreadable-spec", 6),
    ("wrapped.sdoc", SDOC_NODE + "STATEMENT: It shall\nnot.\n", "unreadable-spec", 7),
    ("cut.sdoc", SDOC_HEADER + "[[SECTION]]\nTITLE: S\n", "unreadable-spec", 4),
    ("include.sdoc", SDOC_NODE + "\n[DOCUMENT_FROM_FILE]\nFILE: gone.sdoc\n", "unreadable-spec", 7),
    ("no-id.sdoc", SDOC_NODE + "\n[REQUIREMENT]\nSTATEMENT: B\n", "missing-id", 7),
    ("twice.sdoc", SDOC_NODE + "TITLE: A\n\n[REQUIREMENT]\nUID: A\nTITLE: B\n", "duplicate-id", 8),
    ("fence.md", "`req~a~1`\n\n```\n\n`req~b~1`\n", "unreadable-spec", 3),
    ("revision.md", "## A\n`req~a`\n\nText.\n", "missing-id", 2),
    ("cut.reqif", "\n".join(REQIF.split("\n")[:50]), "unreadable-spec", 50),
    ("doctype.reqif", REQIF.replace("<REQ-IF ", "<!DOCTYPE REQ-IF>\n<REQ-IF ", 1), "unreadable-spec", 2),
    ("no-id.reqif", REQIF.replace('"GH-3"', '""'), "missing-id", 188),
    ("archive.reqifz", b"PK\3\4\0\0", "unreadable-spec", 1),
]


@pytest.mark.req("REQ-TOOLS-09")
@pytest.mark.parametrize(("name", "text", "code", "line"), DAMAGED, ids=[case[0] for case in DAMAGED])
def test_damage_is_reported_at_its_line(project, name, text, code, line):
    project.write(f"specs/{name}", text)
    catalog = project.catalog()
    assert codes(catalog) == [(code, f"specs/{name}:{line}")]
    assert "Please report" not in catalog.findings[0].message


@pytest.mark.req("REQ-TOOLS-10")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v1.yml", "active: true\nlevel: 2\nlinks: []\nrequirements:\n- {id: REQ-1, text: It shall.}\n"),
        ("a.json", '{"versions": {"a": {"needs": ["b"]}}, "needs": [{"id": "REQ-1", "text": "It shall."}]}'),
        ("a.md", "- **REQ-1** It shall take\n  about~5 s.\n\n```\n`req~example~1`\n```\n"),
    ],
)
def test_lookalikes_go_to_the_other_readers(project, name, text):
    catalog = project.read(text, name)
    assert (list(by_key(catalog)), catalog.findings) == (["REQ-1"], [])


@pytest.mark.req("REQ-TOOLS-10")
def test_markdown_needs_no_other_library(project):
    project.write("specs/001-a.md", "---\ntitle: A\n---\n- **REQ-1** It shall.\n\n`req~a~1`\n")
    script = """
import sys
from pathlib import Path
from pytest_codegenie.config import find_project
from pytest_codegenie.extensions import builtin_readers
from pytest_codegenie.specs import loading
project = find_project(Path.cwd(), Path.cwd())
catalog = loading.load_catalog(project, builtin_readers.codegenie_spec_readers())
print(len(catalog.requirements), sys.modules.keys() & {"yaml", "pydantic", "reqif", "lxml"})
"""
    assert project.run(sys.executable, "-c", script).words == "2 set()"
