import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_codegenie.skills.frontmatter import parse
from pytest_codegenie.skills.plain_yaml import read_plain

TEXTS, LISTS = ("id", "name", "description"), ("applies_to_tasks",)
PIECES = st.sampled_from(
    [
        *"ab1é :#,-\"'[]{}*&!\\\t\n\u00a0\u2028",
        ": ",
        ", ",
        " #",
        "null",
        '"x"',
        "[a, b]",
        "{k: v}",
        "\n  k: ",
        "\n  - ",
    ]
)
WORDS = st.sampled_from(["a", "Use it, now.", '"q: r"', '[a, "*"]', '{"k": [1, {x: y}]}', "c#", "a:b", ""])
VALUES = st.tuples(WORDS, st.lists(PIECES, max_size=3).map("".join), WORDS).map("".join) | WORDS
ENTRIES = st.tuples(st.sampled_from([*TEXTS, *LISTS, "other"]), st.sampled_from([": ", ": ", ":"]), VALUES)


@pytest.mark.req("AC-LOAD-8")
@settings(max_examples=1500)
@given(st.lists(ENTRIES.map("".join), min_size=1, max_size=2))
@example(["name: a", "other:\n  k: v\n  k: w"])
def test_the_short_cut_agrees_with_the_parser(entries):
    text = "".join(f"\n{entry}" for entry in entries)
    if (plain := read_plain(text, TEXTS, LISTS)) is not None:
        assert plain == {key: value if key in TEXTS + LISTS else None for key, value in parse(text).items()}


@pytest.mark.req("AC-LOAD-8")
def test_the_short_cut_takes_ordinary_frontmatter():
    text = (
        '\nname: a\ndescription: "Use when: x"\napplies_to_tasks: [b, "*"]\nmeta:\n  by: me\nx: {"t": ["y"]}'
    )
    assert read_plain(text, TEXTS, LISTS) == {
        "name": "a",
        "description": "Use when: x",
        "applies_to_tasks": ["b", "*"],
        "meta": None,
        "x": None,
    }
