"""Wrapping and tables, called directly."""

import re
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from pytest_codegenie.reports.colours import ansi
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table

NODE_ID = "tests/unit/test_door.py::TestLock::test_hot_oven"
WORDS = st.text("ab-_.,1é", min_size=1, max_size=60)
CELLS = st.lists(WORDS, min_size=1, max_size=6).map(" ".join)


@pytest.mark.req("REQ-REPORT-11")
def test_look():
    assert table(["ID", "Text"], [["FR-100", "one\n  two"], ["B", ""]], 80) == [
        "ID      Text",
        "------  ------",
        "FR-100  one",
        "          two",
        "B",
    ]


@pytest.mark.req("REQ-REPORT-11")
def test_without_rows_or_text():
    assert table(["ID", "Text"], [], 80) == ["ID    Text", "----  ------"]
    assert table(["ID", "Text"], [["", " "]], 80) == []


@pytest.mark.req("REQ-REPORT-11")
def test_an_empty_column_goes_and_the_others_keep_their_colours():
    def style(column, line):
        return ansi(line, ["", "green", "red", ""][column])

    assert table(["ID", "Cases", "Verdict", "Why"], [["A", "", "failed", "x"]], 80, style) == [
        "ID    Verdict    Why",
        "----  ---------  -----",
        "A     \x1b[31mfailed\x1b[0m     x",
    ]


@pytest.mark.req("REQ-REPORT-11")
def test_wide_characters_are_aligned_and_wrapped():
    prose = "利用者は本を借りられる。" * 4
    lines = table(["ID", "Text", "End"], [["要件-1", prose, "|"], ["e\u0301", "x", "|"]], 40)
    assert len({wcswidth(line) for line in lines if line.endswith("|")}) == 1
    assert max(map(wcswidth, lines)) <= 40
    assert re.sub(r"[ |]", "", "".join(lines[2:-1])) == "要件-1" + prose


@pytest.mark.req("REQ-REPORT-02")
@pytest.mark.parametrize("text", ["1.10", "007", "1e3", "1,000", "True", "nan", "None"])
def test_nothing_is_read_as_a_number(text):
    assert table(["A long header"], [[text]], 80)[2:] == [text]


@pytest.mark.req("REQ-REPORT-02")
def test_controls_and_ci_commands_are_escaped():
    rows = [["::error::x", "##[error]"], ["\x01", "\x1b[2J\r\uffff"]]
    assert table(["A\x07", "B"], rows, 80) == [
        r"A\x07        B",
        r"-----------  ---------------",
        r"\::error::x  ##\[error]",
        r"\x01         \x1b[2J\r\uffff",
    ]


@pytest.mark.req("REQ-REPORT-10")
def test_a_column_grows_for_its_longest_word():
    lines = table(["ID", "Test", "Why"], [["A", NODE_ID, "word " * 20]], 80)
    assert lines[2].startswith(f"A     {NODE_ID}  word")
    assert max(map(len, lines)) <= 80


@pytest.mark.req("REQ-REPORT-10", "REQ-REPORT-11")
def test_a_word_that_is_too_long_stretches_only_its_own_line():
    def style(column, line):
        return ansi(line, "red")

    rows = [["A", "x" * 70, "y" * 70], ["B", "short", "end"]]
    header, dashes, long, short = table(["ID", "Text", "Why"], rows, 40)
    assert long == f"A     {'x' * 70}  {'y' * 70}"
    assert (len(dashes), short.index("end")) == (40, header.index("Why"))
    assert ansi("x" * 70, "red") in table(["ID", "Text", "Why"], rows, 40, style)[2]


@pytest.mark.req("REQ-REPORT-10")
@pytest.mark.parametrize(
    "nodeid", [NODE_ID, "test_a.py::test_b[two words-and a/b]", "試験.py::test_本を借りられる利用者"]
)
def test_a_node_id_that_fits_the_terminal_stays_whole(nodeid):
    width = wcswidth(nodeid)
    text = f"see also ({nodeid}), which failed"
    assert nodeid in "\n".join(Terminal(width).say(text))
    assert nodeid in "\n".join(table(["Requirement", "Why"], [["FR-1", text]], width))


@pytest.mark.req("REQ-REPORT-10")
def test_a_wider_node_id_breaks_after_its_separators():
    assert Terminal(30).say(NODE_ID) == ["tests/unit/test_door.py::", "  TestLock::test_hot_oven"]
    assert Terminal(12).say(NODE_ID) == ["tests/unit/", "  test_door.py::", "  TestLock::", "  test_hot_oven"]


@pytest.mark.req("REQ-REPORT-10")
def test_a_continued_line_keeps_its_indentation():
    assert Terminal(16).say("  a well-known long-winded one") == [
        "  a well-known",
        "    long-winded",
        "    one",
    ]


@pytest.mark.req("REQ-REPORT-10")
@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4), width=st.integers(20, 120)
)
def test_every_word_is_shown_once_and_whole(rows, width):
    written = " ".join(cell for row in rows for cell in row)
    shown = " ".join(table(["A", "B", "C"], rows, width)[2:])
    assert sorted(shown.split()) == sorted(written.split())
    assert " ".join(Terminal(width).say(written)).split() == written.split()


@pytest.mark.req("REQ-REPORT-11")
def test_tabulate_is_imported_on_first_use(project):
    script = """
        import sys
        from pytest_codegenie.reports.terminal import table
        print("tabulate" in sys.modules)
        table(["A"], [["b"]], 80)
        print("tabulate" in sys.modules)
    """
    assert project.run(sys.executable, "-c", textwrap.dedent(script)).words == "False True"


@pytest.mark.req("REQ-REPORT-11")
def test_a_long_key_keeps_the_columns_aligned_in_a_narrow_terminal():
    rows = [
        [key, "active", "A refund is paid within three days", "specs/payments.md:1"]
        for key in ("REQ-1", "REQ-PAYMENTS-REFUND-001")
    ]
    lines = table(["Requirement", "Status", "Title", "Source"], rows, 60)
    assert {line.index("active") for line in lines if "active" in line} == {lines[0].index("Status")}
