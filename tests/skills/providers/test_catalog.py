import json
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
import yaml

from pytest_codegenie import assert_matches_schema

from harness import REPOSITORY, Sandbox

TRIAGE, UDS = "j1939_compare_triage", "uds_trace_minimal"
FIXTURES = REPOSITORY / "fixtures"
REQUIRED = (
    "schema_version skill.name skill.summary skill.description skill.tags provider.name provider.kind "
    "provenance.source_ref provenance.revision provenance.manifest_path compatibility entry.path entry.format"
)


def add_manifest(source, field, value, name="new"):
    """A valid manifest with one field changed, or for None removed."""
    data = yaml.safe_load((FIXTURES / f"skills/{UDS}.skill.yaml").read_text())
    data["skill"]["name"] = name
    *sections, key = field.split(".")
    table = data[sections[0]] if sections else data
    if value is None:
        del table[key]
    else:
        table[key] = value
    source.add_file("more/skill.yaml", yaml.safe_dump(data))


@pytest.fixture
def catalog_file(skill_tiers):
    return skill_tiers.home / ".codegenie/cache/skills/acme/catalog.json"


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


@pytest.mark.req("TEST-SKILLPROV-12")
def test_invalid_manifest_never_enters_the_catalog(skills, source, catalog_file):
    skills.data("cache", "refresh")
    before = catalog_file.read_bytes()
    shutil.copy(FIXTURES / "skills/invalid_missing_entry.skill.yaml", source.folder)
    message = skills.error("SKILL_MANIFEST_INVALID", "cache", "refresh")
    assert "invalid_missing_entry.skill.yaml:1: entry is missing" in message
    assert catalog_file.read_bytes() == before
    skills.data("cache", "refresh", "--skip-invalid")
    assert "entry is missing" in skills.warnings
    assert skills.names() == [TRIAGE, UDS]


@pytest.mark.req("TEST-SKILLPROV-12")
@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        *((field, None, "is missing") for field in REQUIRED.split()),
        ("skill.summary", "", "is empty"),
        ("skill.tags", "uds", "must be a list"),
        ("compatibility", ["x"], "must be a mapping"),
        ("schema_version", "codegenie.skill.v2", "must be codegenie.skill.v1 or"),
    ],
)
def test_each_required_field(skills, registry, field, value, problem):
    skills.data("provider", "add", "acme", registry.folder, "--auto-refresh")
    add_manifest(registry, field, value)
    message = skills.error("SKILL_MANIFEST_INVALID", "search", "new")
    assert (message.startswith("more/skill.yaml:"), f": {field} {problem}" in message) == (True, True)


@pytest.mark.probe("skills providers", "malformed-input", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-12")
@pytest.mark.parametrize(
    "content", ["a: [", "- a", "", "a: !!python/name:os.sep", "#" * 1_100_000], ids=range(5)
)
def test_what_is_no_manifest_at_all(skills, source, content):
    source.add_file("x.skill.yaml", content)
    assert skills.error("SKILL_MANIFEST_INVALID", "cache", "refresh").startswith("x.skill.yaml:")


@pytest.mark.req("TEST-SKILLPROV-12")
@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("schema_version", "canarchy.skill.v1"),
        ("skill.extra", [1]),
        ("entry.path", f"./{UDS}.md"),
        ("provenance.revision", 7),
    ],
)
def test_valid_variations(skills, source, field, value):
    add_manifest(source, field, value)
    assert_matches_schema(yaml.safe_load((source.folder / "more/skill.yaml").read_text()), "skill_manifest")
    skills.data("cache", "refresh")
    assert skills.data("fetch", "new")["local_entry_path"].endswith(f"/{UDS}.md")


@pytest.mark.req("TEST-SKILLPROV-14")
@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("entry.path", path) for path in ("../x.md", "a/../../x.md", "/tmp/x.md", r"..\x.md", "C:/x.md")),
        ("entry.path", "link.md"),
        ("entry.path", "linked/x.md"),
        ("provenance.manifest_path", "../x.yaml"),
        ("skill.name", "../x"),
        ("skill.name", ".git"),
    ],
)
def test_escaping_path_at_refresh(skills, source, tmp_path, field, value):
    (tmp_path / "x.md").write_text("Private")
    (source.folder / "link.md").symlink_to(tmp_path / "x.md")
    (source.folder / "linked").symlink_to(tmp_path)
    add_manifest(source, field, value)
    assert field in skills.error("SKILL_MANIFEST_INVALID", "cache", "refresh")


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


@pytest.mark.req("TEST-SKILLPROV-22")
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:99],
        lambda text: "",
        lambda text: "[]",
        lambda text: text.replace('"skills"', '"x"'),
    ],
    ids=["cut", "empty", "list", "key"],
)
def test_damaged_catalog(skills, source, catalog_file, skill_tiers, damage):
    skills.data("cache", "refresh")
    catalog_file.write_text(damage(catalog_file.read_text()))
    assert "cache refresh" in skills.error("SKILL_CACHE_DAMAGED", "search", "uds")
    assert (skills.data("cache", "list")["entries"], "is damaged" in skills.warnings) == ([], True)
    with (skill_tiers.home / ".codegenie/providers.toml").open("a") as settings:
        settings.write("auto_refresh = true\n")
    assert skills.names("uds") == [UDS]
    catalog_file.write_text(catalog_file.read_text().replace("skill-catalog/1", "skill-catalog/2"))
    assert "codegenie.skill-catalog/2" in skills.error("SKILL_CACHE_NEWER", "search", "uds")


@pytest.mark.req("TEST-SKILLPROV-22")
def test_stored_samples_still_open(skills, skill_tiers):
    home = skill_tiers.home / ".codegenie"
    shutil.copytree(FIXTURES / "formats/codegenie-home-1", home, dirs_exist_ok=True)
    assert skills.names() == [TRIAGE, UDS]
    # Its server is long gone, so this works only from the stored files.
    assert skills.data("fetch", UDS, "--install=user")["is_cached"] is True
    assert_matches_schema(tomllib.loads((home / "providers.toml").read_text()), "skill_providers")


@pytest.mark.req("TEST-SKILLPROV-22")
def test_what_we_store_fits_its_schema(skills, source, catalog_file):
    skills.data("cache", "refresh")
    installed = Path(skills.data("fetch", UDS, "--install=org")["installed_path"])
    assert_matches_schema(json.loads(catalog_file.read_text()), "skill_catalog")
    assert_matches_schema(
        json.loads(installed.with_name(".codegenie-install.json").read_text()), "skill_install"
    )


def start_stalled_refresh(registry):
    registry.requests.clear()
    registry.stall(on="/blobs/")
    process = subprocess.Popen([sys.executable, "-m", "pytest_codegenie", "skills", "cache", "refresh"])
    while not any("/blobs/" in request.path for request in registry.requests):
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.probe("skills providers", "interrupted-sequence", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-24")
def test_killed_refresh(skills, github, catalog_file):
    skills.data("cache", "refresh")
    before = catalog_file.read_bytes()
    github.add_file("x/SKILL.md", "---\nname: x\n---")
    process = start_stalled_refresh(github)
    assert skills.names() == [TRIAGE, UDS]
    process.kill()
    process.wait()
    assert catalog_file.read_bytes() == before
    github.heal()
    assert skills.data("cache", "refresh")["skill_count"] == 3


@pytest.mark.probe("skills providers", "concurrent-actors", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-25")
def test_two_refreshes_at_once(skills, github):
    first = start_stalled_refresh(github)
    github.add_file("x/SKILL.md", "---\nname: x\n---")
    second = subprocess.Popen(first.args)
    with pytest.raises(subprocess.TimeoutExpired):
        second.wait(2)
    assert sum("/commits/" in request.path for request in github.requests) == 1
    github.heal()
    assert (first.wait(60), second.wait(60)) == (0, 0)
    assert skills.names() == [TRIAGE, UDS, "x"]
