"""The HTML report, in a real browser."""

import pytest
from playwright.sync_api import expect
from plugin_reader import write_workbook_project

from browser import keys, printed
from evidence_projects import use_plain_pytest


@pytest.mark.req("REQ-PAGE-01")
def test_totals_come_first_and_a_partial_run_before_them(traced_sample, sample, visit):
    page = visit(traced_sample)
    assert page.locator("h1").inner_text() == "3 of 6 requirements verified 50%"
    bars = page.locator(".specs .bar")
    assert [bar.get_attribute("aria-label") for bar in bars.all()] == ["1 of 3 verified", "2 of 3 verified"]
    assert bars.last.bounding_box()["y"] < page.locator(".row").first.bounding_box()["y"]
    assert page.locator("#partial").count() == 0
    page = visit(sample, "-k", "renewal")
    expect(page.locator("#partial")).to_contain_text("deselected by -k")
    assert page.locator("#partial").bounding_box()["y"] < page.locator("h1").bounding_box()["y"]


@pytest.mark.req("REQ-PAGE-02")
def test_search_and_filters_by_keyboard(traced_sample, visit):
    page = visit(traced_sample)
    page.keyboard.press("/")
    page.keyboard.type("member LOAN")
    assert keys(page) == ["REQ-LOAN-02", "REQ-LOAN-04"]
    page.locator("input[value=verified]").focus()
    page.keyboard.press("Space")
    assert keys(page) == ["REQ-LOAN-02"]
    page.locator("#order").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".row[open] .body")).to_contain_text("test_sixth_book")
    page.get_by_role("link", name="specs/fines.md").click()
    expect(page.locator(".row > summary .key")).to_have_text(["AC-2", "AC-3", "AC-1"])


@pytest.mark.req("REQ-PAGE-03")
def test_deep_link_opens_a_row(sample, visit):
    sample.tests('@pytest.mark.req("TEST-LOAN-04")\ndef test_twice(): assert 2 == 1, "renewed twice"')
    body = visit(sample, address="#req=REQ-LOAN-03").locator(".row[open] .body")
    for text in (
        "but only once",
        "Given a loan that was renewed",
        "AssertionError: renewed twice\nassert 2 == 1",
    ):
        expect(body).to_contain_text(text)
    command = body.locator(".command pre").inner_text().split()
    assert "1 failed, 1 passed, 5 deselected" in sample.pytest(*command[1:]).stdout


@pytest.mark.req("REQ-PAGE-04")
def test_other_views(sample, visit):
    sample.tests("def test_stray(): pass")
    page = visit(sample)
    page.get_by_role("link", name="Grid").click()
    page.locator("#spec").select_option("specs/fines.md")
    assert page.locator(".grid thead code").all_inner_texts() == ["test_daily_fine", "test_cap"]
    assert page.locator(".grid tbody td:not(.verdict)").all_text_contents() == [
        "✓passed",
        "",
        "",
        "⊘xfailed",
        "",
        "",
    ]
    page.get_by_role("link", name="Findings").click()
    expect(page.locator("#finding-list")).to_contain_text("unbound-case")
    page.get_by_role("link", name="Tests").click()
    page.locator("#unlinked").check()
    expect(page.locator("#test-list .line code")).to_have_text(["tests/test_it.py::test_stray"])
    page.locator("#unlinked").uncheck()
    page.locator("#test-list").get_by_role("link", name="AC-2").click()
    expect(page.locator(".row[open] summary")).to_contain_text("AC-2")


@pytest.mark.req("REQ-PAGE-05")
@pytest.mark.parametrize(
    ("remote", "start"),
    [
        ("git@git.invalid:acme/lib.git", "https://git.invalid/acme/lib/blob"),
        ("https://ci:hunter2@gitlab.invalid/a/b/lib.git", "https://gitlab.invalid/a/b/lib/-/blob"),
    ],
)
def test_locations_link_to_the_commit(project, visit, remote, start):
    project.write("app/codegenie.toml", "")
    project.spec("FR-1", name="app/specs/my spec.md")
    commit = project.commit()
    project.git("remote", "add", "origin", remote)
    page = visit(project, "app", address="#req=FR-1")
    link = page.get_by_role("link", name="specs/my spec.md:1")
    assert link.get_attribute("href") == f"{start}/{commit}/app/specs/my%20spec.md#L1"
    assert "hunter2" not in page.content()


@pytest.mark.req("REQ-REPORT-13", "REQ-PAGE-05")
def test_a_place_links_to_its_file(project, visit):
    write_workbook_project(project)
    commit = project.commit()
    project.git("remote", "add", "origin", "git@git.invalid:acme/lib.git")
    page = visit(project, address="#req=FR-1")
    for row in (1, 3):
        link = page.get_by_role("link", name=f"specs/plant.reqs, sheet Pumps, row {row}")
        assert link.get_attribute("href") == f"https://git.invalid/acme/lib/blob/{commit}/specs/plant.reqs"
    page = visit(project, address="#findings")
    expect(page.get_by_role("link", name="specs/plant.reqs, sheet Pumps, row 5")).to_be_visible()


@pytest.mark.req("REQ-CODE-07")
def test_code_and_untraced_functions(project, traced_sample, visit):
    page = visit(traced_sample, address="#untraced")
    expect(page.locator("#view-requirements")).to_be_visible()
    assert page.get_by_role("link", name="Untraced code").count() == 0
    page = visit(traced_sample, address="#req=REQ-LOAN-03")
    assert "Code" not in page.locator(".row[open] h3").all_text_contents()

    use_plain_pytest(project).spec("FR-1", "FR-2", "FR-3")
    project.write("log.py", "def write_log():\n    return 1\ndef rotate():\n    return 2\n")
    steps = "".join(f"def step_{n}():\n    return write_log()\n" for n in range(11))
    project.write("my shop/steps.py", f"from log import write_log\n{steps}def export():\n    return 3\n")
    project.write("pytest.ini", '[pytest]\npythonpath = . "my shop"\n')
    project.tests("""
        import log, steps
        @pytest.mark.req("FR-1")
        def test_steps(): assert all(getattr(steps, f"step_{n}")() for n in range(11))
        @pytest.mark.req("FR-2")
        def test_log(): assert log.write_log()
    """)
    project.pytest("--req-code", fresh=True)
    project.edit("my shop/steps.py", "return write_log()", "return +write_log()")
    commit = project.commit()
    project.git("remote", "add", "origin", "git@git.invalid:acme/lib.git")
    project.pytest("--req-code", "--req-report=html:page.html", "-k", "log", fresh=True)
    assert (project.root / "page.html").read_text().count("write_log") == 1

    page = visit(project, address="#req=FR-1")
    entries = page.locator(".row[open] .functions li")
    assert entries.all_inner_texts() == [
        f"step_{n} my shop/steps.py:{2 * n + 2} ◐ out of date" for n in range(8)
    ]
    href = entries.first.get_by_role("link").get_attribute("href")
    assert href == f"https://git.invalid/acme/lib/blob/{commit}/my%20shop/steps.py#L2"
    page.get_by_text("4 more, 4 out of date").click()
    expect(entries.last).to_have_text("write_log log.py:1 ◐ out of date")
    expect(visit(project, address="#req=FR-2").locator(".functions li")).to_have_text(["write_log log.py:1"])
    expect(visit(project, address="#req=FR-3").locator(".row[open]")).to_contain_text(
        "no function that its tests run"
    )

    page = visit(project, viewport={"width": 360, "height": 700})
    page.get_by_role("link", name="Untraced code 2").click()
    expect(page.locator("#untraced-list .key")).to_have_text(["rotate", "export"])
    page.get_by_label("Search untraced code").fill("shop")
    assert page.locator("#untraced-list a").all_inner_texts() == ["my shop/steps.py:24"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


CONTRASTS = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const paper = light(getComputedStyle(document.body).backgroundColor);
  const inks = [...document.querySelectorAll(".status, .muted, .why, a")]
    .map((e) => light(getComputedStyle(e).color));
  return [paper, Math.min(...inks.map((ink) => Math.max(ink, paper) / Math.min(ink, paper)))];
}"""


@pytest.mark.req("REQ-PAGE-06")
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_narrow_dark_and_without_colour(traced_sample, visit, scheme):
    page = visit(
        traced_sample, address="#req=REQ-LOAN-03", color_scheme=scheme, viewport={"width": 360, "height": 700}
    )
    paper, contrast = page.evaluate(CONTRASTS)
    assert (paper < 0.1, contrast >= 4.5) == (scheme == "dark", True)
    shown = {"✓verified", "◐incomplete", "…deferred", "»skipped", "○untested"}
    assert set(page.locator(".row > summary .status").all_text_contents()) == shown
    for view in ("Requirements", "Grid", "Tests", "Findings", "Scope"):
        page.locator("nav").get_by_role("link", name=view).click()
        expect(page.locator(f"#view-{view.lower()}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view


@pytest.mark.req("REQ-PAGE-06")
def test_print_has_every_row(project, visit):
    project.spec(*(f"FR-{number}" for number in range(1, 451)))
    page = visit(project, color_scheme="dark")
    assert len(keys(page)) == 200
    assert printed(page).count("The system shall do it.") == 450
    page.emulate_media(media="print")
    assert page.evaluate(CONTRASTS)[0] > 1
    expect(page.locator("#search")).to_be_hidden()


@pytest.mark.req("REQ-PAGE-07")
def test_20_000_requirements(project, visit):
    rows = "".join(f"FR-{number},It shall do thing{number}.\n" for number in range(1, 20_001))
    project.write("specs/all.csv", f"ID,Requirement\n{rows}")
    page = visit(project, address="#req=FR-19999")
    expect(page.locator(".row[open]")).to_contain_text("thing19999")
    assert page.evaluate("document.querySelectorAll('*').length") < 3000
    page.get_by_label("Search requirements").fill("thing12345")
    assert keys(page) == ["FR-12345"]
    page.get_by_label("Search requirements").fill("")
    page.get_by_role("button", name="Show more").click()
    assert keys(page) == [f"FR-{number}" for number in range(1, 401)]


@pytest.mark.req("REQ-REPORT-02")
def test_text_stays_text(hostile, visit):
    page = visit(hostile, address="#req=FR-1")
    assert (
        page.locator(".words").inner_text().startswith(r"=1+1 </script><img src=x onerror=alert(1)> a|b \x07")
    )
    for view in ("Grid", "Tests", "Findings"):
        page.locator("nav").get_by_role("link", name=view).click()
    expect(page.locator("#finding-list")).to_contain_text("<img")
    assert page.locator("img").count() == 0


@pytest.mark.req("REQ-ATTR-05", "REQ-ATTEST-04")
def test_attributes_filter_the_list_and_show_in_a_row(project, visit):
    rows = "FR-1,It stops.,Must,Test,<b>pump</b>\nFR-2,It is red.,Should,Inspection,lid\n"
    project.write("specs/r.csv", f"ID,Requirement,Priority,Verification,Part\n{rows}")
    project.codegenie("attest", "FR-2", "--result=pass", "--by=QA", "--note=Red")
    page = visit(project)
    expect(page.locator(".qualified")).to_contain_text("1 of them by inspection")
    for choice, key in (("part=<b>pump</b>", "FR-1"), ("level=must", "FR-1"), ("method=inspection", "FR-2")):
        page.select_option("#attribute", choice)
        expect(page.locator(".row .key")).to_have_text([key])
    page.click(".row summary")
    expect(page.locator(".row summary")).to_contain_text("by inspection")
    expect(page.locator(".attributes dd")).to_have_text(
        ["should", "inspection", "Should", "Inspection", "lid"]
    )
