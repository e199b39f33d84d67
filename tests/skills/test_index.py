import asyncio
import json
import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from pytest_codegenie import (
    FILE_READS,
    assert_anchors_match,
    assert_deterministic,
    assert_matches_schema,
    assert_no_file_opens,
    assert_peak_memory,
    assert_source_forbids,
    skill_records,
)
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.skills import TIERS, Skill, SkillsLoader, content_hash_bytes, index
from pytest_codegenie.skills.index import (
    IndexedSkill,
    SkillsIndexProbe,
    SkillsIndexSlice,
    default_registry,
    project_skills,
    register_probe,
)

from harness import Sandbox
from schema_check import assert_schema_matches

FIELDS = {
    "id": "a",
    "applies_to_tasks": ("review", "patch"),
    "applies_to_languages": ("go",),
    "body_offset": 12,
    "body_size": 34,
    "body_blake3": content_hash_bytes(b"x"),
}
NO_FILES = {"user": 0, "repo": 0, "org": 0}


def probe(tiers, **config):
    return asyncio.run(SkillsIndexProbe().run(tiers.snapshot, replace(tiers.context, config=config)))


def indexed(data):
    return [skill["id"] for skill in data["skills"]]


@pytest.mark.req("AC-INDEX-1", "AC-INDEX-2")
@pytest.mark.parametrize("name", IndexedSkill.model_fields)
def test_each_field_is_projected_required_and_frozen(name):
    (skill,) = project_skills([Skill(**FIELDS, description="left behind")])
    assert getattr(skill, name) == FIELDS[name]
    assert skill.model_dump().keys() == FIELDS.keys()
    with pytest.raises(ValidationError, match="frozen"):
        setattr(skill, name, FIELDS[name])
    with pytest.raises(ValidationError, match="required"):
        IndexedSkill(**{key: value for key, value in FIELDS.items() if key != name})


@pytest.mark.req("AC-INDEX-1")
@pytest.mark.parametrize(
    "change",
    [
        {"body_offset": -1},
        {"body_size": -1},
        {"body_blake3": "0" * 64},
        {"body_blake3": "blake3:" + "A" * 64},
        {"body_blake3": "blake3:" + "a" * 63},
        {"body": "text"},
    ],
)
def test_model_and_schema_refuse_the_same(change):
    with pytest.raises(ValidationError):
        IndexedSkill(**FIELDS | change)
    data = json.loads(
        json.dumps({"skills": [FIELDS | change], "tier_counts": NO_FILES, "per_file_errors": []})
    )
    with pytest.raises(AssertionError, match="1 violation"):
        assert_matches_schema(data, "skills_index")


@pytest.mark.req("AC-INDEX-1")
@pytest.mark.parametrize(
    "change",
    [
        {"skills": [FIELDS | {"id": "b"}, FIELDS]},
        {"skills": [FIELDS, FIELDS]},
        {"tier_counts": {"user": 1}},
        {"tier_counts": NO_FILES | {"team": 1}},
    ],
)
def test_slice_refuses(change):
    with pytest.raises(ValidationError):
        SkillsIndexSlice(**{"skills": [], "tier_counts": NO_FILES, "per_file_errors": []} | change)


@pytest.mark.req("AC-INDEX-1")
def test_the_shipped_schema_matches_the_record():
    # The record holds the counts as a mapping from a tier, and the schema names each tier.
    assert_schema_matches("skills_index", SkillsIndexSlice, converted=["tier_counts"])
    assert list(load_schema("skills_index")["properties"]["tier_counts"]["properties"]) == list(TIERS)


@pytest.mark.req("AC-INDEX-2")
@given(st.lists(skill_records()))
def test_projection_keeps_order_and_count(skills):
    assert [(s.id, s.body_offset, list(s.applies_to_tasks)) for s in project_skills(skills)] == [
        (s.id, s.body_offset, s.applies_to_tasks) for s in skills
    ]


@pytest.mark.req("AC-INDEX-3")
def test_contract():
    entry, found = default_registry["skills_index"], SkillsIndexProbe()
    assert (entry.cls, entry.heaviness, entry.runs_last) == (SkillsIndexProbe, "light", False)
    assert (found.name, found.layer, found.tier, found.timeout_seconds) == ("skills_index", "D", "base", 10)
    assert (found.applies_to_tasks, found.applies_to_languages, found.requires) == (["*"], ["*"], [])
    assert found.declared_inputs == [
        "skills_user_search_path:~/.codegenie/skills/",
        "skills_repo_search_path:.codegenie/skills/",
        "skills_org_search_path:~/.codegenie/skills-org/",
    ]
    with pytest.raises(ValueError, match="taken by SkillsIndexProbe"):
        register_probe()(SkillsIndexProbe)


@pytest.mark.req("AC-INDEX-1", "AC-INDEX-4")
def test_output(skill_tiers, monkeypatch):
    skill_tiers.add_skill("z")
    skill_tiers.add_skill("z", "org")
    skill_tiers.add_skill("a", "repo")
    bad = skill_tiers.add_raw(os.fsdecode(b"caf\xe9"), b"junk", "org")
    (skill_tiers.user / "SKILL.md").mkdir()
    monkeypatch.chdir(skill_tiers.home)
    output = assert_deterministic(
        lambda: probe(skill_tiers), key=lambda out: out.raw_artifacts[0].read_bytes()
    )
    data = output.schema_slice
    assert output.raw_artifacts == [skill_tiers.context.output_dir / "skills-index.json"]
    assert json.loads(output.raw_artifacts[0].read_bytes()) == data
    assert (indexed(data), data["tier_counts"]) == (["a", "z"], {"user": 1, "repo": 1, "org": 2})
    assert json.loads(data["per_file_errors"][1]).items() >= {"reason": "schema", "path": str(bad)}.items()
    assert ["z is shadowed" in warning for warning in output.warnings] == [True]
    assert_matches_schema(SkillsIndexSlice.model_validate(data), "skills_index")


@pytest.mark.req("AC-INDEX-4")
@pytest.mark.parametrize("nested", [False, True])
def test_configured_paths(skill_tiers, skill_tier, nested):
    skill_tiers.add_skill("default", skill_tier)
    Sandbox(skill_tiers.root).write("elsewhere/x/SKILL.md", "---\nname: configured\n---")
    key = f"{skill_tier}_path"
    config = (
        {"skills": {key: "elsewhere"}} if nested else {f"skills.{key}": str(skill_tiers.root / "elsewhere")}
    )
    data = probe(skill_tiers, **config).schema_slice
    assert (indexed(data), data["tier_counts"]) == (["configured"], NO_FILES | {skill_tier: 1})


@pytest.mark.req("AC-INDEX-5")
@pytest.mark.parametrize(
    ("good", "bad", "confidence"), [(0, 0, "high"), (1, 0, "high"), (1, 1, "medium"), (0, 1, "low")]
)
def test_confidence(skill_tiers, good, bad, confidence):
    if good:
        skill_tiers.add_skill("a")
    if bad:
        skill_tiers.add_symlinked_skill("b")
    output = probe(skill_tiers)
    assert (output.confidence, output.errors) == (confidence, [])


@pytest.mark.req("AC-INDEX-5")
def test_fatal_error(skill_tiers):
    for path in skill_tiers.search_paths:
        path.rmdir()
        path.touch()
    output = probe(skill_tiers)
    assert output.schema_slice == {"skills": [], "tier_counts": NO_FILES, "per_file_errors": []}
    assert (output.confidence, [json.loads(error) for error in output.errors]) == (
        "low",
        [{"reason": "all_tiers_unreadable", "attempted": list(map(str, skill_tiers.search_paths))}],
    )


@pytest.mark.req("AC-INDEX-5")
def test_never_raises(skill_tiers):
    (skill_tiers.context.output_dir / "skills-index.json").mkdir()
    output = probe(skill_tiers, **{"skills.user_path": 7})
    assert [json.loads(error)["reason"] for error in output.errors] == ["probe_failed", "artifact_unwritable"]
    assert json.loads(output.errors[0])["message"] == "skills.user_path must be a path, not 7."
    assert (output.confidence, output.raw_artifacts) == ("low", [])


@pytest.mark.req("AC-INDEX-4")
def test_the_repositorys_own_setting(skill_tiers):
    Sandbox(skill_tiers.root).write("elsewhere/x/SKILL.md", "---\nname: configured\n---")
    repo = replace(skill_tiers.snapshot, config={"skills.org_path": "elsewhere"})
    output = asyncio.run(SkillsIndexProbe().run(repo, skill_tiers.context))
    assert indexed(output.schema_slice) == ["configured"]


@pytest.mark.probe("skills index", "extreme-size", caller="a user", consequence="data")
@pytest.mark.req("AC-INDEX-6", "AC-LOAD-5")
def test_a_100_mb_body(skill_tiers):
    path = skill_tiers.add_sparse_skill("large")
    with assert_peak_memory("1 MiB"):
        (skill,) = probe(skill_tiers).schema_slice["skills"]
    assert skill["body_size"] == 100 * 2**20
    assert_anchors_match(skill, path)


@pytest.mark.req("AC-INDEX-6")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_100_mb_of_frontmatter(skill_tiers, encoding):
    os.truncate(skill_tiers.add_raw("endless", "---\nname: a\n".encode(encoding)), 100 * 2**20)
    with assert_peak_memory("1 MiB"):
        (error,) = probe(skill_tiers).schema_slice["per_file_errors"]
    assert json.loads(error)["reason"] == "frontmatter_unterminated"


@pytest.mark.req("AC-INDEX-6")
def test_many_long_frontmatters_are_not_held_together(skill_tiers):
    for number in range(60):
        skill_tiers.add_raw(f"{number:02}", f"---\nname: s{number:02}\nnotes: {'x' * 30_000}\n---")
    with assert_peak_memory("1 MiB"):
        data = probe(skill_tiers).schema_slice
    assert indexed(data) == [f"s{number:02}" for number in range(60)]


@pytest.mark.req("AC-INDEX-7")
def test_the_index_opens_no_skill_file(skill_tiers):
    assert_source_forbids(index, FILE_READS)
    skill_tiers.add_skill("a")
    outcome = SkillsLoader.default().load_all().value
    with assert_no_file_opens(under=skill_tiers.user):
        assert len(index.slice_of(outcome).skills) == 1
