import json
import shutil
import tomllib
from pathlib import Path

import pytest

from pytest_codegenie import assert_matches_schema
from pytest_codegenie.skills.providers.catalog import SkillCatalog
from pytest_codegenie.skills.providers.github_settings import GitHubSettings
from pytest_codegenie.skills.providers.local import LocalSettings
from pytest_codegenie.skills.providers.providers_toml import ProvidersToml, ProviderTable
from pytest_codegenie.skills.providers.receipt import InstallReceipt

from schema_check import assert_schema_matches
from skill_samples import FIXTURES, TRIAGE, UDS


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


@pytest.mark.req("TEST-SKILLPROV-22")
@pytest.mark.parametrize(
    ("record", "path"),
    [
        (SkillCatalog, "cache/skills/acme/catalog.json"),
        (InstallReceipt, f"skills/{UDS}/.codegenie-install.json"),
    ],
)
def test_a_stored_sample_keeps_every_value(record, path):
    stored = json.loads((FIXTURES / "formats/codegenie-home-1" / path).read_text())
    assert record.model_validate(stored).model_dump(by_alias=True) == stored


@pytest.mark.req("TEST-SKILLPROV-22")
def test_a_stored_receipt_still_tells_an_edit(skills, skill_tiers):
    shutil.copytree(
        FIXTURES / "formats/codegenie-home-1", skill_tiers.home / ".codegenie", dirs_exist_ok=True
    )
    (skill_tiers.user / UDS / "SKILL.md").write_text("Mine")
    assert "was edited (SKILL.md)" in skills.error("SKILL_EDITED", "fetch", UDS, "--install=user")


@pytest.mark.req("TEST-SKILLPROV-22")
def test_the_catalogs_schema_matches_its_record():
    # A `SourceFile` may be a link or a submodule, but a catalog stores only those of the kind "file".
    assert_schema_matches("skill_catalog", SkillCatalog, converted=["kind"])


@pytest.mark.req("TEST-SKILLPROV-22")
def test_the_receipts_schema_matches_its_record():
    assert_schema_matches("skill_install", InstallReceipt)


@pytest.mark.req("TEST-SKILLPROV-22")
def test_the_schema_of_providers_toml_matches_its_records():
    # Each kind of provider declares its own keys, and the schema lists those of the built-in kinds.
    class BuiltInTable(ProviderTable, GitHubSettings, LocalSettings):
        pass

    class BuiltInToml(ProvidersToml):
        providers: dict[str, BuiltInTable]

    assert_schema_matches("skill_providers", BuiltInToml)
