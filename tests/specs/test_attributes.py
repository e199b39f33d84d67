import json

import pytest

from pytest_codegenie.specs.rules.levels import level_of
from pytest_codegenie.specs.rules.methods import methods_in

TEXT = "It shall stop."
FORMS = {
    "table.md": f"| ID | Requirement | Priority | Safety Class |\n|-|-|-|-|\n| FR-1 | {TEXT} | Could | B |\n",
    "register.csv": f"ID,Requirement,Priority,Safety Class,Empty\nFR-1,{TEXT},Could,B,\n",
    "register.yaml": f"- {{id: FR-1, text: {TEXT}, priority: Could, safety_class: B}}\n",
    "nested.yaml": f"- {{id: FR-1, text: {TEXT}, attributes: {{priority: Could, Safety Class: B}}}}\n",
    "register.toml": (
        f'[[requirements]]\nid = "FR-1"\ntext = "{TEXT}"\npriority = "Could"\nsafety_class = "B"\n'
    ),
    "lines.md": f"### FR-1: Stop\n\n{TEXT}\n\n**Priority:** Could\n**Safety Class**: B\n",
    "bullets.md": f"- **FR-1** {TEXT}\n  - Priority: Could\n  - Safety class: B\n",
    "one-line.md": f"### FR-1: Stop\n\n**Priority:** Could | **Safety Class:** B\n\n{TEXT}\n",
    "brackets.md": f"- **FR-1** {TEXT} (Priority: Could, Safety Class: B)\n",
    "down.md": (
        f"### FR-1: Stop\n\n{TEXT}\n\n| Field | Value |\n|-|-|\n| Priority | Could |\n| Safety Class | B |\n"
    ),
    "across.md": f"### FR-1: Stop\n\n{TEXT}\n\n| Safety Class | Priority |\n|-|-|\n| B | Could |\n",
    "form.md": (
        f"| ID | FR-1 |\n|-|-|\n| Description | {TEXT} |\n| Priority | Could |\n| Safety Class | B |\n"
    ),
    "front.md": f"---\nid: FR-1\npriority: Could\nsafety_class: B\n---\n# Stop\n\n{TEXT}\n",
    "overview.md": (
        f"- **FR-1** {TEXT}\n\n## Plan\n\n| ID | Priority | Safety Class |\n|-|-|-|\n| FR-1 | Could | B |\n"
    ),
    "need.rst": (
        ".. req:: Stop\n   :id: FR-1\n   :priority: Could\n"
        f"   :safety_class: B\n   :collapse: true\n\n   {TEXT}\n"
    ),
    "FR-1.yml": (
        f"active: true\nnormative: true\nlevel: 1.2\ntext: {TEXT}\npriority: Could\nsafety_class: B\n"
    ),
    "doc.sdoc": "[DOCUMENT]\nTITLE: D\n\n[REQUIREMENT]\nUID: FR-1\n"
    f"STATEMENT: {TEXT}\nPRIORITY: Could\nSAFETY_CLASS: B\n",
    "needs.json": json.dumps(
        {
            "current_version": "1",
            "versions": {
                "1": {
                    "needs": {
                        "FR-1": {"content": TEXT, "priority": "Could", "safety_class": "B", "lineno": 4},
                    }
                }
            },
        }
    ),
}


@pytest.mark.req("REQ-ATTR-01")
@pytest.mark.parametrize("name", FORMS)
def test_each_form_keeps_its_fields(project, name):
    (requirement,) = project.read(FORMS[name], name).requirements
    assert requirement.attributes == {"priority": "Could", "safety_class": "B"}
    assert (TEXT in requirement.text, requirement.level) == (True, "may")


@pytest.mark.req("REQ-ATTR-01")
def test_openfasttrace_keeps_its_other_keywords(project):
    (item,) = project.read(
        "## Stop\n`req~stop~1`\n\nIt stops.\n\nRationale:\nSafety.\n\nTags: pump\n"
    ).requirements
    assert (item.text, item.attributes) == ("It stops.", {"rationale": "Safety.", "tags": "pump"})


@pytest.mark.req("REQ-ATTR-01")
def test_a_title_and_what_the_product_shows_are_no_fields(project):
    text = "- **FR-1** Login: the form shall show these:\n  - Date: today\n  - Owner: the user\n"
    assert project.read(text).requirements[0].attributes == {}


@pytest.mark.req("REQ-ATTR-01", "REQ-ATTR-03")
def test_a_matrix_in_another_file_gives_only_priority_and_method(project):
    project.spec("FR-1")
    project.write("specs/matrix.md", "| ID | Verification method | Sprint |\n|-|-|-|\n| FR-1 | I | 4 |\n")
    (requirement,) = project.catalog().requirements
    assert (requirement.attributes, requirement.methods) == ({"verification_method": "I"}, ["inspection"])


@pytest.mark.req("REQ-ATTR-02")
@pytest.mark.parametrize(
    ("text", "attributes", "level"),
    [
        ("It shall stop.", {"priority": "Should have"}, "should"),
        ("It may stop.", {"priority": "1 - Mandatory"}, "must"),
        ("It shall stop.", {"priority": "Could\nMust"}, "must"),
        ("It shall stop.", {"priority": "Nice to have"}, "may"),
        ("It shall stop.", {"moscow": "C"}, "may"),
        ("It shall stop.", {"priority": "C"}, "must"),
        ("It should stop.", {"priority": "M"}, "must"),
        ("It should stop.", {"priority": "High"}, "should"),
        ("It stops.", {"priority": "Not optional"}, "must"),
        ("It MAY beep.", {}, "may"),
        ("It may beep, and should blink.", {}, "should"),
        ("It may beep. It shall stop.", {}, "must"),
        ("A loan may not exceed a week.", {}, "must"),
        ("Only staff may delete a book.", {}, "must"),
        ("Files that may be corrupt are refused.", {}, "must"),
        ("Should the pump fail, an alarm sounds.", {}, "must"),
        ("It takes an optional timeout in May.", {}, "must"),
        ('It prints "you may go".\nRationale: users should know.', {}, "must"),
    ],
)
def test_levels(text, attributes, level):
    assert level_of(text, attributes) == level


@pytest.mark.req("REQ-ATTR-03")
@pytest.mark.parametrize(
    ("attributes", "methods"),
    [
        ({"verification": "Inspection"}, "inspection"),
        ({"verification_method": "T/A"}, "test analysis"),
        ({"method": "TID"}, "test inspection demonstration"),
        ({"v&v": "Code review and unit tests"}, "test inspection"),
        ({"verification": "Manual test"}, "manual"),
        ({"verification": "Review of the user manual"}, "inspection"),
        ({"verification": "TC-04, demo"}, "test demonstration"),
        ({"analysis": "X", "t": "✓"}, "test analysis"),
        ({"verification": "HIL / Analysis"}, "test analysis"),
        ({"verification": "I, UT"}, "test inspection"),
        ({"verification": "N/A"}, ""),
        ({"method": "POST", "notes": "Inspection"}, ""),
    ],
)
def test_methods(attributes, methods):
    assert methods_in(attributes) == methods.split()


@pytest.mark.req("REQ-ATTR-03")
def test_the_setting_gives_a_method_only_where_the_spec_has_none(project):
    project.write("specs/a.csv", "ID,Requirement,Verification\nFR-1,a,Test\nFR-2,b,\nFR-3,c,\nNFR-1,d,\n")
    project.write("codegenie.toml", '[methods]\nFR-3 = ["analysis"]\n"FR-*" = "inspection"\nFR-9 = "manual"')
    catalog = project.catalog()
    assert [each.methods for each in catalog.requirements] == [
        ["test"],
        ["inspection"],
        ["analysis"],
        ["test"],
    ]
    assert [(each.code, each.subjects) for each in catalog.findings] == [("unused-setting", ("FR-9",))]


HAZARDS = {
    "hazards.csv": 'ID,Hazard,Mitigated by\nHAZ-1,An overdose,"FR-1, FR-2"\n',
    "log.md": (
        "# Hazard log\n\n| ID | Hazard | Risk controls |\n|-|-|-|\n| HAZ-1 | An overdose | FR-1, FR-2 |\n"
    ),
    "risks.yaml": "hazards:\n- {id: HAZ-1, hazard: An overdose, mitigated_by: [FR-1, FR-2]}\n",
    "list.md": "## Hazards\n\n- **HAZ-1** An overdose. Mitigated by: FR-1, FR-2\n",
}


@pytest.mark.req("REQ-ATTR-04")
@pytest.mark.parametrize("name", HAZARDS)
def test_a_hazard_rolls_up_once_its_prefix_is_listed(project, name):
    project.spec("FR-1", "FR-2")
    project.write(f"specs/{name}", HAZARDS[name])
    assert [each.id for each in project.catalog().requirements] == ["FR-1", "FR-2"]
    project.write("codegenie.toml", 'prefixes = ["FR", "HAZ"]')
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): assert len("a") == 1')
    assert project.trace().verdicts == {"HAZ-1": "incomplete", "FR-1": "verified", "FR-2": "untested"}


@pytest.mark.req("REQ-ATTR-04")
def test_links_upwards_take_only_defined_items(project):
    rows = (
        "UN-1,It is safe,,,FR-3\nFR-1,It shall a,UN-1,,\n"
        "FR-2,It shall b,,HAZ-9,FR-1\nFR-3,It shall c,,,UN-1\n"
    )
    project.write("specs/requirements.csv", f"ID,Requirement,Implements,Hazard,Traces to\n{rows}")
    catalog = project.catalog()
    parents = {each.id: each.parents for each in catalog.requirements}
    assert (parents, catalog.findings) == ({"UN-1": [], "FR-1": ["UN-1"], "FR-2": [], "FR-3": ["UN-1"]}, [])


@pytest.mark.req("REQ-ATTR-04")
def test_a_control_that_no_spec_defines_is_an_error(project):
    project.spec("FR-1")
    project.write("specs/hazards.csv", HAZARDS["hazards.csv"])
    project.write("codegenie.toml", 'prefixes = ["FR", "HAZ"]')
    (finding,) = project.catalog().findings
    assert (finding.code, finding.severity, finding.subjects) == ("unknown-id", "error", ("HAZ-1", "FR-2"))


@pytest.mark.req("REQ-ATTR-04")
@pytest.mark.parametrize(
    ("control", "setting", "verdict"),
    [
        ("FR-9", "", "incomplete"),
        ("HW-4", "", "incomplete"),
        ("HW-4", 'ignore_ids = ["HW-*"]', "verified"),
        ("FR-2", 'deferred = ["FR-2"]', "incomplete"),
    ],
)
def test_a_hazard_does_not_pass_on_its_other_controls(project, control, setting, verdict):
    project.spec("FR-1", "FR-2")
    project.write("specs/hazards.csv", HAZARDS["hazards.csv"].replace("FR-2", control))
    project.write("codegenie.toml", f'prefixes = ["FR", "HAZ"]\n{setting}')
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): assert len("a") == 1')
    project.save_trace("t.json")
    assert project.merge("t.json").verdicts["HAZ-1"] == verdict


@pytest.mark.req("REQ-ATTR-01", "REQ-ATTR-02")
def test_criteria_that_are_longer_than_their_statement(project):
    rows = "FR-1,It shall stop.,The alarm should then sound\n,,At most 10 mg\n"
    (requirement,) = project.read(f"ID,Requirement,Acceptance criteria\n{rows}", "r.csv").requirements
    assert requirement.attributes == {"acceptance_criteria": "The alarm should then sound\nAt most 10 mg"}
    assert requirement.level == "must"
