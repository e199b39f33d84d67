"""HTML and Markdown as Confluence, Notion and pandoc export them."""

import pytest

from harness import by_key, codes
from spec_samples import texts

pytestmark = pytest.mark.req("REQ-TYPES-09")


@pytest.mark.parametrize(
    "html",
    [
        '<div class="toc-macro"><ul><li><a href="#a">FR-1 Door</a></ul></div>'
        "<h2>FR-1 Door</h2><p>It shall lock.",
        '<table class="confluenceTable"><tr><th><p>ID<th><p>Text'
        "<tr><td><p>FR&#8209;1<td><p>It shall lock.</table>",
        '<figure class="callout"><div><span class="icon">💡</span></div>'
        "<div><b>FR-1</b> It shall lock.</div></figure>",
        "<details><summary>FR-1: It shall lock.</summary></details>",
        '<p><span class="req-id">FR-1</span>It shall\n    lock.</p>',
        "<dl><dt>FR-1<dd>It shall lock.</dl>",
        '<p id="FR-1">It shall lock.</p>',
        "<table><tr><td><h2>FR-1 Door</h2><p>It shall lock.</table>",
        "<!-- FR-2: It shall hum. --><script>'FR-3: It shall hum.'</script><p>FR-1: It shall lock.",
    ],
)
def test_html(project, html):
    catalog = project.read(html, "a.html")
    assert (texts(catalog), catalog.findings) == ({"FR-1": "It shall lock."}, [])


def test_what_a_style_strikes_out_is_withdrawn(project):
    catalog = project.read('<p>FR-1: Lock.\n<p style="text-decoration: line-through">FR-2: Hum.', "a.html")
    assert (by_key(catalog)["FR-2"].status, by_key(catalog)["FR-2"].source.line) == ("withdrawn", 2)


def test_html_that_nests_too_deeply(project):
    assert codes(project.read("<div>" * 500 + "FR-1: Lock.", "a.html")) == [("unreadable-spec", "a.html:1")]


def test_our_own_page_is_no_spec(project):
    project.spec("FR-1")
    project.tests("def test_it(): pass")
    project.pytest("--req-report=html:specs/matrix.html")
    catalog = project.catalog()
    assert ([spec.path for spec in catalog.specs], catalog.findings) == (["specs/spec.md"], [])


@pytest.mark.parametrize(
    ("markdown", "line"),
    [
        (
            "+------+----------+\n| ID   | Text     |\n+======+==========+\n"
            "| FR-1 | It shall |\n|      | lock.    |\n+------+----------+",
            4,
        ),
        ("  ID     Text\n  ------ ----------------\n  FR-1   It shall lock.\n", 3),
        (
            "  -----------------\n  ID     Text\n  ------ ----------\n"
            "  FR-1   It shall\n         lock.\n\n  -----------------\n",
            4,
        ),
        ("> [!IMPORTANT]\n> **FR-1** It shall lock.", 2),
        ("<aside>\n💡 **FR-1** It shall lock.\n\n</aside>", 2),
        ("::: note\nFR-1: It shall lock.\n:::", 2),
        ("[]{#_Toc1 .anchor}[FR-1]{.underline}: It shall lock.", 1),
    ],
    ids=["grid", "simple", "multiline", "alert", "aside", "div", "spans"],
)
def test_markdown(project, markdown, line):
    catalog = project.read(markdown.encode())
    assert (texts(catalog), catalog.findings) == ({"FR-1": "It shall lock."}, [])
    assert catalog.requirements[0].source.line == line
