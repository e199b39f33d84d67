import shutil

import pytest
from playwright.sync_api import sync_playwright

from browser import CHROMIUM, QUIET, Tab
from harness import REPOSITORY, Sandbox

SAMPLE = REPOSITORY / "fixtures/lending-library"


@pytest.fixture
def sample(project):
    """A copy of the sample project, for a test to change and run."""
    (project.root / "pytest.ini").unlink()
    shutil.copytree(SAMPLE, project.root, dirs_exist_ok=True)
    return project


@pytest.fixture(scope="session")
def traced_sample(tmp_path_factory):
    """The sample project after one run, with `trace.json` and `page.html`. Tests share it, and only read."""
    project = Sandbox(tmp_path_factory.mktemp("sample"))
    shutil.copytree(SAMPLE, project.root, dirs_exist_ok=True)
    project.save_trace("trace.json", "--req-report=html:page.html")
    return project


@pytest.fixture
def hostile(project):
    """A requirement, a failure and an unknown ID, each with text that some format could take for code."""
    text = "=1+1 </script><img src=x onerror=alert(1)> a|b \x07 [[x()]] é\n::error::boom ##[error]x"
    project.write("specs/r.csv", f'ID,Requirement\nFR-1,"{text}"\n')
    project.tests(f'@pytest.mark.req("FR-1", {text!r})\ndef test_a(): pytest.fail({text!r}, pytrace=False)')
    project.save_trace("trace.json")
    return project


@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the path; install it to test the page")
    # Not for the whole session: Playwright holds an event loop, which other modules' tests must not meet.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield Tab(browser)
        browser.close()


@pytest.fixture
def visit(tab):
    tab.problems.clear()
    yield tab.visit
    # A round trip, so that the page's last events have arrived.
    tab.page.title()
    assert tab.problems == []
