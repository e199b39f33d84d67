import pytest

from pytest_codegenie.specs.default_specs import DefaultSpecs

CART = "001-cart:FR-001"
TAX = "002-tax:FR-001"
MARKED = '@pytest.mark.req("FR-001")\ndef test_it(): assert len("a") == 1'


@pytest.fixture
def shop(project):
    project.spec("FR-001", name="specs/001-cart/spec.md")
    project.spec("FR-001", name="specs/002-tax/spec.md")
    project.write("codegenie.toml", 'test_specs = { "tests/cart" = "001-cart", "tests/tax" = "002-tax" }')
    project.tests(MARKED, "tests/cart/test_c.py")
    project.tests(MARKED, "tests/tax/test_t.py")
    return project


@pytest.mark.req("REQ-LINK-01")
@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        ("tests", "tests/cart"),
        (".", "tests"),
        ("**/*.py", "tests/"),
        ("tests/**/*.py", "./tests/cart"),
        ("tests/cart/**", "tests/cart/test_tax*.py"),
        ("tests/cart", "test_tax.py"),
        ("tests/cart/test_*.py", "tests/cart/test_tax.py"),
        ("tests/c*", "tests/cart"),
        ("tests/car", "."),
    ],
)
def test_the_most_specific_entry_wins(loser, winner):
    for table in ({loser: "lost", winner: "won"}, {winner: "won", loser: "lost"}):
        assert DefaultSpecs(table).qualifier_for("tests/cart/test_tax.py") == "won"


@pytest.mark.req("REQ-LINK-01", "REQ-LINK-02")
@pytest.mark.parametrize("workers", [[], ["-n1"]], ids=["serial", "xdist"])
def test_each_folder_links_its_own_spec(shop, workers):
    run = shop.trace("--req-strict", *workers)
    assert (run.status, run.findings) == (0, [])
    assert run.requirement(CART)["tests"] == ["tests/cart/test_c.py::test_it"]
    assert run.requirement(TAX)["tests"] == ["tests/tax/test_t.py::test_it"]


@pytest.mark.req("REQ-LINK-01")
def test_a_marker_can_still_name_another_spec(shop):
    shop.spec("FR-001", "FR-002", name="specs/002-tax/spec.md")
    shop.tests(
        """
        @pytest.mark.req("FR-001", spec="002-tax")
        def test_keyword(): assert len("a")
        @pytest.mark.req("002-tax:FR-001")
        def test_qualifier(): assert len("a")
        @pytest.mark.req("FR-002")
        def test_only_there(): assert len("a")
        """,
        "tests/cart/test_c.py",
    )
    run = shop.trace()
    assert run.verdicts == {CART: "untested", TAX: "verified", "FR-002": "verified"}
    assert len(run.requirement(TAX)["tests"]) == 3


@pytest.mark.req("REQ-LINK-02")
def test_it_holds_for_uncollected_tests_and_their_merge(shop):
    assert shop.save_trace("a.json", "tests/cart").verdicts == {CART: "verified", TAX: "incomplete"}
    shop.save_trace("b.json", "tests/tax")
    assert shop.merge("a.json", "b.json").verdicts == {CART: "verified", TAX: "verified"}


@pytest.mark.req("REQ-LINK-02")
def test_it_holds_for_lost_markers_and_docstrings(shop):
    shop.tests('@pytest.mark.req("FR-001")\ndef check_it(): pass', "tests/cart/test_lost.py")
    shop.tests('def test_it():\n    "FR-001"\n    assert len("a")', "tests/tax/test_t.py")
    assert shop.trace("--req-docstrings").verdicts == {CART: "incomplete", TAX: "verified"}


@pytest.mark.req("REQ-LINK-02")
def test_it_holds_for_a_change_and_the_lock(shop):
    assert shop.codegenie("lock").status == 0
    shop.commit()
    shop.edit("tests/tax/test_t.py", 'assert len("a") == 1', "pass")
    run = shop.trace("--req-changed=HEAD")
    assert list(run.verdicts) == [TAX]
    assert [f["subjects"] for f in run.trace["findings"] if f["code"] == "test-weakened"] == [[TAX]]


@pytest.mark.req("REQ-LINK-03")
def test_the_tests_of_a_spec_that_is_gone_verify_no_other(shop):
    (shop.root / "specs/001-cart/spec.md").unlink()
    shop.tests("def test_it(): assert len('a')", "tests/tax/test_t.py")
    run = shop.trace()
    assert run.verdicts == {"FR-001": "untested"}
    assert run.findings == [("unknown-id", "tests/cart/test_c.py:2"), ("unused-setting", "codegenie.toml:1")]


@pytest.mark.req("REQ-LINK-03")
@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('"tests/crat" = "001-cart"', "tests/crat, which matches no test file"),
        ('"tests/cart" = "00"', "Give more of the name"),
        ('"tests/ca*" = "001-cart", "tests/*rt" = "002-tax"', "equally well"),
    ],
)
def test_an_entry_that_settles_nothing_is_reported(shop, table, said):
    shop.write("codegenie.toml", f'test_specs = {{ {table}, "tests/tax" = "specs/002-tax/" }}')
    run = shop.trace()
    assert run.verdicts == {CART: "untested", TAX: "verified"}
    assert [code for code, _ in run.findings] == ["ambiguous-id", "unused-setting"]
    assert said in run.words


@pytest.mark.req("REQ-LINK-03")
def test_a_list_is_refused(shop):
    shop.write("codegenie.toml", 'test_specs = ["tests/cart"]')
    run = shop.trace()
    assert run.status == 4
    assert "a table from quoted test path to the name of a spec" in run.words
