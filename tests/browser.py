"""One tab of Chromium for the tests of the page."""

import io
import shutil

from pypdf import PdfReader

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
DESKTOP = {"width": 1280, "height": 720}


class Tab:
    """One browser tab for all the tests, since opening one costs more than most of them."""

    def __init__(self, browser):
        self.visits = 0
        #: Whatever the page did that it must not do: fail, log, alert or load something.
        self.problems = []
        self.page = browser.new_page(offline=True)
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.on("dialog", self.note_dialog)
        self.page.on("request", self.note_request)

    def note_dialog(self, dialog):
        self.problems.append("a dialog")
        dialog.dismiss()

    def note_request(self, request):
        if "page.html" not in request.url:
            self.problems.append(request.url)

    def visit(self, project, *args, address="", color_scheme="light", viewport=DESKTOP):
        """Open a project's report. pytest runs first if it gets arguments, or if there is no report yet."""
        if args or not (project.root / "page.html").exists():
            project.pytest("--req-report=html:page.html", *args)
        self.page.emulate_media(media="null", color_scheme=color_scheme)
        self.page.set_viewport_size(viewport)
        # A new query makes the browser load the page afresh, even where the tab shows it already.
        self.visits += 1
        self.page.goto(f"{(project.root / 'page.html').as_uri()}?{self.visits}{address}")
        return self.page


def keys(page):
    return page.locator(".row > summary .key").all_inner_texts()


def printed(page):
    """Return the words of the page as it is printed on A4."""
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    return " ".join(" ".join(each.extract_text() for each in pages).split())


def is_in_view(page, selector):
    """Return whether the top of the first such element is on the screen."""
    return 0 <= page.locator(selector).first.bounding_box()["y"] < page.viewport_size["height"] - 20
