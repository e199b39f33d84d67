import shutil
from pathlib import Path

import pytest

from harness import Sandbox
from skill_samples import TRIAGE, UDS


@pytest.mark.req("TEST-SKILLPROV-07")
def test_catalog_is_pinned_to_one_commit(skills, github):
    old, entry = github.commit, github.folder / f"{UDS}.md"
    before = entry.read_text()
    refreshed = skills.data("cache", "refresh")
    assert (refreshed["skill_count"], refreshed["entries"][0]["commit"]) == (2, old)
    skills.data("fetch", TRIAGE)
    entry.write_text("Newer")
    github.add_file("x/SKILL.md", "---\nname: x\n---")
    assert Path(skills.data("fetch", UDS)["local_entry_path"]).read_text() == before

    assert skills.data("cache", "refresh")["skill_count"] == 3
    assert Path(skills.data("fetch", UDS)["local_entry_path"]).read_text() == "Newer"
    assert skills.data("fetch", TRIAGE).items() >= {"commit": github.commit, "is_cached": True}.items()

    github.refs["release/1"] = old
    skills.data("provider", "add", "old", f"{github.source}@release/1", "--api-url", github.api_url)
    assert skills.data("cache", "refresh", "--provider=old")["entries"][0]["commit"] == old


@pytest.mark.req("TEST-SKILLPROV-07", "TEST-SKILLPROV-13")
def test_a_folder_is_pinned_by_its_content(skills, registry):
    def commit():
        return skills.data("cache", "refresh")["entries"][0]["commit"]

    folder = Sandbox(registry.folder)
    skills.data("provider", "add", "acme", registry.folder)
    by_content = commit()
    for args in (["init"], ["add", "."], ["commit", "-m", "x"]):
        folder.git(*args)
    head = folder.git("rev-parse", "HEAD")
    assert commit() == head != by_content
    folder.write(".git/info/exclude", "private/")
    folder.write("private/SKILL.md", "---\nname: private\n---")
    assert commit() != head
    folder.write(f"{UDS}.md", "Edited")
    assert "cache refresh" in skills.error("SKILL_FETCH_FAILED", "fetch", UDS)
    assert commit() not in (head, by_content)
    shutil.rmtree(registry.folder)
    skills.error("SKILL_FETCH_FAILED", "cache", "refresh")
    skills.error("SKILL_FETCH_FAILED", "fetch", UDS)


@pytest.mark.req("TEST-SKILLPROV-14")
def test_escaping_path_in_a_tree(skills, github):
    github.add_file("x/SKILL.md", "---\nname: x\n---")
    github.add_file("x/note", "")
    github.tamper(lambda body: body.replace(b"x/note", b"x/../../note"), on="/trees/")
    assert "x/../../note" in skills.error("SKILL_MANIFEST_INVALID", "cache", "refresh")


@pytest.mark.req("TEST-SKILLPROV-14")
@pytest.mark.parametrize("how", ["catalog", "linked-file", "linked-folder"])
def test_escaping_path_at_fetch(skills, source, catalog_file, tmp_path, how):
    skills.data("cache", "refresh")
    cached = Path(skills.data("fetch", UDS)["local_entry_path"])
    shutil.rmtree(cached.parent)
    if how == "catalog":
        catalog_file.write_text(catalog_file.read_text().replace(f"{UDS}.md", f"{'../' * 20}{tmp_path}/x.md"))
    elif how == "linked-file":
        cached.parent.mkdir()
        cached.symlink_to(tmp_path / "x.md")
    else:
        cached.parent.symlink_to(tmp_path)
    assert "leaves the provider's cache" in skills.error("SKILL_MANIFEST_INVALID", "fetch", UDS)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.req("TEST-SKILLPROV-18")
def test_collection_without_manifests(skills, source):
    files = {
        "SKILL.md": "---\nname: pdf\ndescription: Use when: PDFs\n---\nRead.",
        "scripts/a.sh": "#!/bin/sh",
    }
    files |= {f"reference/{number}.md": str(number) for number in range(5)}
    for name, content in files.items():
        source.add_file(f"skills/pdf-tools/{name}", content).chmod(0o755 if name.endswith(".sh") else 0o644)
    source.add_file("skills/pdf-tools-2/SKILL.md", "---\nname: pdf\n---")
    source.add_file("skills/broken/SKILL.md", "---\nname: broken")
    source.add_file("node_modules/x/SKILL.md", "---\nname: vendored\n---")
    (source.folder / "skills/pdf-tools/secret").symlink_to("/etc/hostname")
    (source.folder / "skills/SKILL.md").symlink_to("pdf-tools/SKILL.md")
    assert skills.data("cache", "refresh")["skill_count"] == 3
    for warning in (
        "broken/SKILL.md:1: Its frontmatter never closes",
        "pdf is shadowed",
        "not followed: skills/SKILL.md",
    ):
        assert warning in skills.warnings
    folder = Path(skills.data("fetch", "pdf")["local_entry_path"]).parent
    assert {name: (folder / name).read_text() for name in Sandbox(folder).files()} == files
    assert (folder / "scripts/a.sh").stat().st_mode & 0o100
    assert "secret is a link or submodule" in skills.warnings


@pytest.mark.probe("skills providers", "stale-state", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-21")
def test_a_cached_file_is_checked_against_its_hash(skills, source):
    skills.data("cache", "refresh")
    cached = Path(skills.data("fetch", UDS)["local_entry_path"])
    right = cached.read_text()
    cached.write_text(right.swapcase())
    assert (skills.data("fetch", UDS)["is_cached"], cached.read_text()) == (False, right)
