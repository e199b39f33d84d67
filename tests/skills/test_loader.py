import errno
import os
import shutil

import pytest
from hypothesis import given
from pydantic import ValidationError

from pytest_codegenie import assert_anchors_match, assert_no_file_opens, tier_layouts
from pytest_codegenie.skills import (
    TIERS,
    Err,
    FatalLoadError,
    FrontmatterUnterminated,
    IoFailure,
    LoadOutcome,
    Ok,
    SchemaViolation,
    SkillBodyError,
    SkillsLoader,
    SymlinkRefused,
    UnsafeYaml,
    content_hash_bytes,
    find_applicable,
    read_body,
)

from harness import without_privileges

BOMB = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
MERGE_BOMB = "".join(f"m{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 30))


def load(tiers):
    return SkillsLoader(tiers.search_paths).load_all().value


def ids(skills):
    return [skill.id for skill in skills]


@pytest.mark.req("AC-LOAD-1")
def test_nothing_is_read_until_asked(skill_tiers, skill_tier):
    with assert_no_file_opens(under=skill_tiers.home.parent):
        loader = SkillsLoader.default()
    path = skill_tiers.add_skill("late", skill_tier)
    assert [(skill.id, skill.tier, skill.path) for skill in loader.load_all().value.skills] == [
        ("late", skill_tier, path)
    ]


@pytest.mark.req("AC-LOAD-1")
def test_one_path_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="in a list"):
        SkillsLoader("skills")


@pytest.mark.req("AC-LOAD-2")
def test_shadowing_records_both_paths(skill_tiers):
    org = skill_tiers.add_skill("a", "org")
    later = skill_tiers.add_skill("a", "repo", folder="x-2")
    first = skill_tiers.add_skill("a", "repo", folder="x/deep")
    outcome = load(skill_tiers)
    assert [skill.path for skill in outcome.skills] == [first]
    assert [
        (s.skill_id, s.winning_path, s.shadowed_path, s.shadowed_tier) for s in outcome.shadowed_skills
    ] == [
        ("a", first, later, "repo"),
        ("a", first, org, "org"),
    ]


@pytest.mark.req("AC-LOAD-2", "AC-LOAD-4")
@given(tier_layouts())
def test_any_layout(skill_tiers, layout):
    skill_tiers.lay_out(layout)
    files = [(tier, file) for tier in TIERS for file in layout[tier]]
    winners = {file.id: (tier, list(file.tasks), file.body) for tier, file in reversed(files)}
    outcome = load(skill_tiers)
    assert {s.id: (s.tier, s.applies_to_tasks, read_body(s)) for s in outcome.skills} == winners
    assert (len(outcome.shadowed_skills), outcome.per_file_errors) == (len(files) - len(winners), [])


@pytest.mark.req("AC-LOAD-2")
def test_in_the_home_folder_a_tier_does_not_shadow_itself(skill_tiers, monkeypatch):
    skill_tiers.add_skill("a")
    monkeypatch.chdir(skill_tiers.home)
    assert SkillsLoader.default().load_all().value.shadowed_skills == []


@pytest.mark.req("AC-LOAD-3")
def test_missing_unreadable_and_linked_tiers(skill_tiers):
    loader = SkillsLoader(skill_tiers.search_paths)
    for path in skill_tiers.search_paths:
        path.rmdir()
    assert loader.load_all() == Ok(value=LoadOutcome([], [], []))
    skill_tiers.user.write_text("a file")
    assert loader.load_all() == Err(error=FatalLoadError(attempted=skill_tiers.search_paths))
    assert loader.load_all().error.reason == "all_tiers_unreadable"
    skill_tiers.add_skill("a", "org")
    shutil.move(skill_tiers.org, skill_tiers.home / "dotfiles")
    skill_tiers.repo.symlink_to(skill_tiers.home / "dotfiles")
    outcome = loader.load_all().value
    assert (ids(outcome.skills), [e.path for e in outcome.per_file_errors]) == (["a"], [skill_tiers.user])


@pytest.mark.req("AC-LOAD-3", "AC-LOAD-9")
def test_no_permission(public_project):
    for folder in ("a", "closed/b", "secret"):
        public_project.write(f"tier/{folder}/SKILL.md", f"---\nname: {folder[-1]}\n---\n")
    tier = public_project.root / "tier"
    (tier / "closed").chmod(0)
    (tier / "secret/SKILL.md").chmod(0)

    def summary():
        outcome = SkillsLoader([tier]).load_all().value
        return ids(outcome.skills), [(e.reason, e.path.name, e.message[:17]) for e in outcome.per_file_errors]

    assert without_privileges(summary) == [
        ["a"],
        [["io_failure", "closed", "Permission denied"], ["io_failure", "SKILL.md", "Permission denied"]],
    ]
    tier.chmod(0)
    assert without_privileges(lambda: SkillsLoader([tier]).load_all().error.reason) == "all_tiers_unreadable"


@pytest.mark.req("AC-LOAD-4")
def test_anchors_are_bytes_and_the_skill_is_frozen(skill_tiers):
    skill_tiers.add_raw("a", "---\nname: é\n---\nabc")
    (skill,) = load(skill_tiers).skills
    # The digest of "abc" in BLAKE3's published examples.
    digest = "blake3:6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85"
    assert (skill.body_offset, skill.body_size, skill.body_blake3) == (17, 3, digest)
    assert content_hash_bytes(b"abc") == digest
    with pytest.raises(ValidationError, match="frozen"):
        skill.body_size = 0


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


@pytest.mark.req("AC-LOAD-5")
def test_each_file_is_opened_once_without_following_links(skill_tiers, monkeypatch):
    paths = [skill_tiers.add_skill("a"), skill_tiers.add_sparse_skill("b", body_size=300_000)]
    with pytest.raises(AssertionError, match="2 file opens"), assert_no_file_opens(under=skill_tiers.user):
        load(skill_tiers)
    real_open = os.open

    def swap_for_a_link(path, flags):
        os.rename(path, f"{path}.real")
        os.symlink(f"{path}.real", path)
        return real_open(path, flags)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", swap_for_a_link)
        outcome = load(skill_tiers)
    assert [(type(error), error.path) for error in outcome.per_file_errors] == [
        (SymlinkRefused, p) for p in paths
    ]


@pytest.mark.req("AC-LOAD-6")
@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda path: path.write_bytes(path.read_bytes().replace(b"five", b"nine")), "SKILL_CHANGED"),
        (lambda path: path.write_bytes(path.read_bytes() + b"more"), "SKILL_CHANGED"),
        (lambda path: path.unlink(), "SKILL_UNREADABLE"),
        (lambda path: path.symlink_to(path.rename(path.with_name("copy"))), "SKILL_UNREADABLE"),
        (lambda path: (path.unlink(), os.mkfifo(path)), "SKILL_UNREADABLE"),
    ],
    ids=["edited", "longer", "gone", "link", "fifo"],
)
def test_read_body_refuses_a_change(skill_tiers, change, code):
    path = skill_tiers.add_skill("a", body="Wait five days.\r\n")
    (skill,) = load(skill_tiers).skills
    assert read_body(skill) == SkillsLoader.read_body(skill) == b"Wait five days.\r\n"
    change(path)
    with pytest.raises(SkillBodyError) as refusal:
        read_body(skill)
    assert (refusal.value.code, str(path) in str(refusal.value)) == (code, True)


@pytest.mark.req("AC-LOAD-7")
@pytest.mark.parametrize(
    ("task", "languages", "found"),
    [
        ("review", ["go"], ["any", "review"]),
        ("review", ["rust", "python"], ["any", "python", "review"]),
        ("patch", "python", ["any", "python"]),
        ("patch", [], ["any"]),
        ("*", ["go"], ["any", "review"]),
        (None, None, ["any", "none", "python", "review"]),
    ],
)
def test_find_applicable(skill_tiers, task, languages, found):
    skill_tiers.add_skill("any")
    skill_tiers.add_skill("none", tasks=[])
    skill_tiers.add_skill("python", languages=["python"])
    skill_tiers.add_skill("review", tasks=["review"], languages=["go", "rust"])
    assert ids(find_applicable(load(skill_tiers).skills, task, languages)) == found
    assert ids(SkillsLoader.default().find_applicable(task, languages)) == found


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


def assert_only_error(tiers, kind, reason, path):
    tiers.add_skill("a")
    tiers.add_skill("z")
    outcome = load(tiers)
    assert ids(outcome.skills) == ["a", "z"]
    assert [(type(e), e.reason, e.path, e.tier) for e in outcome.per_file_errors] == [
        (kind, reason, path, "user")
    ]
    return outcome.per_file_errors[0]


UNSAFE, OPEN, SCHEMA = (
    (UnsafeYaml, "unsafe_yaml"),
    (FrontmatterUnterminated, "frontmatter_unterminated"),
    (SchemaViolation, "schema"),
)
BAD = {
    "python-tag": ("name: b\nx: !!python/object/apply:os.mkdir [ran]", UNSAFE, 3, "tag"),
    "tag-beside-a-colon": ("description: Use when: x\nname: !!python/name:os.sep b", UNSAFE, 3, "tag"),
    "alias-bomb": (f"name: b\na0: &a0 x\n{BOMB}", UNSAFE, 9, "aliases"),
    "merge-bomb": (f"name: b\nm0: &m0 {{a: b}}\n{MERGE_BOMB}", UNSAFE, 17, "aliases"),
    "recursive-alias": ("name: b\nx: &x [*x]", UNSAFE, 3, "anchor"),
    "deep-flow": ("name: b\nx: " + "[" * 30_000 + "]" * 30_000, UNSAFE, 3, "nests deeper"),
    "deep-block": ("name: b\nx:\n" + "- " * 30_000 + "y", UNSAFE, 4, "nests deeper"),
    "not-yaml": ("name: b\napplies_to_tasks: [x", UNSAFE, 4, "not valid YAML"),
    "key-twice": ("name: b\nname: c", UNSAFE, 3, "twice"),
    "too-long": ("name: b\nx: " + "x" * 262_144, OPEN, 1, "256 KiB"),
    "no-id": ("description: d", SCHEMA, 1, "name or id"),
    "empty-id": ('name: b\nid: ""', SCHEMA, 3, "non-empty id"),
    "blank-name": ("name:", SCHEMA, 2, "non-empty name"),
    "list-id": ("id: [b]", SCHEMA, 2, "as text"),
    "path-id": ("id: ../b", SCHEMA, 2, "path"),
    "windows-path-id": (r"id: a\b", SCHEMA, 2, "path"),
    "dots-id": ("id: ..", SCHEMA, 2, "path"),
    "mapping-for-list": ("name: b\napplies_to_tasks: {x: y}", SCHEMA, 3, "list of names"),
    "no-keys": ("- b", SCHEMA, 2, "no keys"),
}


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize("name", BAD)
def test_bad_frontmatter(skill_tiers, name):
    frontmatter, kind, line, says = BAD[name]
    path = skill_tiers.add_raw("b", f"---\n{frontmatter}\n---\nBody")
    error = assert_only_error(skill_tiers, *kind, path)
    assert str(error).startswith(f"{path}:{line}: ")
    assert says in error.message
    assert not os.path.exists("ran")


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"", SCHEMA),
        (b"# Title\n", SCHEMA),
        (b"\xff\x00\x01", SCHEMA),
        (b"---", OPEN),
        (b"---\nname: b\n----\n", OPEN),
    ],
)
def test_bad_fences(skill_tiers, content, kind):
    assert_only_error(skill_tiers, *kind, skill_tiers.add_raw("b", content))


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_not_a_file(skill_tiers, make):
    path = skill_tiers.add_skill("b")
    path.unlink()
    make(path)
    assert "not a regular file" in assert_only_error(skill_tiers, IoFailure, "io_failure", path).message


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize("dangling", [False, True])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_symlinks(skill_tiers, whole_folder, dangling):
    path = skill_tiers.add_symlinked_skill("b", whole_folder=whole_folder, dangling=dangling)
    assert_only_error(skill_tiers, SymlinkRefused, "symlink_refused", path.parent if whole_folder else path)


@pytest.mark.req("AC-LOAD-9")
def test_a_failing_disk_leaks_no_descriptor(skill_tiers, monkeypatch):
    skill_tiers.add_skill("a")
    descriptors = []

    def fail(descriptor, size):
        descriptors.append(descriptor)
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    with monkeypatch.context() as patch:
        patch.setattr(os, "read", fail)
        assert [type(error) for error in load(skill_tiers).per_file_errors] == [IoFailure]
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.fstat(descriptors[0])


@pytest.mark.req("AC-LOAD-10")
def test_what_is_no_skill_is_no_error(skill_tiers):
    folder = skill_tiers.add_skill("a").parent
    skill_tiers.add_skill("git", folder=".git/x")
    skill_tiers.add_raw("a/node_modules/x", b"junk")
    (folder / "scripts").symlink_to(skill_tiers.root)
    (skill_tiers.user / "README.md").symlink_to(folder / "SKILL.md")
    outcome = load(skill_tiers)
    assert (ids(outcome.skills), outcome.per_file_errors) == (["a"], [])
