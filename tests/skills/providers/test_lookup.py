from pathlib import Path

import pytest

from skill_samples import TRIAGE, UDS


@pytest.mark.req("TEST-SKILLPROV-04")
def test_search(skills, source):
    source.add_file("a/SKILL.md", "---\nname: a-text\ndescription: Not about Triage.\n---")
    source.add_file(
        "b/SKILL.md", "---\nname: b-tag\nmetadata: {tags: [triage], author: Bo, version: 2.10}\n---"
    )
    source.add_file("z/SKILL.md", "---\nname: triage\n---")
    skills.data("provider", "add", "other", source.folder / "z")
    skills.data("cache", "refresh", "--provider=acme")
    results = skills.data("search", "TRIAGE")["results"]
    assert "other has no catalog" in skills.warnings
    assert [(r["name"], r["publisher"], r["version"], r["metadata"]["tags"]) for r in results[1:3]] == [
        (TRIAGE, "example-workshop", "1.2.0", ["j1939", "compare", "triage"]),
        ("b-tag", "Bo", "2.10", ["triage"]),
    ]
    assert [(r["provider"], r["ref"]) for r in results[::3]] == [
        ("acme", "acme:triage"),
        ("acme", "acme:a-text"),
    ]
    skills.data("cache", "refresh")
    assert skills.names("triage", "--limit=2") == ["triage", "triage"]
    assert skills.names("", "--provider=other") == ["triage"]
    assert (skills.names("triage captures"), skills.names("triage nonsense"), skills.names("?")) == (
        [TRIAGE],
        [],
        [],
    )


@pytest.mark.probe("skills providers", "repeat-replay", caller="a user", consequence="data")
@pytest.mark.req("REQ-SKILLPROV-05")
@pytest.mark.req("TEST-SKILLPROV-05")
def test_fetch_downloads_then_reuses(skills, source):
    commit = skills.data("cache", "refresh")["entries"][0]["commit"]
    first = skills.data("fetch", f"acme:{TRIAGE}")
    wanted = {"provider": "acme", "name": TRIAGE, "publisher": "example-workshop", "version": "1.2.0"}
    assert first.items() >= (wanted | {"commit": commit, "is_cached": False}).items()
    for key, name in (("local_manifest_path", f"{TRIAGE}.skill.yaml"), ("local_entry_path", f"{TRIAGE}.md")):
        assert Path(first[key]).read_bytes() == (source.folder / name).read_bytes()
        (source.folder / name).unlink()
    source.fail()
    assert skills.data("fetch", TRIAGE) == first | {"is_cached": True}


@pytest.mark.req("TEST-SKILLPROV-05")
def test_a_bare_name_must_be_unique(skills, source):
    skills.data("cache", "refresh")
    skills.data("provider", "add", "mirror", source.folder)
    assert "mirror" in skills.error("SKILL_CACHE_MISS", "fetch", UDS)
    skills.data("cache", "refresh")
    assert f"acme:{UDS}, mirror:{UDS}" in skills.error("SKILL_AMBIGUOUS", "fetch", UDS)


@pytest.mark.req("TEST-SKILLPROV-08")
@pytest.mark.parametrize("lookup", ["search", "fetch"])
def test_auto_refresh(skills, registry, lookup):
    skills.data("provider", "add", "acme", registry.source, "--api-url", registry.api_url, "--auto-refresh")
    assert UDS in str(skills.data(lookup, UDS))
    registry.requests.clear()
    skills.data(lookup, UDS)
    assert registry.requests == []


@pytest.mark.req("TEST-SKILLPROV-10")
@pytest.mark.parametrize("ref", ["acme:uds_trace_minmal", "uds-trace-minimal", "uds"])
def test_unknown_skill(skills, source, ref):
    skills.data("cache", "refresh")
    assert skills.error("SKILL_NOT_FOUND", "fetch", ref).endswith(f"Did you mean acme:{UDS}?")


@pytest.mark.req("TEST-SKILLPROV-11")
@pytest.mark.parametrize("lookup", ["search", "fetch"])
def test_cold_cache(skills, github, skill_tiers, lookup):
    assert "cache refresh --provider acme" in skills.error("SKILL_CACHE_MISS", lookup, UDS)
    assert github.requests == []
    skills.data("cache", "refresh")
    with (skill_tiers.home / ".codegenie/providers.toml").open("a") as settings:
        settings.write('ref = "v2"\n')
    skills.error("SKILL_CACHE_MISS", lookup, UDS)
