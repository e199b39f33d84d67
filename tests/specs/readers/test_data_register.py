"""Registers of requirements in YAML and JSON, and the data files that are not registers."""

import pytest

pytestmark = pytest.mark.req("REQ-SPEC-10")


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        (
            "r.yaml",
            "requirements:\n  - id: req-a-1\n    text: no\n    children:\n"
            "      - {id: req-a-2, description: 2026-02-30, status: deferred}\n",
            [2, 5],
        ),
        ("r.yml", "req-a-1: no\nreq-a-2:\n  text: 2026-02-30\n  parent: req-a-1\n  deferred: true\n", [1, 2]),
        (
            "r.json",
            '[\n\t{"id": "req-a-1", "n": 1.5, "text": "no"},\n\t{"text": "2026-02-30", "x": [null, true],\n'
            '"id": "req-a-2", "parents": ["req-a-1"], "status": "Deferred"}]',
            [2, 4],
        ),
    ],
)
def test_yaml_and_json(project, name, text, lines):
    catalog = project.read(text, name)
    assert [(r.id, r.text, r.status, r.parents) for r in catalog.requirements] == [
        ("req-a-1", "no", "active", []),
        ("req-a-2", "2026-02-30", "deferred", ["req-a-1"]),
    ]
    assert [requirement.source.line for requirement in catalog.requirements] == lines


def test_register_without_text(project):
    catalog = project.read("requirements:\n  - id: req-mf-001\n    keyword: MUST\n", "r.yaml")
    assert [requirement.id for requirement in catalog.requirements] == ["req-mf-001"]


@pytest.mark.req("REQ-SPEC-19")
def test_other_files_are_passed_over(project):
    others = {
        "requirements/base.txt": "# pinned\npytest>=8.4\nS3FS==2024.1\n-r dev.txt\nBLAKE3\nFR1 @ file:///x\n",
        "requirements/galaxy.yml": "roles:\n  - name: nginx\n    version: 1.2\n",
        "specs/users.json": '[{"id": 1, "name": "Ada"}, {"id": "USR-2", "name": "Bo"}]',
        "specs/orders.csv": "id,name,total\nORD-1,Blue mug,3\nORD-2,Red mug,4\n",
        "specs/template.yaml": "name: {{ name }\n",
        "specs/site.yml": "emoji: !!python/name:x.y\n",
        "specs/settings.json": "// comment\n{}",
    }
    for name, text in others.items():
        project.write(name, text)
    project.spec("FR-1")
    catalog = project.catalog()
    assert [requirement.id for requirement in catalog.requirements] == ["FR-1"]
    assert (catalog.findings, set(catalog.passed_over)) == ([], set(others))
