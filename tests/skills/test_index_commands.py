import sys

import pytest

from pytest_codegenie import (
    assert_matches_schema,
)
from pytest_codegenie.commands.skills.index import index_skills, show_skill

from harness import Sandbox


def indexed(data):
    return [skill["id"] for skill in data["skills"]]


@pytest.mark.req("AC-INDEX-8")
def test_commands(skill_tiers):
    path = skill_tiers.add_skill("review", "repo", tasks=["review"], languages=["go"], body="# Réview\n")
    skill_tiers.add_skill("review", "org", body="Shadowed")
    skill_tiers.add_skill("patch", tasks=["patch"])
    skill_tiers.add_raw("bad", b"junk")
    codegenie = Sandbox(skill_tiers.root).codegenie

    envelope = codegenie("skills", "index", "--task=review", "--language=go", "--json").envelope
    data = envelope["data"]
    assert (envelope["ok"], envelope["command"], len(envelope["warnings"])) == (True, "skills index", 2)
    assert [skill.pop("path") for skill in data["skills"]] == [str(path)]
    assert [skill.pop("description") for skill in data["skills"]] == ["A skill for a test."]
    assert data["tier_counts"] == {"user": 2, "repo": 1, "org": 1}
    assert_matches_schema(data, "skills_index")
    assert indexed(codegenie("skills", "index", "--language=c", "--json").envelope["data"]) == ["patch"]
    assert "review repo review go A skill for a test." in codegenie("skills", "index").words

    assert codegenie("skills", "show", "review", fresh=True).stdout == "# Réview\n"
    assert (
        codegenie("skills", "show", "review", str(skill_tiers.org), str(skill_tiers.repo)).stdout
        == "Shadowed"
    )
    missing = codegenie("skills", "show", "reveiw", "--json")
    assert (missing.status, missing.envelope["errors"][0]["hint"]) == (3, "Did you mean review?")
    assert (
        codegenie("skills", "index", str(path), "--json").envelope["errors"][0]["code"]
        == "SKILL_TIERS_UNREADABLE"
    )


@pytest.mark.req("AC-INDEX-9")
def test_the_functions_take_the_project_folder(skill_tiers, monkeypatch, tmp_path):
    skill_tiers.add_skill("review", "repo", body="Steps")
    Sandbox(skill_tiers.root).write("extra/x/SKILL.md", "---\nname: extra\n---")
    monkeypatch.chdir(tmp_path)

    assert [(skill.id, skill.tier) for skill in index_skills(skill_tiers.root).skills] == [("review", "repo")]
    assert show_skill(skill_tiers.root, "review").body == b"Steps"

    result = index_skills(skill_tiers.root, paths=["extra", "gone"])
    assert [skill.id for skill in result.skills] == ["extra"]
    assert result.warnings == ["gone does not exist."]

    missing = show_skill(tmp_path, "review")
    assert missing.skill is None
    assert [error.code for error in missing.errors] == ["SKILL_NOT_FOUND"]


@pytest.mark.req("AC-INDEX-9")
def test_each_command_imports_only_what_it_needs(skill_tiers):
    def modules_after(statement):
        code = f"import sys; from pytest_codegenie.cli import main; {statement}; print(*sys.modules)"
        return set(Sandbox(skill_tiers.root).run(sys.executable, "-c", code).stdout.split())

    after_parsing = modules_after("main.build_parser().parse_args(['skills', 'index'])")
    assert "pytest_codegenie.cli.skills" in after_parsing
    assert after_parsing.isdisjoint({"pytest_codegenie.skills", "pytest_codegenie.commands.skills"})

    after_indexing = modules_after("main.main(['skills', 'index'])")
    assert "pytest_codegenie.skills" in after_indexing
    assert after_indexing.isdisjoint({"pytest_codegenie.skills.providers", "requests"})
