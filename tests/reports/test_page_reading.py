"""What the page says of a run, of one requirement, and on paper."""

import shlex

import pytest
from playwright.sync_api import expect

from browser import is_in_view, keys, printed

PASSING = '@pytest.mark.req("FR-1")\ndef test_a(tmp_path): assert tmp_path.is_dir()\n'
RICH = """
    ### FR-1: Export

    It runs `` echo `date` `` and <b>stays</b> ![x](http://x.invalid/x.png) `plain`.

    1. First
       - Inner
    2. Second

    | Size | Flag |
    |---|---|
    | 10 | `a \\| b` |

    ```sh
    - a | b
      echo `date`
    ```
"""


@pytest.mark.req("REQ-PAGE-08")
def test_it_leads_with_the_gates(project, visit):
    project.spec("FR-1", "FR-2")
    project.tests(PASSING)
    expect(visit(project, "--req-fail-under=40").locator("#gates")).to_contain_text("✓ The gate passed")
    page = visit(project, "--req-fail-under=90", "--req-strict")
    expect(page.locator("#gates")).to_contain_text("fail-under=90: 1 of 2 verified is below 90%")
    assert page.locator("#gates").bounding_box()["y"] < page.locator("h1").bounding_box()["y"]
    assert page.title().startswith("2 of 2 gates failed")
    page.locator("#gates").get_by_role("link", name="FR-2").click()
    expect(page.locator(".row[open] summary")).to_contain_text("FR-2")


@pytest.mark.req("REQ-PAGE-08")
def test_an_interrupted_run_does_not_lead_green(project, visit):
    project.spec("FR-1")
    project.tests(f"{PASSING}def test_b(): raise KeyboardInterrupt")
    assert visit(project, "--req-strict").locator("#gates").get_attribute("class") == "notice warn"


@pytest.mark.req("REQ-PAGE-10")
def test_an_exponent_or_a_bar_in_a_cell_changes_no_value(project, visit):
    text = "### FR-1: Area\n\nIt is 10<sup>3</sup> mm.\n\n| In | Out |\n|---|---|\n| a \\| b | yes |\n"
    project.write("specs/a.md", text.replace("10<sup>3</sup>", "103"))
    project.tests(PASSING)
    # The first release read both wordings as 103, so its locks must hold.
    project.codegenie("lock")
    project.write("specs/a.md", text)
    page = visit(project, address="#req=FR-1")
    expect(page.locator(".words p")).to_have_text("It is 10˄3 mm.")
    expect(page.locator(".words td")).to_have_text(["a | b | yes"])
    expect(page.locator("h1")).to_contain_text("1 of 1")


@pytest.mark.req("REQ-PAGE-08", "REQ-PAGE-10")
def test_a_failing_unlinked_test_or_probe_is_on_the_first_screen_and_opens(project, visit):
    project.spec("FR-1")
    project.write(
        "tests/deep.py", "def call(n):\n    return call2(n - 1) if n else 1 / 0\ndef call2(n): return call(n)"
    )
    project.tests(f"""import deep\n{PASSING}
def test_stray(): deep.call(5)
@pytest.mark.probe("cli", "repeat-replay", caller="a script", consequence="billing")
def test_push(): pytest.fail("x" * 3000)""")
    page = visit(project, "--req-strict")
    assert "good" not in page.locator("#gates").get_attribute("class")
    page.get_by_role("link", name="1 probe failed").click()
    page.locator(".test summary").click()
    expect(page.locator(".test[open]")).to_contain_text("[cut after 2,000 characters]")
    page.get_by_role("link", name="1 unlinked test failed").click()
    page.locator(".test summary", has_text="test_stray").click()
    page.reload()
    lines = page.locator(".test[open] pre").inner_text().splitlines()
    assert lines[:2] == ["tests/test_it.py:6  def test_stray(): deep.call(5)", "[6 calls left out]"]
    assert lines[-2:] == [
        "tests/deep.py:2  return call2(n - 1) if n else 1 / 0",
        "ZeroDivisionError: division by zero",
    ]


@pytest.mark.req("REQ-PAGE-08", "REQ-REPORT-14")
def test_it_says_when_and_where_each_run_was(project, visit):
    project.spec("FR-1")
    project.tests(PASSING)
    project.write("pyproject.toml", '[project]\nname = "kettle"')
    project.save_trace("a.json", "--req-label=linux", SOURCE_DATE_EPOCH="1800000000")
    project.write("web.xml", '<testsuite timestamp="2027-02-01T10:00:00"><testcase name="FR-1"/></testsuite>')
    project.merge("a.json", "web.xml", "--report=html:page.html")
    page = visit(project)
    expect(page.locator(".facts")).to_have_text("kettle 2027-01-15 08:00:00 UTC")
    for text in (f"pytest {pytest.__version__}, python 3.", "Run web2027-02-01 10:00:00; results JUnit XML"):
        expect(page.locator("#about")).to_contain_text(text)


@pytest.mark.req("REQ-PAGE-09")
def test_the_worst_comes_first_and_counts_filter(project, visit):
    for spec in range(12):
        project.spec(*(f"FR-{spec}{number:02}" for number in range(30)), name=f"specs/s{spec}.md")
    project.tests(PASSING.replace("FR-1", "FR-000") + '@pytest.mark.req("FR-1129")\ndef test_b(): 1 / 0')
    page = visit(project)
    assert (keys(page)[0], page.locator(".specs li > a").first.inner_text()) == ("FR-1129", "specs/s11.md")
    page.locator(".total .bar .verified").click()
    expect(page.locator(".row .key")).to_have_text(["FR-000"])
    page.locator(".specs .bar .untested").first.click()
    expect(page.locator("#requirement-list .showing")).to_have_text("29 of 360 requirements match")
    page = visit(project)
    page.get_by_text("gaps in all").click()
    expect(page.locator("#requirement-list .showing")).to_contain_text("359 of 360")
    page.select_option("#order", "spec")
    assert (keys(page)[0], page.locator(".group").first.inner_text()) == ("FR-001", "specs/s0.md")


@pytest.mark.req("REQ-PAGE-10")
@pytest.mark.parametrize("name", ["a.md", "requirements.yaml"])
def test_text_keeps_its_lists_tables_and_code(project, visit, name):
    project.write(f"specs/{name}", RICH)
    if name.endswith("yaml"):
        body = (
            RICH.partition("Export\n\n")[2].replace("\\|", "|").replace("`` echo `date` ``", "`echo `date``")
        )
        project.write(f"specs/{name}", f"- id: FR-1\n  text: |\n{body}".encode())
    words = visit(project, address="#req=FR-1").locator(".words")
    assert "echo `date`" in words.locator("p").first.inner_text()
    assert words.locator("b, img, a").count() == 0
    assert words.locator("ol > li > ul > li").all_inner_texts() == ["Inner"]
    assert words.locator("th, td").all_inner_texts() == ["Size", "Flag", "10", "a | b"]
    assert words.locator("pre").inner_text() == "- a | b\n  echo `date`"


@pytest.mark.req("REQ-PAGE-10")
def test_a_title_is_not_cut_inside_code(project, visit):
    project.write("specs/a.md", f"- **FR-1** {'word ' * 21}then `pip install the package` runs, and more.\n")
    assert visit(project).locator(".title code").inner_text() == "pip install the package"


@pytest.mark.req("REQ-PAGE-10")
def test_the_hierarchy_is_a_tree_and_reasons_link(project, visit):
    spec = "- **FR-3** Top.\n  - **FR-2** Middle.\n    - **FR-1** Low.\n    - **FR-4** Other.\n"
    project.write("specs/a.md", spec)
    project.tests(PASSING)
    page = visit(project, address="#req=FR-3")
    leaves = page.locator(".tree > li > ul > li > ul > li")
    assert leaves.all_text_contents() == ["✓verified FR-1 Low", "○untested FR-4 Other"]
    page.locator(".heading-why + ul").get_by_role("link", name="FR-2").click()
    expect(page.locator(".row[open] .tree > li > div")).to_have_text("◐incomplete FR-3 Top")


@pytest.mark.req("REQ-PAGE-11")
def test_the_rerun_command_carries_the_options_and_overwrites_nothing(project, visit):
    project.spec("FR-1", "FR-2", name="my docs/a.md")
    project.write("codegenie.toml", 'reports = ["html:page.html", "json"]\nstrict = true')
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--token')")
    project.tests('def test_a():\n    "FR-1"\n    assert len("a") == 1\ndef test_b(): pass', "checks/it.py")
    options = ["--req-spec=../my docs", "--req-docstrings", "--token=hunter2", "-o", "python_files=it.py"]
    project.env["PYTEST_ADDOPTS"] = f"--junitxml={project.root}/j.xml"
    project.pytest(*options, ".", cwd="checks")
    before = [(project.root / name).read_bytes() for name in ("page.html", "reports/req-trace.json", "j.xml")]
    command = visit(project, address="#req=FR-1").locator(".command pre").inner_text()
    run = project.pytest(*shlex.split(command)[1:])
    assert (run.status, "1 passed, 1 deselected" in run.words, b"hunter2" in before[0]) == (0, True, False)
    assert before == [
        (project.root / name).read_bytes() for name in ("page.html", "reports/req-trace.json", "j.xml")
    ]
    assert "reports/req-trace.json.unfinished" not in project.files()


@pytest.fixture
def wide(project):
    """A spec without tests, and then a requirement with 25 tests of like names, of which the last fails."""
    project.spec("AA-1", name="specs/a.md")
    project.spec("FR-1")
    name = "test_a_very_long_name_that_many_of_the_tests_here_share_word_for_word"
    tests = "".join(f"def {name}_{n}(tmp_path): assert tmp_path.is_dir()\n" for n in range(22))
    classes = "class TestA:\n  def test_x(self): 1 / 1\nclass TestB:\n  def test_x(self): 1 / 1\n"
    project.tests(f'pytestmark = pytest.mark.req("FR-1")\n{classes}{tests}def test_z_broken(): 1 / 0')
    return project


@pytest.mark.req("REQ-PAGE-04")
def test_the_grid_tells_its_columns_apart(wide, visit):
    page = visit(wide, address="#grid", viewport={"width": 390, "height": 800})
    headings = page.locator(".grid thead code")
    assert (len(set(headings.all_inner_texts())), page.locator("#spec").input_value()) == (
        25,
        "specs/spec.md",
    )
    assert headings.evaluate_all("(all) => all.every((each) => each.scrollHeight <= each.clientHeight + 1)")
    for outcome in (
        "failed",
        "not-run",
        "xfailed",
        "xpassed",
        "flaky",
        "partly-skipped",
        "skipped",
        "passed",
    ):
        expect(page.locator("#grid-list .showing")).to_contain_text(f" {outcome}")
    grid = page.locator(".grid").first
    grid.evaluate("(grid) => grid.scrollBy(200, 0)")
    lefts = "(cells) => cells.map((cell) => Math.round(cell.getBoundingClientRect().left))"
    assert grid.locator("thead th").evaluate_all(lefts) == grid.locator("tbody tr > *").evaluate_all(lefts)


@pytest.mark.req("REQ-PAGE-13")
def test_a_print_holds_the_evidence_under_the_runs_facts(wide, visit):
    wide.write("specs/long.md", f"- **FR-2** {'It goes on. ' * 40}The very end.\n")
    commit = wide.commit()
    wide.env["SOURCE_DATE_EPOCH"] = "1800000000"
    page = visit(wide, "--req-strict", address="#verdict=gaps")
    words = printed(page)
    for text in ("2027-01-15", commit, "The gate failed", "filtered by verdict gaps", "The very end."):
        assert text in words, text
    assert ("TestB::test_x" in words, "ZeroDivisionError" in words) == (True, True)
    assert (page.locator(".row[open]").count(), is_in_view(page, "#gates")) == (0, True)


@pytest.mark.req("REQ-PAGE-13")
def test_a_wide_grid_fits_the_paper(wide, visit):
    page = visit(wide, address="#grid", viewport={"width": 700, "height": 900})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".grid thead code").count() == 25
    assert page.locator(".grid thead code").first.inner_text() == "test_z_broken"
    assert page.evaluate("document.documentElement.scrollWidth") == 700
