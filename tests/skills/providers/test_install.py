import shutil
from pathlib import Path

import pytest

from pytest_codegenie.skills import SkillsLoader, read_body

from harness import Sandbox
from skill_samples import UDS


def indexed():
    outcome = SkillsLoader.default().load_all().value
    assert outcome.per_file_errors == []
    return {skill.id: skill for skill in outcome.skills}


def contents(folder):
    return {name: (folder / name).read_bytes() for name in Sandbox(folder).files()}


@pytest.fixture
def installed(skills, source):
    source.add_file("x/SKILL.md", "---\nname: pdf\n---\nOld")
    source.add_file("x/old.md", "Old")
    skills.data("cache", "refresh")
    folder = Path(skills.data("fetch", "pdf", "--install=user")["installed_path"]).parent
    source.add_file("x/SKILL.md", "---\nname: pdf\n---\nNew")
    (source.folder / "x/old.md").unlink()
    skills.data("cache", "refresh")
    return folder


@pytest.mark.req("TEST-SKILLPROV-19")
def test_install_into_each_tier(skills, source, skill_tiers, skill_tier, tmp_path):
    source.add_file("x/SKILL.md", "---\nname: pdf\n---\nRead.")
    for name in ("setup.py", "conftest.py", "install.sh"):
        source.add_file(f"x/{name}", f"#!/usr/bin/env python3\nopen({str(tmp_path / 'ran')!r}, 'w')").chmod(
            0o755
        )
    skills.data("cache", "refresh")
    shutil.rmtree(skill_tiers[skill_tier])
    path = skills.data("fetch", "pdf", "--install", skill_tier)["installed_path"]
    skill = indexed()["pdf"]
    assert (str(skill.path), skill.tier, read_body(skill)) == (path, skill_tier, b"Read.")
    assert skill.path.with_name("install.sh").stat().st_mode & 0o100
    assert not (tmp_path / "ran").exists()
    assert [path.name for path in skill_tiers[skill_tier].iterdir()] == ["pdf"]


@pytest.mark.req("TEST-SKILLPROV-19")
@pytest.mark.parametrize(
    ("frontmatter", "tasks"),
    [
        ("", ["*"]),
        ("---\nid: other\napplies_to_tasks: [trace]\n---\n", ["trace"]),
        (f"---\nname: {UDS}\n---\n", ["*"]),
    ],
)
def test_a_manifests_entry_becomes_a_skill_file(skills, source, frontmatter, tasks):
    source.add_file(f"{UDS}.md", f"{frontmatter}# Pair them\n")
    skills.data("cache", "refresh")
    skills.data("fetch", UDS, "--install=repo")
    assert {name: (s.applies_to_tasks, read_body(s)) for name, s in indexed().items()} == {
        UDS: (tasks, b"# Pair them\n")
    }


@pytest.mark.req("TEST-SKILLPROV-19")
def test_installing_under_a_shadow_warns(skills, source, skill_tiers):
    mine = skill_tiers.add_skill(UDS)
    skills.data("cache", "refresh")
    skills.data("fetch", UDS, "--install=org")
    assert f"is shadowed by {mine}" in skills.warnings


@pytest.mark.req("TEST-SKILLPROV-20")
def test_an_unedited_skill_is_updated(skills, installed):
    Sandbox(installed).write("__pycache__/a.pyc", "from running it")
    skills.data("fetch", "pdf", "--install=user")
    assert (read_body(indexed()["pdf"]), (installed / "old.md").exists()) == (b"New", False)


@pytest.mark.req("TEST-SKILLPROV-20")
@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda folder: (folder / "old.md").write_text("Mine"), "was edited (old.md)"),
        (lambda folder: (folder / "old.md").unlink(), "was edited (old.md)"),
        (lambda folder: (folder / "notes.md").write_text("Mine"), "was edited (notes.md)"),
        (lambda folder: (folder / ".codegenie-install.json").unlink(), "no fetch is known"),
        (
            lambda folder: folder.symlink_to(folder.rename(folder.parent.with_name("dotfiles"))),
            "pdf was edited",
        ),
    ],
    ids=["changed", "removed", "added", "not-ours", "linked"],
)
def test_an_edited_skill_needs_force(skills, installed, edit, says):
    edit(installed)
    before, was_link = contents(installed), installed.is_symlink()
    assert says in skills.error("SKILL_EDITED", "fetch", "pdf", "--install=user")
    assert contents(installed) == before
    skills.data("fetch", "pdf", "--install=user", "--force")
    assert read_body(indexed()["pdf"]) == b"New"
    assert not was_link or contents(installed.parent.with_name("dotfiles")) == before


@pytest.mark.req("TEST-SKILLPROV-20")
def test_another_providers_skill_needs_force(skills, installed, source):
    skills.data("provider", "add", "other", source.folder, "--auto-refresh")
    assert "from the provider acme" in skills.error("SKILL_EDITED", "fetch", "other:pdf", "--install=user")


@pytest.mark.req("TEST-SKILLPROV-19")
def test_an_entrys_own_keys_keep_their_types(skills, source):
    source.add_file(f"{UDS}.md", "---\nid: old\ndescription: Mine\nhidden: false\n---\nBody")
    skills.data("cache", "refresh")
    installed = Path(skills.data("fetch", UDS, "--install=repo")["installed_path"])
    assert installed.read_text() == f"---\nname: {UDS}\ndescription: Mine\nhidden: false\n---\nBody"


@pytest.mark.req("REQ-SAFE-04")
def test_a_newer_receipt(skills, github):
    skills.data("cache", "refresh")
    entry = Path(skills.data("fetch", "uds_trace_minimal", "--install=user")["installed_path"])
    entry.write_text("Edited")
    receipt = entry.with_name(".codegenie-install.json")
    receipt.write_text(receipt.read_text().replace('/1"', '/7"'))
    assert "/7, and this version" in skills.error(
        "SKILL_EDITED", "fetch", "uds_trace_minimal", "--install=user"
    )


@pytest.fixture
def docs_skill(skills, registry):
    registry.add_file("x/SKILL.md", "---\nname: docs\n---\nWrite.")
    skills.data("provider", "add", "acme", registry.folder, "--auto-refresh")


@pytest.mark.req("TEST-SKILLPROV-29")
@pytest.mark.parametrize("folder", [".claude/skills", "~/.agents/skills/", "./user"])
def test_install_into_a_folder(skills, docs_skill, skill_tiers, folder):
    skill_tiers.add_skill("docs")
    expected = Path(folder).expanduser().absolute() / "docs/SKILL.md"
    assert skills.data("fetch", "docs", "--install", folder)["installed_path"] == str(expected)
    assert skills.warnings == ""
    assert [skill["path"] for skill in skills.data("index", folder)["skills"]] == [str(expected)]

    expected.write_text("Mine")
    assert "was edited" in skills.error("SKILL_EDITED", "fetch", "docs", "--install", folder)
    skills.data("fetch", "docs", "--install", folder, "--force")
    assert expected.read_text().endswith("Write.")


@pytest.mark.req("TEST-SKILLPROV-29")
def test_a_rival_in_the_same_folder_is_named(skills, docs_skill, skill_tiers):
    Sandbox(skill_tiers.root).write("mine/a/SKILL.md", "---\nname: docs\n---\n")
    skills.data("fetch", "docs", "--install", "mine")
    assert "docs is shadowed by" in skills.warnings


@pytest.mark.req("TEST-SKILLPROV-29")
def test_force_replaces_no_folder_that_is_not_a_skill(skills, docs_skill, skill_tiers):
    page = Sandbox(skill_tiers.root).write("docs/manual.md", "A year's work")
    assert "is not a skill" in skills.error("SKILL_EDITED", "fetch", "docs", "--install=.", "--force")
    assert page.read_text() == "A year's work"


@pytest.mark.req("TEST-SKILLPROV-29")
@pytest.mark.parametrize(
    ("written", "says"), [("usr", "write ./usr"), ("notes.txt", "is not a folder"), ("", "it is empty")]
)
def test_a_mistaken_folder_is_refused(skills, docs_skill, skill_tiers, written, says):
    Sandbox(skill_tiers.root).write("notes.txt", "Notes")
    run = skills.text("fetch", "docs", "--install", written)
    assert (run.status, says in run.words) == (2, True)
    assert Sandbox(skill_tiers.root).files() == {"notes.txt"}


@pytest.mark.req("TEST-SKILLPROV-29")
def test_the_indexer_never_sees_half_an_install(skills, docs_skill, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "pytest_codegenie.skills.providers.install._move_into_place",
        lambda staged, *_, **__: seen.append(((staged / "SKILL.md").exists(), indexed())),
    )
    skills.data("fetch", "docs", "--install=repo")
    assert seen == [(True, {})]


@pytest.mark.req("AC-LOAD-12")
def test_a_provider_warns_of_a_lower_case_file(skills, source):
    source.add_file("low/skill.md", "---\nname: low\n---\n")
    source.add_file("x/SKILL.md", "---\nname: pdf\n---\n")
    source.add_file("x/references/skill.md", "On skills")
    skills.data("cache", "refresh")
    assert skills.warnings.count("Rename it to SKILL.md") == 1
    assert "low/skill.md" in skills.warnings
