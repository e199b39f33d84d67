"""The page's state is its address."""

import json
import shutil
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

from browser import is_in_view, keys
from harness import Sandbox

pytestmark = pytest.mark.req("REQ-PAGE-12")

PHONE = {"width": 390, "height": 760}
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A partial run of 600 requirements in 10 specs, with failed gates and a failed unlinked test."""
    project = Sandbox(tmp_path_factory.mktemp("large"))
    project.write("pytest.ini", "[pytest]\n")
    for spec in range(10):
        project.spec(*(f"FR-{spec * 60 + number}" for number in range(60)), name=f"specs/part{spec}.md")
    project.tests("""
        @pytest.mark.req("FR-1", "FR-99999")
        def test_good(tmp_path): assert tmp_path.is_dir()
        @pytest.mark.req("FR-2")
        def test_bad(): assert 1 / 0
        @pytest.mark.req("FR-3")
        def test_left_out(): pass
        def test_stray(): assert 1 / 0
    """)
    project.pytest("--req-report=html:page.html", "--req-strict", "--req-fail-under=90", "-k", "not left_out")
    return project


def test_a_reload_keeps_filters_search_and_the_open_row(large, visit):
    page = visit(large)
    page.locator("input[value=untested]").check()
    page.get_by_label("Search requirements").fill("system do")
    for _ in range(2):
        page.get_by_role("button", name="Show more").click()
    page.locator("[data-req=FR-555] summary").click()
    page.reload()
    expect(page.locator("#search")).to_have_value("system do")
    expect(page.locator("input[value=untested]")).to_be_checked()
    expect(page.locator("#requirement-list .showing")).to_contain_text("597 of 600")
    assert is_in_view(page, "[data-req=FR-555][open]")


def test_back_undoes_a_filter_and_a_jump(large, visit):
    page = visit(large)
    page.locator("input[value=failed]").check()
    page.locator("input[value=verified]").check()
    page.get_by_role("link", name="Tests").click()
    page.locator("#test-list").get_by_role("link", name="FR-3").click()
    expect(page.locator(".row[open]")).to_contain_text("FR-3")
    page.go_back()
    expect(page.locator("#view-tests")).to_be_visible()
    page.go_back()
    expect(page.locator(".row > summary > .key")).to_have_text(["FR-2", "FR-1"])
    page.go_back()
    expect(page.locator(".row > summary > .key")).to_have_text(["FR-2"])
    assert page.locator("#verdicts input:checked").count() == 1


def test_an_unknown_row_says_so_and_a_hidden_one_is_shown(large, visit):
    page = visit(large, address="#req=%3Cb%3EFR-7777")
    expect(page.get_by_role("alert")).to_have_text("This report has no requirement <b>FR-7777.")
    assert is_in_view(page, "#unknown")
    assert is_in_view(visit(large, address="#verdict=failed&req=FR-400"), "[data-req=FR-400][open]")


def test_on_a_phone_the_list_begins_on_the_first_screen(large, visit):
    page = visit(large, viewport=PHONE)
    assert (keys(page)[0], is_in_view(page, ".row")) == ("FR-2", True)


def test_a_click_brings_its_result_into_view(large, visit):
    page = visit(large, viewport={"width": 1000, "height": 500})
    for _ in range(2):
        page.evaluate("scrollTo(0, 0)")
        page.locator(".total .bar .verified").click()
        expect(page.locator(".row > summary > .key")).to_have_text(["FR-1"])
        assert is_in_view(page, ".row")


@pytest.mark.parametrize(
    ("view", "words", "found"),
    [
        ("tests", "stray", "1 test, 1 unlinked"),
        ("findings", "99999", "1 finding"),
        ("grid", "FR-59", "1 requirement of"),
    ],
)
def test_a_slash_searches_the_open_view(large, visit, view, words, found):
    page = visit(large, address=f"#{view}")
    page.keyboard.type(f"/{words}")
    page.reload()
    expect(page.locator(f"#view-{view} .showing")).to_contain_text(found)


class Marionette:
    """Firefox's own remote control, which Playwright does not speak. A message is JSON after its length."""

    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=60).makefile("rwb")
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def run(self, script):
        return self.send("ExecuteScript", script=script, args=[])


@pytest.fixture
def firefox(tmp_path):
    (tmp_path / "user.js").write_text(
        'user_pref("marionette.port", 0);\nuser_pref("network.dns.disabled", true);'
    )
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, env={"HOME": tmp_path}, stderr=subprocess.DEVNULL) as process:
        try:
            port = tmp_path / "MarionetteActivePort"
            deadline = time.monotonic() + 120
            while not (port.exists() and port.read_text().strip()):
                assert time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            yield Marionette(int(port.read_text()))
        finally:
            process.kill()


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on the path")
def test_in_firefox_boxes_and_list_agree_after_back_and_a_reload(large, firefox):
    state = """return [[...document.querySelectorAll("#verdicts :checked")].map((box) => box.value),
        [...document.querySelectorAll(".row")].map((row) => row.dataset.req)]"""
    firefox.send("Navigate", url=(large.root / "page.html").as_uri())
    for verdict in ("failed", "verified"):
        firefox.run(f'document.querySelector("input[value={verdict}]").click()')
    assert firefox.run(state) == [["failed", "verified"], ["FR-2", "FR-1"]]
    firefox.send("Refresh")
    assert firefox.run(state) == [["failed", "verified"], ["FR-2", "FR-1"]]
    firefox.send("Back")
    firefox.send("ExecuteAsyncScript", script="setTimeout(arguments[0], 300)", args=[])
    assert firefox.run(state) == [["failed"], ["FR-2"]]
