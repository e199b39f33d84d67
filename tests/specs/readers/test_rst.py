"""reStructuredText, and the same directives in MyST."""

import pytest

from harness import by_key, codes
from spec_samples import texts
from tool_samples import details, statuses_and_parents

NEEDS = """
Oven
====

.. req:: Door
   :id: R_DOOR

   The door shall **lock**.

   .. spec:: Bolt
      :id: S_BOLT

      A bolt holds it.

.. spec:: Lamp
   :id: S_LAMP
   :links: R_DOOR
   :status: rejected

.. impl:: Driver
   :id: I_DRIVER

.. test:: Pull the door
   :id: T_PULL
   :links: R_DOOR

.. needtable::
   :filter: id == "R_DOOR"
"""


@pytest.mark.req("REQ-TYPES-06")
class TestDirectives:
    def test_sphinx_needs(self, project):
        catalog = project.read(NEEDS, "a.rst")
        assert statuses_and_parents(catalog) == {
            "R_DOOR": ("active", []),
            "S_BOLT": ("active", ["R_DOOR"]),
            "S_LAMP": ("withdrawn", ["R_DOOR"]),
        }
        assert details(catalog, "R_DOOR") == ("Door", "The door shall lock.", "a.rst:4")
        assert (by_key(catalog)["R_DOOR"].cases, catalog.findings) == (["T_PULL"], [])

    def test_mlx_traceability(self, project):
        text = ".. item:: SYS-1 Door\n\n   It locks.\n\n"
        text += ".. item:: SW-1 Bolt\n   :fulfills: SYS-1\n\n   It moves.\n"
        catalog = project.read(f"{text}\n.. item-matrix:: All\n   :source: SYS\n", "a.rst")
        assert statuses_and_parents(catalog) == {"SW-1": ("active", ["SYS-1"]), "SYS-1": ("active", [])}
        assert details(catalog, "SW-1") == ("Bolt", "It moves.", "a.rst:5")

    @pytest.mark.parametrize("fence", ["```", ":::"])
    def test_myst(self, project, fence):
        catalog = project.read(f"# Oven\n\n{fence}{{req}} Door\n:id: R_DOOR\n\nIt locks.\n{fence}\n")
        assert details(catalog, "R_DOOR") == ("Door", "It locks.", "spec.md:3")

    def test_a_need_without_an_id(self, project):
        catalog = project.read(f"{NEEDS}\n.. req:: Beep\n\n   It shall beep.\n", "a.rst")
        assert codes(catalog) == [("missing-id", "a.rst:29")]

    def test_a_directive_that_is_only_shown_or_commented_out(self, project):
        need = "   .. req:: Beep\n      :id: REQ_9\n"
        text = f"FR-1: Lock.\n\nOven\n====\n\n.. code-block:: rst\n\n{need}\nLike so::\n\n{need}\n..\n{need}"
        catalog = project.read(text, "a.rst")
        assert (list(texts(catalog)), catalog.findings) == (["FR-1"], [])


@pytest.mark.req("REQ-TYPES-01")
@pytest.mark.parametrize(
    ("text", "line"),
    [
        (
            ".. list-table::\n   :header-rows: 1\n\n   * - ID\n     - Text\n"
            "   * - FR-1\n     - It shall lock.",
            6,
        ),
        ('.. csv-table::\n   :header: "ID", "Text"\n\n   "FR-1", "It shall lock."', 4),
        ("==== ========\nID   Text\n==== ========\nFR-1 It shall\n     lock.\n==== ========", 4),
        ("FR-1\n   It shall lock.", 1),
        (":FR-1: It shall lock.", 1),
        (".. _FR-1:\n\nIt shall lock.", 3),
        (".. note:: FR-1: It shall |verb|.\n\n.. |verb| replace:: lock", 1),
    ],
)
def test_its_own_forms(project, text, line):
    catalog = project.read(text, "a.rst")
    assert (details(catalog, "FR-1")[1:], catalog.findings) == (("It shall lock.", f"a.rst:{line}"), [])


@pytest.mark.req("REQ-TYPES-07")
@pytest.mark.parametrize(("name", "include"), [("a.rst", ".. include:: {}"), ("a.adoc", "include::{}[]")])
class TestIncludes:
    def test_one_inside_the_project_is_followed_once(self, project, name, include):
        project.write("parts/door.inc", f"FR-2: It shall lock.\n\n{include.format(f'../{name}')}\n")
        catalog = project.read(f"FR-1: It shall light.\n\n{include.format('parts/door.inc')}\n", name)
        assert [str(item.source) for item in catalog.requirements] == [f"{name}:1", "parts/door.inc:1"]
        assert catalog.findings == []

    @pytest.mark.parametrize("path", ["../outside.inc", "link.inc", "missing.inc"])
    def test_one_outside_it_is_reported_and_not_read(self, project, name, include, path):
        outside = project.root.parent / "outside.inc"
        outside.write_text("FR-2: It shall lock.\n")
        (project.root / "link.inc").symlink_to(outside)
        catalog = project.read(f"FR-1: It shall light.\n\n{include.format(path)}\n", name)
        assert (list(texts(catalog)), codes(catalog)) == (["FR-1"], [("unread-file", f"{name}:3")])


@pytest.mark.req("REQ-TYPES-07")
def test_no_directive_is_run(project):
    outside = project.root.parent / "outside.csv"
    outside.write_text("ID,Text\nFR-2,It shall lock.\n")
    directives = f".. raw:: html\n   :file: {outside}\n\n.. csv-table::\n   :file: {outside}\n"
    assert texts(project.read(f"FR-1: Light.\n\nOven\n====\n\n{directives}", "a.rst")) == {"FR-1": "Light."}
