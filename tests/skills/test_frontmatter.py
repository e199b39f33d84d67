import pytest

from pytest_codegenie import assert_anchors_match

from skill_samples import ids, load


@pytest.mark.req("AC-LOAD-4")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("body_size", [0, 1, 65_536, 200_000])
def test_fence_at_any_place_around_a_read_boundary(skill_tiers, newline, body_size):
    for padding in range(65_505, 65_530):
        text = f"---\nname: s{padding}\nx: {'x' * padding}\n---\n".replace("\n", newline)
        skill_tiers.add_raw(str(padding), text + "-" * body_size)
    skills = load(skill_tiers).skills
    assert [skill.body_size for skill in skills] == [body_size] * 25
    for skill in skills:
        assert_anchors_match(skill)


@pytest.mark.req("AC-LOAD-8")
@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("---\nname: a\ndescription: d\nmodel: x\n---\nB", {"applies_to_tasks": ["*"], "description": "d"}),
        ("\ufeff---\nname: a\n---\nB", {}),
        ("---\r\nname: a\r\ndescription: d\r\n---\r\nB", {"description": "d"}),
        ("---\rname: a\r---\rB", {}),
        ("---\nname: a\n---", {"body_size": 0}),
        ("---  \nname: a\n--- \t\nB", {}),
        ("\n\n---\nname: a\n---\nB", {}),
        ("---\ndescription: a --- b\nname: a\n---\nB", {"description": "a --- b"}),
        ("---\nname: a\ndescription: |\n  x\n  ---\n  y\n---\nB", {"description": "x\n---\ny"}),
        ("---\nname: a\ndescription: Use when: asked\n---\nB", {"description": "Use when: asked"}),
        ("---\ndescription: It's for: x\n  and: y\nname: a\n---\nB", {"description": "It's for: x and: y"}),
        ("---\nname: a\nargument-hint: [file] [line]\n---\nB", {}),
        ("---\nname: 123\n---\nB", {"id": "123"}),
        ("---\nname: 1.10\n---\nB", {"id": "1.10"}),
        ("---\nname: a\nid: no\n---\nB", {"id": "no"}),
        ("---\nname: a\nupdated: 2026-02-30\n---\nB", {}),
        ("---\nname: a\napplies_to_tasks: [x, 'y']\n---\nB", {"applies_to_tasks": ["x", "y"]}),
        ("---\nname: a\napplies_to_tasks: x, y\n---\nB", {"applies_to_tasks": ["x", "y"]}),
        ("---\nname: a\napplies_to_languages: [*, no]\n---\nB", {"applies_to_languages": ["*", "no"]}),
        ("---\nname: a\nx: &x [p]\napplies_to_tasks: *x\n---\nB", {"applies_to_tasks": ["p"]}),
        ("---\nname: a\ndescription: café\n---\nB".encode("cp1252"), {"description": "café"}),
        ("---\nname: a\ndescription: 見\n---\nB".encode("utf-16"), {"description": "見", "body_size": 2}),
        pytest.param(f"---\nname: a\nx: {'x' * 250_000}\n---\nB", {}, id="long"),
    ],
)
def test_real_skills_load(skill_tiers, content, fields):
    skill_tiers.add_raw("other-name", content)
    outcome = load(skill_tiers)
    assert outcome.per_file_errors == []
    assert ({"id": "a", "body_size": 1} | fields).items() <= dict(outcome.skills[0]).items()
    assert_anchors_match(outcome.skills[0])


@pytest.mark.req("AC-LOAD-8")
def test_quotes_lists_and_further_blocks(skill_tiers):
    lines = [
        "name: a",
        'description: "Use when: x"',
        'applies_to_tasks: [b, "*"]',
        "meta:",
        "  by: me",
        'x: {"t": ["y"]}',
    ]
    skill_tiers.add_raw("a", "\n".join(["---", *lines, "---"]))
    (skill,) = load(skill_tiers).skills
    assert (skill.id, skill.description, skill.applies_to_tasks) == ("a", "Use when: x", ["b", "*"])


@pytest.mark.req("AC-LOAD-8")
def test_a_key_may_repeat_in_a_block_that_is_not_read(skill_tiers):
    skill_tiers.add_raw("a", "---\nname: a\nother:\n  k: v\n  k: w\n---")
    assert ids(load(skill_tiers).skills) == ["a"]


@pytest.mark.req("AC-LOAD-8")
def test_unicode_needs_no_detection_of_its_encoding(skill_tiers, monkeypatch):
    monkeypatch.setattr("chardet.detect", lambda *args, **options: pytest.fail("chardet was asked"))
    encodings = ["utf-16", "utf-8", "utf-8-sig"]
    for encoding in encodings:
        skill_tiers.add_raw(encoding, f"---\nname: {encoding}\ndescription: déjà 見た\n---".encode(encoding))
    assert [skill.description for skill in load(skill_tiers).skills] == ["déjà 見た"] * len(encodings)
