from pathlib import Path

import pytest

from harness import Sandbox
from skill_samples import UDS


@pytest.mark.req("TEST-SKILLPROV-03")
def test_provider_list_and_remove(skills, registry):
    assert skills.data("provider", "list") == {"providers": []}
    skills.data("provider", "add", "hub", f"{registry.source}@release/2", "--api-url", registry.api_url)
    skills.data("provider", "add", "disk", registry.folder, "--auto-refresh")
    hub = {
        "name": "hub",
        "kind": "github",
        "repo": "acme/skills",
        "ref": "release/2",
        "api_url": registry.api_url,
    }
    disk = {"name": "disk", "kind": "local", "repo": str(registry.folder), "auto_refresh": True}
    assert skills.data("provider", "list")["providers"] == [hub | {"auto_refresh": False}, disk]
    cached = Path(skills.data("fetch", f"disk:{UDS}")["local_entry_path"])
    skills.data("provider", "remove", "disk")
    assert ([p["name"] for p in skills.data("provider", "list")["providers"]], cached.exists()) == (
        ["hub"],
        False,
    )
    assert registry.requests == []


@pytest.mark.req("TEST-SKILLPROV-16")
@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["provider", "add", "../x", "."], "cannot name a provider"),
        (["provider", "add", "x", "no-such-folder"], "nor a folder"),
        (["provider", "add", "x", ""], "nor a folder"),
        (["provider", "add", "x", "local:"], "nor a folder"),
        (["provider", "add", "x", "github:acme"], "repo must be OWNER/REPO"),
        (["provider", "add", "x", "github:acme/.."], "repo must be OWNER/REPO"),
        (["provider", "add", "x", "github:a/b@../c"], "ref must be a branch"),
        (["provider", "add", "x", "github:a/b", "--api-url=http://ghe.invalid"], "must start with https://"),
        (
            ["provider", "add", "x", "github:a/b", "--api-url=https://me:hunter2@ghe.invalid"],
            "no credentials",
        ),
        (["provider", "add", "x", ".", "--timeout=3"], "timeout is not a setting"),
        (["search", "x", "--limit=0"], "--limit"),
        (["fetch", "x", "--force"], "--force goes with --install"),
    ],
)
def test_wrong_usage(skills, args, says):
    message = skills.error("USAGE", *args, status=2)
    assert (says in message, "hunter2" in message) == (True, False)
    assert skills.data("provider", "list") == {"providers": []}


@pytest.mark.req("TEST-SKILLPROV-17")
def test_adding_keeps_what_a_person_wrote(skills, skill_tiers, monkeypatch):
    monkeypatch.setenv("CODEGENIE_HOME", str(skill_tiers.root / "elsewhere"))
    file = Sandbox(skill_tiers.root).write(
        "elsewhere/providers.toml", "\ufeff# Mine.\r\nauto_refresh = true\r\n"
    )
    for _ in range(2):
        assert skills.data("provider", "add", "a", ".")["provider"]["auto_refresh"] is True
    skills.error("SKILL_PROVIDER_EXISTS", "provider", "add", "a", "..")
    skills.error("SKILL_PROVIDER_EXISTS", "provider", "add", "A", ".")
    assert file.read_text().startswith("# Mine.\nauto_refresh = true\nversion = 1\n")


@pytest.mark.req("TEST-SKILLPROV-17")
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("autorefresh = true", "2: unknown key 'autorefresh'. Did you mean auto_refresh?"),
        ("version = 2", "2: version 2 is not 1. Upgrade"),
        ('version = "1"', "2: version '1' is not 1. Write version = 1"),
        ('auto_refresh = "true"', "2: auto_refresh must be true or false"),
        (
            '[providers.a]\nkind = "local"\nauto_refresh = 1',
            "2: provider a: auto_refresh must be true or false",
        ),
        ("providers = 1", "2: each provider must be a table"),
        ("[providers.a\n", "2: "),
        ('[providers."../a"]', "2: each provider must be a table"),
        ('[providers.a]\nkind = "gitlab"', "2: provider a: kind must be one of github, local"),
        ('[providers.a]\nkind = "github"', "2: provider a: repo is missing"),
    ],
)
def test_bad_settings(skills, skill_tiers, text, says):
    Sandbox(skill_tiers.home).write(".codegenie/providers.toml", f"# Mine.\n{text}")
    assert f"providers.toml:{says}" in skills.error("CONFIG_INVALID", "provider", "list")


@pytest.mark.req("TEST-SKILLPROV-09")
@pytest.mark.parametrize(
    "args",
    [
        ["search", "x", "--provider=acne"],
        ["fetch", f"acne:{UDS}"],
        ["cache", "refresh", "--provider=acne"],
        ["cache", "list", "--provider=acne"],
        ["provider", "remove", "acne"],
    ],
)
def test_unknown_provider(skills, registry, args):
    assert "provider add NAME SOURCE" in skills.error("SKILL_PROVIDER_NOT_FOUND", *args)
    skills.data("provider", "add", "acme", registry.folder)
    assert "Did you mean acme?" in skills.error("SKILL_PROVIDER_NOT_FOUND", *args)


@pytest.mark.req("TEST-SKILLPROV-17")
def test_a_broken_provider_stops_no_other_and_can_be_removed(skills, skill_tiers, registry):
    Sandbox(skill_tiers.home).write(".codegenie/providers.toml", "[providers.broken]\nauto_refresh = 1\n")
    skills.data("provider", "add", "disk", registry.folder, "--auto-refresh")
    assert skills.names("uds", "--provider=disk") == [UDS]
    skills.data("provider", "remove", "broken")
    assert [provider["name"] for provider in skills.data("provider", "list")["providers"]] == ["disk"]
