import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pytest_codegenie import assert_source_forbids
from pytest_codegenie.commands import skills as skill_commands
from pytest_codegenie.commands.skills.cache import list_catalogs, refresh_catalogs
from pytest_codegenie.commands.skills.fetch import fetch_skill
from pytest_codegenie.commands.skills.providers import add_provider, list_providers, remove_provider
from pytest_codegenie.commands.skills.search import search_skills
from pytest_codegenie.errors import UsageError
from pytest_codegenie.skills import providers

from harness import Sandbox
from skill_samples import TRIAGE, UDS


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
    runs = [project.codegenie("skills", *step, fresh=kind == "github") for step in steps]
    assert [(run.status, run.stderr) for run in runs] == [(0, "")] * 5
    assert f"{TRIAGE} user * * Find what changed" in runs[-1].words


@pytest.mark.req("TEST-SKILLPROV-02")
def test_third_party_provider(skill_tiers):
    assert_source_forbids(providers, "pytest_codegenie.cli", "argparse", "print")
    site = Sandbox(skill_tiers.root)
    site.write("memo-1.dist-info/METADATA", "Name: memo\nVersion: 1")
    site.write("memo-1.dist-info/entry_points.txt", "[codegenie]\nmemo = memo")
    site.write(
        "memo.py",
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
    # `python -m` finds the packages in its working folder.
    site.codegenie("skills", "provider", "add", "m", "memo:Hello", "--auto-refresh")
    site.codegenie("skills", "fetch", "note", "--install=repo")
    assert site.codegenie("skills", "show", "note").stdout == "Hello"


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


@pytest.mark.req("TEST-SKILLPROV-01")
def test_a_traced_run_imports_no_provider(project):
    project.spec("FR-1")
    code = "import pytest, sys; pytest.main(['-p', 'codegenie', '--req-matrix']); print(*sys.modules)"
    loaded = project.run(sys.executable, "-c", code, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").stdout.split()
    assert ("markdown_it" in loaded, {"requests", "pydantic"} & set(loaded)) == (True, set())


@pytest.mark.req("TEST-SKILLPROV-28")
@pytest.mark.parametrize("source", ["shared", "local:shared"])
def test_the_functions_take_the_project_folder(skill_tiers, tmp_path, capsys, source):
    folder = tmp_path / "project"
    Sandbox(folder).write("shared/pdf/SKILL.md", "---\nname: pdf\n---")

    added = add_provider(folder, "team", source)
    assert added.repo == str(folder / "shared")
    assert list_providers().providers == [added]
    refreshed = refresh_catalogs()
    assert (refreshed.skill_count, refreshed.errors) == (1, [])
    assert list_catalogs().catalogs == refreshed.catalogs
    assert [match.ref for match in search_skills("pdf").matches] == ["team:pdf"]
    fetched = fetch_skill(folder, "pdf", install="repo")
    assert fetched.installed_path == folder / ".codegenie/skills/pdf/SKILL.md"
    assert fetched.installed_path.is_file()
    assert remove_provider("team").name == "team"

    assert list(skill_tiers.repo.iterdir()) == []
    assert capsys.readouterr() == ("", "")


@pytest.mark.req("TEST-SKILLPROV-28")
def test_the_functions_ignore_the_working_folder(skill_tiers, tmp_path):
    assert_source_forbids(skill_commands, "argparse", "print", ".cwd", ".getcwd")
    (Path.cwd() / "only-here").mkdir()
    with pytest.raises(UsageError, match="nor a folder"):
        add_provider(tmp_path, "team", "only-here")
