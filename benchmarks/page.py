"""How long the page of 20,000 requirements takes to open and filter, against that of 2,000."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.environments import codegenie
from benchmarks.measuring import Ratio, cost_of, require
from benchmarks.projects import REQUIREMENTS_PER_AREA, TESTS_PER_REQUIREMENT, write_project

# Each gives the milliseconds since the navigation began, once the browser has drawn its result.
_DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_FILTER = f"() => {{ document.querySelector('input[value=gaps]').click(); return {_DRAWN}; }}"
_SEARCH = f"""() => {{
  const box = document.getElementById("search");
  box.value = "handle 1";
  box.dispatchEvent(new Event("input"));
  return {_DRAWN};
}}"""


def run(folder: Path, runs: int) -> list[Ratio]:
    """Open each page in a new tab of Chromium, show the gaps, and then search them."""
    pages = [_write_page(folder / str(areas), areas) for areas in (100, 1000)]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visit = partial(_visit, browser)
        visit(pages[0])
        small, large = zip(*([visit(page) for page in pages] for _ in range(runs)), strict=True)
    title = "The page of 20,000 requirements against 2,000"
    return [
        Ratio(f"{title}, to open and filter", "s", [t[0] for t in small], [t[0] for t in large], 2),
        Ratio(f"{title}, and then to search", "s", [t[1] for t in small], [t[1] for t in large], 2),
    ]


def _visit(browser: Browser, file: Path) -> tuple[float, float]:
    """Return the seconds until the filtered list is drawn, and until the searched one is."""
    page = browser.new_page(offline=True)
    page.goto(file.as_uri())
    filtered = page.evaluate(_FILTER)
    searched = page.evaluate(_SEARCH)
    require("match" in page.locator("#requirement-list .showing").inner_text(), "the search")
    page.close()
    return filtered / 1000, searched / 1000


def _write_page(folder: Path, areas: int) -> Path:
    """Write the page of a project in which every fourth requirement has a failing test."""
    write_project(folder, areas)
    cases = []
    for number in range(1, areas * REQUIREMENTS_PER_AREA + 1):
        for copy in range(TESTS_PER_REQUIREMENT):
            failure = '<failure message="assert 1 == 2"/>' if number % 4 == copy == 0 else ""
            name = f"test_FS_{number:03}_case{copy}"
            cases.append(f'<testcase classname="area{number // 20}" name="{name}">{failure}</testcase>')
    (folder / "results.xml").write_text("<testsuite>\n" + "\n".join(cases) + "</testsuite>")
    cost_of(codegenie("merge", "results.xml", "--output=trace.json", "--report=html:page.html"), folder)
    return folder / "page.html"
