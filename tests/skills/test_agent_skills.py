"""Skills as coding agents keep and write them."""

import asyncio

import pytest

from pytest_codegenie.commands.skills.index import index_skills
from pytest_codegenie.skills.index import SkillsIndexProbe

from harness import Sandbox
from skill_samples import ids, load


def add(base, folder, name):
    text = f"---\nname: {name}\ndescription: About {name}\n---\nFrom {folder}"
    return Sandbox(base).write(f"{folder}/{name}/SKILL.md", text)


@pytest.mark.req("AC-INDEX-10", "AC-INDEX-8")
def test_the_agents_folders_join_the_tiers(skill_tiers):
    add(skill_tiers.home, ".claude/skills", "a")
    add(skill_tiers.home, ".agents/skills", "b")
    add(skill_tiers.root, ".claude/skills", "c")
    add(skill_tiers.root, ".agents/skills", "d")
    skill_tiers.add_skill("b", "repo")
    skill_tiers.add_skill("d", "org")
    codegenie = Sandbox(skill_tiers.root).codegenie

    data = codegenie("skills", "index", "--agents", "--json").envelope["data"]
    assert [skill["description"] for skill in data["skills"]] == [f"About {name}" for name in "abcd"]
    assert data["tier_counts"] == {"user": 2, "repo": 3, "org": 1}
    assert codegenie("skills", "show", "d", "--agents").stdout == "From .agents/skills"
    assert [skill.tier for skill in index_skills(skill_tiers.root).skills] == ["repo", "org"]


@pytest.mark.req("AC-INDEX-10")
def test_given_folders_come_first(skill_tiers):
    add(skill_tiers.home, ".claude/skills", "a")
    add(skill_tiers.home, ".claude/skills", "b")
    mine = add(skill_tiers.root, "second", "a")
    skills = index_skills(skill_tiers.root, paths=["first", "second"], agents=True).skills
    assert (ids(skills), skills[0].path) == (["a", "b"], mine)


@pytest.mark.req("AC-INDEX-10")
def test_from_a_subfolder_up_to_the_top_of_the_repository(skill_tiers):
    add(skill_tiers.root.parent, ".agents/skills", "outside")
    add(skill_tiers.root, ".claude/skills", "top")
    add(skill_tiers.root, ".claude/skills", "both")
    nearer = add(skill_tiers.root, "api/.agents/skills", "both")
    assert ids(index_skills(skill_tiers.root / "api", agents=True).skills) == ["both"]
    Sandbox(skill_tiers.root).git("init")
    skills = index_skills(skill_tiers.root / "api", agents=True).skills
    assert (ids(skills), skills[0].path) == (["both", "top"], nearer)


@pytest.mark.req("AC-INDEX-10")
def test_only_a_link_that_loses_a_skill_is_reported(skill_tiers):
    shared = add(skill_tiers.root, ".agents/skills", "shared")
    elsewhere = add(skill_tiers.home, "dotfiles", "elsewhere")
    links = skill_tiers.root / ".claude/skills"
    links.mkdir(parents=True)
    for file in (shared, elsewhere):
        (links / file.parent.name).symlink_to(file.parent)
    result = index_skills(skill_tiers.root, agents=True)
    assert ids(result.skills) == ["shared"]
    assert [warning.partition(": ")[0] for warning in result.warnings] == [str(links / "elsewhere")]


@pytest.mark.req("AC-LOAD-11")
@pytest.mark.parametrize(
    ("lines", "tasks", "languages"),
    [
        ("metadata:\n  applies_to_tasks: review, fix\n  applies_to_languages: go", ["review", "fix"], ["go"]),
        ("metadata: {applies_to_tasks: [review]}", ["review"], ["*"]),
        ("metadata:\n  applies_to_tasks: '[\"review\", fix]'", ["review", "fix"], ["*"]),
        ("metadata:\n  applies_to_tasks: *\n  applies_to_languages:\n  - go\n  - *", ["*"], ["go", "*"]),
        ("applies_to_tasks: a\nmetadata: {applies_to_tasks: b, applies_to_languages: c}", ["a"], ["c"]),
        ("metadata: none", ["*"], ["*"]),
    ],
)
def test_lists_under_metadata(skill_tiers, lines, tasks, languages):
    skill_tiers.add_raw("x", f"---\nname: x\n{lines}\n---\n".encode())
    (skill,) = load(skill_tiers).skills
    assert (skill.applies_to_tasks, skill.applies_to_languages) == (tasks, languages)


@pytest.mark.req("AC-LOAD-11")
def test_a_bad_list_under_metadata_is_refused_at_its_line(skill_tiers):
    skill_tiers.add_raw("x", b"---\nname: x\nmetadata:\n  author: me\n  applies_to_tasks: {a: b}\n---\n")
    (error,) = load(skill_tiers).per_file_errors
    assert (error.reason, error.line) == ("schema", 5)


@pytest.mark.req("AC-LOAD-12")
def test_a_file_in_another_letter_case(skill_tiers):
    tier = Sandbox(skill_tiers.repo)
    misnamed = [tier.write(name, "---\nname: low\n---\n") for name in ("a/skill.md", "b/Skill.MD")]
    tier.write("good/SKILL.md", "---\nname: good\n---\n")
    tier.write("good/references/skill.md", "On skills")
    assert load(skill_tiers).misnamed_files == misnamed

    words = Sandbox(skill_tiers.root).codegenie("skills", "index").words
    assert (words.count("Rename it to SKILL.md"), "1 skill, 0 shadowed, 2 not loaded" in words) == (2, True)
    output = asyncio.run(SkillsIndexProbe().run(skill_tiers.snapshot, skill_tiers.context))
    assert (output.confidence, len(output.warnings)) == ("high", 2)
