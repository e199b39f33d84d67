import shutil

import pytest
import yaml

from pytest_codegenie import assert_matches_schema

from skill_samples import FIXTURES, TRIAGE, UDS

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
