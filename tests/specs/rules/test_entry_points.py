"""A reader for a new format only has to produce blocks or rows. No Markdown or CSV is parsed here."""

from pathlib import Path

import pytest

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, END_STRIKE, STRIKE
from pytest_codegenie.specs.rules.tables.document import document_from_rows
from pytest_codegenie.specs.rules.tables.rows import TableRow

FILE = SpecFile(path=Path("loans.other"), name="loans.other", text="", ids=IdRules())


@pytest.mark.req("REQ-SPEC-08")
def test_blocks_give_requirements_and_links():
    matrix = [TableRow(7, ["ID", "Tests"]), TableRow(8, ["FR-1", "test_lend"])]
    blocks = [
        Block("heading", 1, "Loans", level=1),
        Block("heading", 2, "FR-1: Lend", level=2),
        Block("paragraph", 3, "Members borrow books."),
        Block("item", 4, f"{BOLD}FR-1.1{END_BOLD} Up to five.", depth=1),
        Block("item", 5, f"{STRIKE}FR-1.2: For a year.{END_STRIKE}", depth=1),
        Block("heading", 6, "Traceability", level=2),
        Block("table", 7, rows=matrix),
    ]
    document = document_from_blocks(blocks, FILE)
    assert document.info.title == "Loans"
    assert [(r.id, r.text, r.status, r.parents, r.source.line) for r in document.requirements] == [
        ("FR-1", "Members borrow books.", "active", [], 2),
        ("FR-1.1", "Up to five.", "active", ["FR-1"], 4),
        ("FR-1.2", "For a year.", "withdrawn", ["FR-1"], 5),
    ]
    assert [(row.requirement, row.named_tests) for row in document.rows] == [("FR-1", ["test_lend"])]


@pytest.mark.req("REQ-SPEC-08")
def test_metadata_makes_the_whole_file_a_requirement():
    blocks = [Block("paragraph", 1, "Members borrow books.")]
    (found,) = document_from_blocks(blocks, FILE, {"id": "FR-1", "status": "Deferred"}).requirements
    assert (found.id, found.text, found.status) == ("FR-1", "Members borrow books.", "deferred")


@pytest.mark.req("REQ-SPEC-10")
def test_rows_give_a_register_unless_they_hold_other_data():
    register = [TableRow(1, ["ID", "Requirement"]), TableRow(2, ["7", "Members borrow books."])]
    (row,) = document_from_rows(register, FILE).rows
    assert (row.summary.id, row.summary.text) == ("7", "Members borrow books.")
    orders = [TableRow(1, ["ID", "Name"]), TableRow(2, ["ORD-1", "Blue mug"])]
    assert document_from_rows(orders, FILE) is None
