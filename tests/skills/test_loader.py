import os
import shutil

import pytest
from hypothesis import given
from pydantic import ValidationError

from pytest_codegenie import assert_no_file_opens, tier_layouts
from pytest_codegenie.skills import (
    TIERS,
    Err,
    FatalLoadError,
    LoadOutcome,
    Ok,
    SkillBodyError,
    SkillsLoader,
    SymlinkRefused,
    content_hash_bytes,
    find_applicable,
    read_body,
)

from harness import without_privileges
from skill_samples import ids, load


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


@pytest.mark.req("AC-LOAD-10")
def test_what_is_no_skill_is_no_error(skill_tiers):
    folder = skill_tiers.add_skill("a").parent
    skill_tiers.add_skill("git", folder=".git/x")
    skill_tiers.add_raw("a/node_modules/x", b"junk")
    (folder / "scripts").symlink_to(skill_tiers.root)
    (skill_tiers.user / "README.md").symlink_to(folder / "SKILL.md")
    outcome = load(skill_tiers)
    assert (ids(outcome.skills), outcome.per_file_errors) == (["a"], [])
