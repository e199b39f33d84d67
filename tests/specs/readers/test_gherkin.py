"""Feature files, as far as the catalog."""

import pytest

from harness import by_key, codes

FEATURE = """
    @REQ-1 @smoke
    Feature: Kettle
      Background:
        Given a kettle

      @REQ-2
      Scenario: Stop
        When it boils

      @REQ-3
      Rule: Safety
        Background:
          Given no water

        Scenario Outline: Heat
          When it is <warmth>

          @REQ-4
          Examples: Cold
            | warmth |
            | 5      |

          Examples:
            | warmth |
            | 90     |
"""


def tagged(*tags, name="Stop"):
    return f"Feature: Kettle\n  {' '.join(tags)}\n  Scenario: {name}\n    Given water\n"


def cases_by_key(catalog):
    return {requirement.key: requirement.cases for requirement in catalog.requirements}


@pytest.mark.req("REQ-GHERKIN-01")
def test_tags_are_inherited_and_examples_have_their_own(project):
    project.spec("REQ-1", "REQ-2", "REQ-3", "REQ-4")
    project.write("specs/k.feature", FEATURE)
    catalog = project.catalog()
    stop, cold, other = "k.feature#Stop", "k.feature#Heat [Cold]", "k.feature#Heat [2]"
    expected = {"REQ-1": [stop, cold, other], "REQ-2": [stop], "REQ-3": [cold, other], "REQ-4": [cold]}
    assert (cases_by_key(catalog), codes(catalog)) == (expected, [])
    case = next(case for case in catalog.cases if case.key == cold)
    assert case.steps == ["Given a kettle", "Given no water", "When it is <warmth>", "| warmth |", "| 5 |"]
    assert str(case.source) == "specs/k.feature:19"


@pytest.mark.req("REQ-GHERKIN-01")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_another_language_as_windows_saves_it(project, encoding):
    text = (
        "# language: de\r\nFunktionalität: Tür\r\n  @REQ-1\r\n  Szenario: Schließen\r\n    Wenn es heiß ist"
    )
    project.write("specs/k.feature", text.encode(encoding))
    assert by_key(project.catalog())["REQ-1"].text == "Schließen\nWenn es heiß ist"


@pytest.mark.req("REQ-GHERKIN-01")
@pytest.mark.parametrize(
    "tag", ["@REQ_1", "@req-1", "@req:REQ-1", "@requirement=REQ-1", "@covers(X,REQ-1)", "@spec:REQ-1"]
)
def test_spellings_of_a_tag(project, tag):
    project.spec("REQ-1")
    project.write("specs/k.feature", tagged(tag))
    assert cases_by_key(project.catalog()) == {"REQ-1": ["k.feature#Stop"]}


@pytest.mark.req("REQ-GHERKIN-01")
def test_an_id_that_several_specs_define(project):
    project.spec("FR-1", name="specs/cart/spec.md")
    project.spec("FR-1", name="specs/tax/spec.md")
    project.write("codegenie.toml", 'test_specs = { "tests/vat" = "tax" }')
    project.write("specs/cart/features/below.feature", tagged("@FR-1"))
    project.write("specs/qualified.feature", tagged("@tax:FR-1"))
    project.write("tests/vat/default.feature", tagged("@FR-1"))
    project.write("tests/cart.feature", tagged("@FR-1"))
    project.write("specs/unclear.feature", tagged("@FR-1"))
    catalog = project.catalog()
    assert cases_by_key(catalog) == {
        "cart:FR-1": ["below.feature#Stop", "cart.feature#Stop"],
        "tax:FR-1": ["qualified.feature#Stop", "default.feature#Stop"],
    }
    assert codes(catalog) == [("ambiguous-id", "specs/unclear.feature:2")]


@pytest.mark.req("REQ-GHERKIN-02")
def test_a_tag_in_two_files_is_one_requirement(project):
    project.write("specs/a/k.feature", tagged("@REQ-7"))
    project.write("specs/b/k.feature", tagged("@REQ_7", name="Beep"))
    project.write("specs/later.feature", "@REQ-8\nFeature: Keep warm\n  It shall stay at 80 C.\n")
    catalog = project.catalog()
    both = ["specs/a/k.feature#Stop", "specs/b/k.feature#Beep"]
    assert (cases_by_key(catalog), codes(catalog)) == ({"REQ-7": both, "REQ-8": []}, [])
    requirement = by_key(catalog)["REQ-7"]
    assert (requirement.title, str(requirement.source)) == ("Stop", "specs/a/k.feature:2")
    assert requirement.text == "Stop\nGiven water\nBeep\nGiven water"


@pytest.mark.req("REQ-GHERKIN-02")
@pytest.mark.parametrize(
    ("tags", "defined"),
    [
        ("@smoke @wip @issue-12 @v2 @P1 @TC-01 @ISO-9001 @BUG-1 @BUG-2 @JIRA-1 @TS-1 @TS-2 @bug:FR-2", []),
        ("@SHOP-812", []),
        ("@PAY-1 @PAY-2", ["PAY-1", "PAY-2"]),
        ("@DOOR-2 @US-3", ["DOOR-2", "US-3"]),
    ],
)
def test_which_tags_are_requirements(project, tags, defined):
    project.spec("DOOR-1")
    project.write("specs/k.feature", tagged(tags))
    catalog = project.catalog()
    assert (list(by_key(catalog)), codes(catalog)) == ([*defined, "DOOR-1"], [])


@pytest.mark.req("REQ-GHERKIN-02")
@pytest.mark.parametrize("setting", ['ignore_ids = ["US-*"]', 'prefixes = ["REQ"]'])
def test_the_settings_say_what_is_no_requirement(project, setting):
    project.write("codegenie.toml", setting)
    project.write("specs/k.feature", tagged("@REQ-1", "@US-3"))
    catalog = project.catalog()
    assert (list(by_key(catalog)), codes(catalog)) == (["REQ-1"], [])


@pytest.mark.req("REQ-GHERKIN-03")
@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (tagged("@REQ-1") + "  Szenario: Zwei\n", 5, "'Szenario: Zwei' cannot stand here"),
        ("Feature: Kettle\n  @REQ-1\n", 2, "unexpected end of file."),
        ("# language: xx\nFeature: Kettle\n", 1, "Language not supported: xx"),
        (tagged("@REQ-1") + "      | a |\n      | a | b |\n", 6, "inconsistent cell count"),
        ("Feature: Kettle\n<<<<<<< ours\n", 2, "git conflict"),
        ("pytest.ini", 1, "'pytest.ini' cannot stand here"),
    ],
)
def test_a_damaged_file(project, monkeypatch, text, line, words):
    monkeypatch.chdir(project.root)
    project.write("specs/k.feature", text)
    catalog = project.catalog()
    assert codes(catalog) == [("unreadable-spec", f"specs/k.feature:{line}")]
    assert words in catalog.findings[0].message


@pytest.mark.req("REQ-GHERKIN-03")
def test_ids_in_the_data_of_steps_are_not_reported(project):
    project.spec("REQ-1", "PAY-1")
    text = '''
        Feature: Import
          # REQ-5: It shall be fast.
          @REQ-1 @PAY-1 @req:REQ-1 @issue-12 @v2 @JIRA-3 # see REQ-8
          Scenario: The lamp shall glow
            Given the register
              | ID    | Text                |
              | REQ-6 | The lid shall shut. |
            And the file
              """
              REQ-7: The base shall stay cool.
              """
    '''
    project.write("specs/k.feature", text)
    project.write("specs/empty.feature", "# Nothing yet.\n")
    assert codes(project.catalog()) == []


@pytest.mark.req("REQ-GHERKIN-03")
def test_what_the_reader_passes_over_is_reported(project):
    project.write("specs/tag.feature", tagged("@smoke", "@REQ–4"))
    project.write("specs/k.feature", "Feature: Kettle\n\n  REQ-9: The kettle shall beep.\n")
    assert codes(project.catalog()) == [
        ("unread-id", "specs/k.feature:3"),
        ("unread-id", "specs/tag.feature:2"),
    ]


@pytest.mark.req("REQ-GHERKIN-04")
@pytest.mark.parametrize("spec", ["specs/spec.md", "docs/spec.md"])
@pytest.mark.parametrize("folder", ["tests/features", "features", "docs"])
def test_files_outside_the_specs_link_and_only_warn(project, spec, folder):
    project.spec("REQ-1", name=spec)
    project.write(f"{folder}/k.feature", tagged("@REQ-1", "@REQ-9"))
    project.write(f"{folder}/damaged.feature", tagged("@REQ-1") + "  Oops\n")
    project.write(f"{folder}/fixture.feature", "@smoke\nNo Gherkin\n")
    project.write(f"{folder}/binary.feature", b"@\0\1\2")
    catalog = project.catalog()
    assert cases_by_key(catalog) == {"REQ-1": ["damaged.feature#(not read)", "k.feature#Stop"]}
    warnings = [("unread-file", f"{folder}/damaged.feature:5"), ("unknown-id", f"{folder}/k.feature:2")]
    assert codes(catalog) == warnings
    assert {finding.severity for finding in catalog.findings} == {"warning"}


@pytest.mark.req("REQ-GHERKIN-04")
def test_a_project_that_has_only_feature_files(project):
    project.write("features/k.feature", tagged("@KET-1"))
    project.write("codegenie.toml", 'exclude = ["old"]')
    project.write("other/codegenie.toml", "strict = true")
    for folder in ("old", "other", ".venv", "build", "web/node_modules"):
        project.write(f"{folder}/k.feature", tagged("@KET-2"))
    assert cases_by_key(project.catalog()) == {"KET-1": ["k.feature#Stop"]}


@pytest.mark.req("REQ-GHERKIN-02")
def test_only_the_named_specs_define_anything(project):
    project.write("notes.md", "Nothing is asked for here.")
    project.write("features/k.feature", tagged("@REQ-1"))
    assert (list(by_key(project.catalog())), by_key(project.catalog("notes.md"))) == (["REQ-1"], {})
