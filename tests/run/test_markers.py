import pytest

from harness import no_assertion

BAD = """
def helper(test): return None

@pytest.mark.req
def test_bare(): pass

@pytest.mark.req("")
def test_empty(): pass

@pytest.mark.filterwarnings("error")
@pytest.mark.req("R-A-1", 1.2)
def test_number(): pass

@pytest.mark.req([])
def test_empty_list(): pass

@pytest.mark.req(note="R-A-2")
def test_only_metadata(): pass

@pytest.mark.req("R-A-1", waive="")
def test_no_reason(): pass

@pytest.mark.req(helper)
def test_lost(): pass
"""


@pytest.mark.req("REQ-MARK-02")
@pytest.mark.parametrize("args", [[], ["-n2"], ["test_other.py"]], ids=["serial", "xdist", "uncollected"])
def test_bad_markers(project, args):
    project.spec("R-A-1", "R-A-2")
    project.tests(BAD)
    project.tests("def test_other(): pass", "test_other.py")
    run = project.trace(*args)
    bad = [("bad-marker", f"tests/test_it.py:{line}") for line in (4, 7, 11, 14, 17, 20, 23)]
    assert run.findings == bad + ([] if "test_other.py" in args else no_assertion(20))
    assert (run.status, run.verdicts["R-A-2"]) == (0, "untested")


@pytest.mark.req("REQ-MARK-03", "REQ-SPEC-20")
def test_unknown_and_ambiguous_ids(project):
    project.write("specs/a.md", "- **FR-001** Carts add up.\n- **REQ-LOAN-01** Books are lent.")
    project.write("specs/b.md", "- **FR-001** Tax is shown.")
    project.tests("""
        pytestmark = pytest.mark.req("REQ-LOAN-1")
        def test_one(): pass
        @pytest.mark.filterwarnings("error")
        @pytest.mark.req("FR-001")
        def test_two(): pass
    """)
    run = project.trace("--req-strict")
    unknown, ambiguous = run.trace["findings"]
    assert run.findings == [("unknown-id", "tests/test_it.py:2"), ("ambiguous-id", "tests/test_it.py:5")]
    assert "Did you mean REQ-LOAN-01?" in unknown["message"]
    assert "a:FR-001 (specs/a.md:1), b:FR-001 (specs/b.md:1)" in ambiguous["message"]
    assert set(run.verdicts.values()) == {"untested"}
    assert "2 error findings" in run.words


@pytest.mark.req("REQ-MARK-01", "REQ-SPEC-20", "REQ-SPEC-13")
def test_qualifiers_names_with_commas_and_local_ids(project):
    project.spec("AC-1", "AC-2", name="specs/S6-01-index.md")
    project.spec("AC-1", "AC-2", name="specs/S6-02-cache.md")
    project.write("specs/c.md", "### Requirement: Read, then write\n\n## FR-608 Renew\n\n**AC1** Once.")
    project.tests("""
        pytestmark = pytest.mark.req(spec="S6-01")
        @pytest.mark.req("AC-1", "S6-02:AC-2")
        def test_one(): pass
        @pytest.mark.req("Read, then write, FR-608-AC1", spec="c")
        def test_two(): pass
    """)
    run = project.trace()
    assert [key for key, verdict in run.verdicts.items() if verdict == "verified"] == [
        "S6-01-index:AC-1",
        "S6-02-cache:AC-2",
        "FR-608",
        "FR-608-AC1",
        "Read, then write",
    ]
    assert run.findings == no_assertion(3, 5)


@pytest.mark.req("REQ-MARK-04", "REQ-VERDICT-06")
def test_cases_and_named_tests(project):
    project.write(
        "specs/a.md",
        """
        | REQ ID | Summary | TEST IDs |
        |-|-|-|
        | REQ-A-01 | All bound | TEST-A-01 |
        | REQ-A-02 | Half bound | TEST-A-01, TEST-A-02 |
        | REQ-A-03 | Own ID only | TEST-A-03 |
        | REQ-A-04 | Named | test_named, tests/test_it.py::TestA::test_method |
        | REQ-A-05 | One name is stale | test_named, test_renamed |
        | REQ-A-06 | Wrong file | tests/test_other.py::test_named |
        | REQ-A-07 | Postponed | Deferred |
        | REQ-A-08 | Postponed, but tested | Deferred |
        | ~~REQ-A-09~~ | Gone | |

        ### TEST-A-01 — One
        ### TEST-A-02 — Two
        ### TEST-A-03 — Three
        """,
    )
    project.tests("""
        @pytest.mark.req("TEST-A-01", "REQ-A-03", "REQ-A-08", "REQ-A-09")
        def test_marked(): pass
        @pytest.mark.parametrize("n", [1, 2])
        def test_named(n): pass
        class TestA:
            def test_method(self): pass
    """)
    run = project.trace()
    assert list(run.verdicts.values()) == (
        [
            "verified",
            "incomplete",
            "verified",
            "verified",
            "incomplete",
            "untested",
            "deferred",
            "verified",
            "withdrawn",
        ]
    )
    assert len(run.requirement("REQ-A-04")["tests"]) == 3
    assert run.trace["summary"]["total"] == 7
    assert run.findings == [
        ("missing-test", "specs/a.md:7"),
        ("missing-test", "specs/a.md:8"),
        ("withdrawn-linked", "specs/a.md:11"),
        ("unbound-case", "specs/a.md:14"),
        ("unbound-case", "specs/a.md:15"),
        *no_assertion(2, 4, 7),
    ]


@pytest.mark.req("REQ-MARK-05")
@pytest.mark.parametrize("args", [[], ["test_other.py"]], ids=["collected", "uncollected"])
def test_other_markers_and_docstrings(project, args):
    project.spec("FR-1", "FR-2", "FR-10")
    project.write("specs/k.md", "### Requirement 1\n\n1. WHEN a\n2. WHEN b\n")
    project.write("codegenie.toml", 'markers = ["requirement"]')
    project.tests("def test_other(): pass", "test_other.py")
    project.tests('''
        @pytest.mark.requirement("FR-2")
        def test_marked(): pass
        def test_documented():
            """FR-1, with SHA-256 and FR-77, within 1.1 s. Validates: Requirements 1.2"""
    ''')

    def linked(run):
        return [requirement["key"] for requirement in run.trace["requirements"] if requirement["tests"]]

    assert linked(project.trace("--strict-markers", *args)) == ["FR-2"]
    run = project.trace("--req-docstrings", *args)
    assert (linked(run), run.findings) == (["1.2", "FR-1", "FR-2"], [] if args else no_assertion(2, 4))
