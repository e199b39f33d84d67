"""AsciiDoc files."""

import pytest

from harness import by_key, codes
from spec_samples import texts
from tool_samples import details, parents

pytestmark = pytest.mark.req("REQ-TYPES-08")


@pytest.mark.parametrize(
    "text",
    [
        "FR-1:: It shall lock.",
        "[[FR-1]]\nIt shall lock.",
        "[#FR-1]\n== Door\n\nIt shall lock.",
        ":area: FR\n\n* *{area}-{counter:n}*: It shall lock.",
        "NOTE: FR-1: It shall lock.",
        '[cols="1,3"]\n|===\n|ID\n|Text\n\n|FR-1\na|It shall\nlock.\n|===',
        "|===\n|ID |Text\n2+|Doors\n|FR-1 |It shall lock.\n|===",
        ",===\nID,Text\nFR-1,It shall lock.\n,===",
        "====\nFR-1: It shall lock.\n====",
    ],
)
def test_its_own_forms(project, text):
    catalog = project.read(text, "a.adoc")
    assert (texts(catalog), catalog.findings) == ({"FR-1": "It shall lock."}, [])


def test_comments_and_listings_define_nothing(project):
    hidden = "// FR-2: It shall hum.\n\n////\nFR-3: It shall hum.\n////\n\n----\nFR-4: It shall hum.\n----\n"
    catalog = project.read(f"{hidden}\nFR-1: It shall lock.", "a.adoc")
    assert (details(catalog, "FR-1")[2], len(catalog.requirements), catalog.findings) == ("a.adoc:11", 1, [])


def test_a_struck_item_is_withdrawn(project):
    catalog = project.read("* FR-1: Lock.\n* [.line-through]#FR-2: Hum.#", "a.adoc")
    assert by_key(catalog)["FR-2"].status == "withdrawn"


@pytest.mark.parametrize("delimiter", ["----", "////"])
def test_a_block_that_never_closes_hides_nothing_in_silence(project, delimiter):
    catalog = project.read(f"FR-1: Lock.\n\n{delimiter}\nx\n\nFR-2: Light.\n", "a.adoc")
    assert codes(catalog) == [("unreadable-spec", "a.adoc:3")]


def test_openfasttrace_items(project):
    text = """
    [.specitem,oft-sid="feat~door~1",oft-title="Door"]
    It shall lock.

    .Bolt
    [.specitem,oft-sid="req~bolt~2",oft-covers="feat~door~1"]
    --
    It shall move.

    [.rationale]
    Doors are heavy.
    --
    """
    catalog = project.read(text, "a.adoc")
    assert parents(catalog) == {"feat~door~1": [], "req~bolt~2": ["feat~door~1"]}
    assert details(catalog, "req~bolt~2") == ("Bolt", "It shall move.", "a.adoc:5")
