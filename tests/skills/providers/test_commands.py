import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pytest_codegenie import assert_source_forbids
from pytest_codegenie.skills import providers

from harness import Sandbox

TRIAGE, UDS = "j1939_compare_triage", "uds_trace_minimal"


@pytest.mark.req("TEST-SKILLPROV-01")
@pytest.mark.parametrize(
    ("command", "args", "shows"),
    [
        ("provider list", [], "Provider Kind Repo"),
        ("search", ["uds"], f"acme:{UDS} uds Pair UDS requests"),
        ("fetch", [TRIAGE], "version 1.2.0"),
        ("cache list", [], "Provider Repo Commit Refreshed Skills"),
        ("cache refresh", ["--provider", "acme"], "Provider Repo Commit Refreshed Skills"),
    ],
)
def test_table_and_envelope(skills, source, command, args, shows):
    skills.data("cache", "refresh")
    table, envelope = (
        skills.text(*command.split(), *args),
        skills.text(*command.split(), *args, "--json").envelope,
    )
    assert (table.status, table.stderr, shows in table.words) == (0, "", True)
    assert envelope | {"data": 0} == {
        "ok": True,
        "command": f"skills {command}",
        "data": 0,
        "warnings": [],
        "errors": [],
    }


@pytest.mark.req("TEST-SKILLPROV-15")
@pytest.mark.parametrize("kind", ["github", "local"])
def test_from_an_empty_home(project, tmp_path, registry, kind):
    project.env = {"HOME": str(tmp_path / "home"), "CODEGENIE_HOME": ""}
    where = [registry.source, f"--api-url={registry.api_url}"] if kind == "github" else [str(registry.folder)]
    steps = [
        ["provider", "add", "acme", *where],
        ["cache", "refresh"],
        ["search", "triage"],
        ["fetch", f"acme:{TRIAGE}", "--install", "user"],
        ["index"],
    ]
    runs = [project.codegenie("skills", *step) for step in steps]
    assert [(run.status, run.stderr) for run in runs] == [(0, "")] * 5
    assert f"{TRIAGE} user * * Find what changed" in runs[-1].words


@pytest.mark.req("TEST-SKILLPROV-02")
def test_third_party_provider(skill_tiers):
    assert_source_forbids(providers, "pytest_codegenie.cli", "argparse", "print")
    site = Sandbox(skill_tiers.root)
    site.write("site/memo-1.dist-info/METADATA", "Name: memo\nVersion: 1")
    site.write("site/memo-1.dist-info/entry_points.txt", "[codegenie]\nmemo = memo")
    site.write(
        "site/memo.py",
        r"""
        from pytest_codegenie.hookspecs import hookimpl
        from pytest_codegenie.skills.providers import Listing, ProviderKind, SourceFile

        class Memo:
            def __init__(self, settings, progress):
                self.repo, self.content = "memory", f"---\nname: note\n---\n{settings['text']}".encode()
            def list_files(self):
                return Listing(None, [SourceFile("note/SKILL.md", len(self.content))])
            def read_files(self, commit, files):
                return [(file, self.content) for file in files]

        @hookimpl
        def codegenie_skill_providers():
            return [ProviderKind("memo", lambda s: {"text": s[5:]} if s.startswith("memo:") else None, Memo)]
        """,
    )
    site.env = {"PYTHONPATH": "site"}
    site.codegenie("skills", "provider", "add", "m", "memo:Hello", "--auto-refresh")
    site.codegenie("skills", "fetch", "note", "--install=repo")
    assert site.codegenie("skills", "show", "note").stdout == "Hello"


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
        (["provider", "add", "x", "github:acme"], "repo must be OWNER/REPO"),
        (["provider", "add", "x", "github:acme/.."], "repo must be OWNER/REPO"),
        (["provider", "add", "x", "github:a/b@../c"], "ref must be a branch"),
        (["provider", "add", "x", "github:a/b", "--api-url=http://ghe.invalid"], "must start with https://"),
        (
            ["provider", "add", "x", "github:a/b", "--api-url=https://me:hunter2@ghe.invalid"],
            "no credentials",
        ),
        (["provider", "add", "x", ".", "--timeout=3"], "timeout is no setting"),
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
        ("[providers.a\n", "2: "),
        ('[providers."../a"]', "2: each provider must be a table"),
        ('[providers.a]\nkind = "gitlab"', "2: provider a: kind must be one of github, local"),
        ('[providers.a]\nkind = "github"', "2: provider a: repo is missing"),
    ],
)
def test_bad_settings(skills, skill_tiers, text, says):
    Sandbox(skill_tiers.home).write(".codegenie/providers.toml", f"# Mine.\n{text}")
    assert f"providers.toml:{says}" in skills.error("CONFIG_INVALID", "provider", "list")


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


@pytest.mark.req("TEST-SKILLPROV-06")
def test_cache_list(skills, source, skill_tiers):
    skills.data("cache", "refresh")
    skills.data("provider", "add", "cold", source.folder)
    (entry,) = skills.data("cache", "list")["entries"]
    assert "cold has no catalog" in skills.warnings
    assert (entry["provider"], entry["skill_count"], len(entry["commit"])) == ("acme", 2, 40)
    assert entry["repo"] in (source.repo, str(source.folder))
    assert entry["cache_dir"] == str(skill_tiers.home / ".codegenie/cache/skills/acme")
    assert 0 <= (datetime.now(UTC) - datetime.fromisoformat(entry["generated_at"])).total_seconds() < 3600


@pytest.mark.req("TEST-SKILLPROV-08")
@pytest.mark.parametrize("lookup", ["search", "fetch"])
def test_auto_refresh(skills, registry, lookup):
    skills.data("provider", "add", "acme", registry.source, "--api-url", registry.api_url, "--auto-refresh")
    assert UDS in str(skills.data(lookup, UDS))
    registry.requests.clear()
    skills.data(lookup, UDS)
    assert registry.requests == []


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


@pytest.mark.req("TEST-SKILLPROV-01")
def test_a_traced_run_imports_no_provider(project):
    project.spec("FR-1")
    code = "import pytest, sys; pytest.main(['-p', 'codegenie', '--req-matrix']); print(*sys.modules)"
    loaded = project.run(sys.executable, "-c", code, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").stdout.split()
    assert ("markdown_it" in loaded, {"requests", "pydantic"} & set(loaded)) == (True, set())
