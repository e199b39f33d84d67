"""TOML registers."""

import pytest

from harness import codes
from tool_samples import details

pytestmark = pytest.mark.req("REQ-TYPES-10")


@pytest.mark.parametrize(
    ("text", "identifier", "line"),
    [
        ("# FR-1\n[[req]]\nid = 'FR-1'\ntext = 'It shall lock.'", "FR-1", 3),
        ("title = 'Oven'\n[requirements.FR-1]\ntext = '''\nIt shall lock.\n'''", "FR-1", 2),
        ('[requirements]\n"FR-1.2" = "It shall lock."', "FR-1.2", 2),
        ("[[requirements]]\nid = 1.10\ntext = 'It shall lock.'", "1.10", 2),
    ],
)
def test_a_register(project, text, identifier, line):
    assert details(project.read(text, "a.toml"), identifier)[1:] == ("It shall lock.", f"a.toml:{line}")


def test_other_toml_is_passed_over(project):
    project.spec("FR-1")
    project.write("specs/netlify.toml", "[[redirects]]\nid = 'A-1'\nname = 'Old page'")
    catalog = project.catalog()
    assert (len(catalog.requirements), catalog.findings) == (1, [])


def test_a_damaged_register(project):
    project.write("specs/a.toml", "[[req]]\nid = 'FR-1'\ntext = It shall lock.\n")
    assert codes(project.catalog()) == [("unreadable-spec", "specs/a.toml:3")]
