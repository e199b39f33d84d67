"""What a reader from another package is given, and what becomes of what it returns."""

import copy
import zlib
from dataclasses import replace

import pytest
from plugin_reader import install_reader

from pytest_codegenie import extensions
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs import model
from pytest_codegenie.specs.ids import DEFAULT_RULES
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Case, Document, Requirement, Row, SpecFile, SpecInfo

from harness import by_key, codes, without_privileges


def load_with(project, read):
    return load_catalog(Project(project.root), [SpecReader((".reqs",), read), *extensions.spec_readers()])


@pytest.mark.req("REQ-SPEC-22")
def test_a_failing_case_fails_its_requirement(project):
    install_reader(
        project,
        """
        def read(file):
            here = Source(file.name, 1)
            summary = Requirement("FR-2", "Summed up", "Summed up", here, cases=["TC-2"])
            return Document(
                SpecInfo(file.name),
                requirements=[
                    Requirement("FR-1", "Defined", "Defined", here, cases=["TC-1"]),
                    Requirement("FR-3", "Restated", "Restated", here, cases=["TC-3"]),
                    Requirement("FR-4", "Restated", "Restated", here, named_tests=["test_cases"]),
                ],
                cases=[Case(f"TC-{number}", "Planned", here) for number in (1, 2, 3)],
                rows=[Row("FR-2", here, summary=summary)],
            )
        """,
    )
    project.spec("FR-3", "FR-4")
    project.write("specs/design.reqs", "")
    project.tests("""
        @pytest.mark.req("FR-1", "FR-2", "FR-3", "FR-4")
        def test_requirements(): assert id(0)
        @pytest.mark.req("TC-1", "TC-2", "TC-3")
        def test_cases(): assert not id(0)
    """)
    run = project.trace()
    assert run.verdicts == dict.fromkeys(["FR-1", "FR-2", "FR-3", "FR-4"], "failed")
    assert [run.requirement(f"FR-{number}")["cases"] for number in (1, 2, 3)] == [
        ["TC-1"],
        ["TC-2"],
        ["TC-3"],
    ]
    assert run.findings == []


@pytest.mark.req("REQ-SPEC-22")
@pytest.mark.parametrize("listed", [["TC-1"], ["TC-*"], ["TC-1-2"], ["TC-2", "TC-9"]], ids=",".join)
def test_cases_are_linked_as_a_row_links_them(project, listed):
    project.write("specs/a.reqs", "")
    here = Source("specs/a.reqs", 1)
    requirement = Requirement("FR-1", "One", "One", here)
    cases = [Case("TC-1", "First", here), Case("TC-2", "Second", here)]
    plain = Document(SpecInfo(here.path), [requirement], cases)
    by_row = load_with(project, lambda file: replace(plain, rows=[Row("FR-1", here, listed)]))
    by_field = load_with(
        project, lambda file: replace(plain, requirements=[replace(requirement, cases=listed)])
    )
    assert by_field == by_row
    assert by_field.requirements[0].cases != []


@pytest.mark.req("REQ-SPEC-23")
def test_subclasses_and_extra_attributes(project):
    install_reader(
        project,
        """
        from dataclasses import dataclass, field

        @dataclass
        class Owned(Requirement):
            owner: object = field(default_factory=object)

        @dataclass
        class Timed(Case):
            clock: object = field(default_factory=object)

        @dataclass(frozen=True)
        class Cell(Source):
            column: int = 0

        def read(file):
            here = Cell(file.name, 1)
            requirements = [Owned("FR-1", "One", "One", here, cases=("TC-1",))]
            requirements.append(Requirement("FR-2", "Two", "Two", here, cases=["TC-2"]))
            cases = [Timed("TC-1", "First", here), Case("TC-2", "Second", here)]
            requirements[1].priority = cases[1].priority = object()
            findings = [Finding("our-own", "warning", "Look here.", here)]
            return Document(SpecInfo(file.name), requirements, cases, findings=findings)
        """,
    )
    project.write("specs/a.reqs", "")
    project.tests('@pytest.mark.req("TC-1", "TC-2")\ndef test_a(): assert id(0)')
    run = project.trace()
    assert (run.status, run.verdicts) == (0, {"FR-1": "verified", "FR-2": "verified"})
    assert run.findings == [("our-own", "specs/a.reqs:1")]
    listed = project.codegenie("specs", "--json").envelope["data"]
    assert listed["requirements"][0].items() <= run.requirement("FR-1").items()
    assert listed["cases"][0]["source"] == {"path": "specs/a.reqs", "line": 1}


@pytest.mark.req("REQ-SPEC-23")
def test_loading_leaves_a_readers_objects_alone(project):
    project.write("specs/a.reqs", "")
    project.spec("FR-1", name="specs/other.md")
    here = Source("specs/a.reqs", 1)
    summary = Requirement("FR-1", "One", "One", here, parents=["FR-2"], cases=["TC-2"])
    document = Document(
        SpecInfo(here.path),
        requirements=[Requirement("FR-1", "One", "One", here, cases=["TC-1"])],
        cases=[Case("TC-1", "First", here)],
        rows=[Row("FR-1", here, named_tests=["test_a"], status="deferred", summary=summary)],
        design_paths={"gone.md": 1},
    )
    before = copy.deepcopy(document)
    first = load_with(project, lambda file: document)
    assert document == before
    assert by_key(first)["a:FR-1"].cases == ["TC-1", "TC-2"]
    assert load_with(project, lambda file: document) == first


@pytest.mark.req("REQ-SPEC-18")
def test_a_reader_that_returns_something_else(project):
    project.write("specs/a.reqs", "")
    assert codes(load_with(project, lambda file: ["FR-1"])) == [("unreadable-spec", "specs/a.reqs:1")]


@pytest.mark.req("REQ-SPEC-24")
def test_a_binary_format(project):
    install_reader(
        project,
        """
        import zlib

        def read(file):
            names = zlib.decompress(file.data).decode().split()
            requirements = [Requirement(name, name, name, Source(file.name, 1)) for name in names]
            return Document(SpecInfo(file.name), requirements)
        """,
    )
    packed = zlib.compress(b"FR-1 FR-2", level=0)
    assert b"\0" in packed
    project.write("specs/a.reqs", packed)
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): assert id(0)')
    run = project.trace()
    assert (run.verdicts, run.findings) == ({"FR-1": "verified", "FR-2": "untested"}, [])


@pytest.mark.req("REQ-SPEC-18")
@pytest.mark.parametrize("suffix", ["md", "txt", "csv", "yml", "json", "sdoc", "reqif", "reqifz"])
def test_a_binary_file_is_unreadable_to_a_reader_of_text(project, suffix):
    project.write(f"specs/a.{suffix}", b"PK\x03\x04\0\0\x01\x02\0\0\0\xff")
    assert codes(project.catalog()) == [("unreadable-spec", f"specs/a.{suffix}:1")]


@pytest.mark.req("REQ-SPEC-18", "REQ-SPEC-24")
def test_a_file_that_its_reader_never_opens(public_project):
    public_project.write("specs/fine.reqs", "")
    public_project.write("specs/secret.reqs", "").chmod(0)
    (public_project.root / "specs/gone.reqs").symlink_to("nowhere")
    readers = [SpecReader((".reqs",), lambda file: Document(SpecInfo(file.name)))]
    found = without_privileges(lambda: codes(load_catalog(Project(public_project.root), readers)))
    assert found == [["unreadable-spec", "specs/gone.reqs:1"], ["unreadable-spec", "specs/secret.reqs:1"]]


@pytest.mark.req("REQ-SPEC-24")
def test_bytes_are_read_once_and_decoded_on_first_use(project):
    path = project.root / "a.reqs"
    file = SpecFile(path, "a.reqs", None, DEFAULT_RULES)
    path.write_bytes(b"one\r\n")
    assert file.data == b"one\r\n"
    path.unlink()
    assert (file.data, file.text) == (b"one\r\n", "one\n")


@pytest.mark.req("REQ-SPEC-24")
def test_a_text_that_is_given(project):
    path = project.write("a.reqs", b"\0\x01\x02")
    binary = SpecFile(path, "a.reqs", None, DEFAULT_RULES, named=True)
    assert "a.reqs" in repr(binary)
    with pytest.raises(UnreadableError, match="binary"):
        _ = binary.text
    converted = replace(binary, text="words")
    assert (converted.text, converted.data, converted.named) == ("words", b"\0\x01\x02", True)
    assert replace(converted, named=False) == SpecFile(path, "a.reqs", "words", DEFAULT_RULES)


@pytest.mark.req("REQ-CACHE-01")
def test_a_warm_run_decodes_nothing(project, monkeypatch):
    project.spec("FR-1", name="specs/001-first.md")
    project.write("specs/b.csv", "ID,Requirement\nFR-2,The café shall open.".encode("cp1252"))
    project.write("specs/c-1.yaml", "FR-3: It shall close.")

    def load():
        return load_catalog(
            Project(project.root), extensions.spec_readers(), cache_folder=project.root / "cache"
        )

    cold = load()
    assert list(by_key(cold)) == ["FR-1", "FR-2", "FR-3"]
    monkeypatch.setattr(model, "decode", None)
    assert load() == cold


@pytest.mark.req("REQ-CACHE-02")
def test_doorstop_settings_count_in_a_warm_run(project):
    project.write("specs/SYS001.yml", "text: It shall open.")

    def keys():
        cache = project.root / "cache"
        return list(
            by_key(load_catalog(Project(project.root), extensions.spec_readers(), cache_folder=cache))
        )

    assert keys() == []
    settings = project.write("specs/.doorstop.yml", "settings:\n  prefix: SYS")
    assert keys() == ["SYS001"]
    settings.unlink()
    assert keys() == []


@pytest.mark.req("REQ-MODEL-03")
def test_a_finding_of_an_unknown_severity_is_refused(project):
    def read(file):
        return Document(
            SpecInfo(file.name), findings=[Finding("mine", "info", "Note.", Source(file.name, 2))]
        )

    project.write("specs/a.reqs", "")
    catalog = load_with(project, read)
    assert codes(catalog) == [("unreadable-spec", "specs/a.reqs:2")]
    assert "the finding mine the severity 'info'" in catalog.findings[0].message
