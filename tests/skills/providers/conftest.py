import json
import shutil
from functools import cache

import pytest

from pytest_codegenie.cli.main import build_parser, main

from harness import REPOSITORY, Run

# Building the parser takes longer than most of these commands do.
shared_parser = cache(build_parser)


class Skills:
    """`codegenie skills ...`, in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def text(self, *args):
        status = main(["skills", *map(str, args)])
        return Run(status, *self._capsys.readouterr())

    def data(self, *args):
        run = self.text(*args, "--json")
        assert (run.status, run.envelope["ok"]) == (0, True), run.stdout
        self.warnings = "\n".join(run.envelope["warnings"])
        return run.envelope["data"]

    def error(self, code, *args, status=3):
        """Its message and hint."""
        run = self.text(*args, "--json")
        envelope = json.loads(run.stdout)
        assert (run.status, envelope["ok"], envelope["errors"][0]["code"]) == (status, False, code), (
            run.stdout
        )
        return "{message} {hint}".format(**envelope["errors"][0])

    def names(self, query="", *args):
        return [result["name"] for result in self.data("search", query, *args)["results"]]


@pytest.fixture
def skills(skill_tiers, capsys, monkeypatch):
    monkeypatch.setattr("pytest_codegenie.cli.main.build_parser", shared_parser)
    return Skills(capsys)


@pytest.fixture
def registry(skill_registry):
    ignore = shutil.ignore_patterns("invalid_*")
    shutil.copytree(REPOSITORY / "fixtures/skills", skill_registry.folder, ignore=ignore, dirs_exist_ok=True)
    return skill_registry


@pytest.fixture
def github(skills, registry):
    skills.data("provider", "add", "acme", registry.source, "--api-url", registry.api_url)
    return registry


@pytest.fixture(params=["github", "local"])
def source(request, skills, registry):
    if request.param == "github":
        return request.getfixturevalue("github")
    skills.data("provider", "add", "acme", registry.folder)
    return registry


@pytest.fixture
def catalog_file(skill_tiers):
    return skill_tiers.home / ".codegenie/cache/skills/acme/catalog.json"
