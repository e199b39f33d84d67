"""Spec readers from another package, installed beside a throwaway project."""

import textwrap

PLUGIN_HEAD = """
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.hookspecs import SpecReader, hookimpl
from pytest_codegenie.specs.model import Case, Document, Requirement, Row, SpecInfo

@hookimpl
def codegenie_spec_readers():
    return [SpecReader((".reqs",), read)]
"""


def install_reader(project, source):
    """Install a package whose `read` takes `.reqs` files."""
    project.write("../site/extra-1.dist-info/METADATA", "Name: extra\nVersion: 1")
    project.write("../site/extra-1.dist-info/entry_points.txt", "[codegenie]\nextra = extra")
    project.write("../site/extra.py", PLUGIN_HEAD + textwrap.dedent(source))
    project.env["PYTHONPATH"] = str(project.root.parent / "site")


def write_workbook_project(project):
    """Write a project whose spec is read with places. Its lines, from 7001 up, must show nowhere."""
    install_reader(
        project,
        """
        def read(file):
            assert file.data
            def row(number):
                return Source(file.name, 7000 + number, f"sheet Pumps, row {number}")
            return Document(
                SpecInfo(file.name),
                requirements=[Requirement(f"FR-{n}", "It pumps", "It pumps.", row(n)) for n in (1, 2)],
                cases=[Case("TC-1", "Pump it", row(3))],
                rows=[Row("FR-1", row(4), cases=["TC-1"])],
                findings=[Finding.of("odd-cell", "This cell is odd.", row(n)) for n in (5, 6, 7)],
                design_paths={"gone.md": 7009},
            )
        """,
    )
    project.write("specs/plant.reqs", b"\x00\x01")
    project.tests('@pytest.mark.req("TC-1")\ndef test_a(): assert len("a") == 1')
    return project
