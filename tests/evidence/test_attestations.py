import json
import shutil
import tomllib

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from harness import REPOSITORY

SPEC = "specs/a.md"
FOLDER = "codegenie-attestations"


@pytest.fixture
def lid(project):
    project.write(
        SPEC,
        """
        | ID | Requirement | Verification | Size | Owner |
        |---|---|---|---|---|
        | FR-1 | The lid shall carry a warning. | Inspection | 5 mm | Design |
        | FR-2 | The pump shall stop. | Test | | |
        | FR-3 | The alarm shall sound. | T, D | | |
        """,
    )
    project.tests("def test_a(): pass")
    project.write("labels/lid.txt", "Hot!\n")
    project.write("photo.jpg", b"\0\r\n")
    return project


def attest(project, key, result="pass", *options, **env):
    return project.codegenie(
        "attest", key, "--result", result, "--by", "QA", "--note", "Seen", *options, **env
    )


def link(project, key, body="assert tmp_path.is_dir()"):
    project.tests(f'@pytest.mark.req("{key}")\ndef test_a(tmp_path): {body}')


@pytest.mark.req("REQ-ATTEST-01")
def test_a_pass_verifies_only_what_asks_for_no_test(lid):
    assert attest(lid, "FR-1").status == 0
    assert "no attestation stands in" in attest(lid, "FR-2").words
    assert "does not verify it" in attest(lid, "FR-2", "pass", "--method=inspection").words
    assert "also needs a passing test" in attest(lid, "FR-3").words
    assert lid.trace().verdicts == {"FR-1": "verified", "FR-2": "untested", "FR-3": "untested"}
    assert lid.trace("--req-select=FR-1", "--req-require=sensitive").status == 0


@pytest.mark.req("REQ-ATTEST-01")
@pytest.mark.parametrize(
    ("body", "verdict"), [("assert not tmp_path", "failed"), ("pytest.skip()", "skipped")]
)
def test_a_pass_outweighs_no_test(lid, body, verdict):
    attest(lid, "FR-1")
    link(lid, "FR-1", body)
    assert lid.trace().verdicts["FR-1"] == verdict


@pytest.mark.req("REQ-ATTEST-01", "REQ-ATTR-07")
def test_tests_verify_any_requirement_unless_a_rule_asks_for_every_method(lid):
    link(lid, "FR-1, FR-2, FR-3")
    assert lid.trace("--req-strict").status == 0
    lid.write("codegenie.toml", "rules = [{every_method = true}]")
    attest(lid, "FR-1")
    assert "1 not verified by demonstration (FR-3)" in lid.trace().words
    attest(lid, "FR-3")
    assert lid.trace().status == 0


@pytest.mark.req("REQ-ATTEST-02")
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda lid: lid.edit(SPEC, "a warning", "a red warning"), "its text changed"),
        (lambda lid: lid.edit(SPEC, "5 mm", "9 mm"), "its size changed"),
        (lambda lid: lid.write("photo.jpg", b"\0\n"), "changed: photo.jpg"),
        (lambda lid: (lid.root / "photo.jpg").unlink(), "gone: photo.jpg"),
        (lambda lid: lid.write("labels/lid.txt", "Cold"), "changed: labels/lid.txt"),
        (lambda lid: lid.write("labels/de/lid.txt", "Heiß"), "new: labels/de/lid.txt"),
        (lambda lid: attest(lid, "FR-1", "pass", "--expires=2020-01-01"), "it expired on 2020-01-01"),
    ],
)
def test_a_change_makes_a_pass_suspect(lid, change, reason):
    attest(lid, "FR-1", "pass", "--file=photo.jpg", "--watch=labels", "--expires=2999-01-01")
    lid.commit()
    assert lid.trace().verdicts["FR-1"] == "verified"
    change(lid)
    assert not lid.codegenie("show", "FR-1", "--json").envelope["data"]["requirements"][0]["result"][
        "current"
    ]
    run = lid.trace("--req-changed=HEAD")
    assert (run.verdicts, reason in run.reasons("FR-1")) == ({"FR-1": "suspect"}, True)


@pytest.mark.req("REQ-ATTEST-02")
def test_line_ends_bookkeeping_and_a_move_change_nothing(lid):
    attest(lid, "FR-1", "pass", "--watch=labels/*.txt")
    lid.write("labels/lid.txt", b"Hot!\r\n")
    lid.edit(SPEC, "Design", "Ops")
    (lid.root / SPEC).rename(lid.root / "specs/b.md")
    assert lid.trace().verdicts["FR-1"] == "verified"


@pytest.mark.req("REQ-ATTEST-02")
def test_another_requirement_of_that_id_inherits_nothing(lid):
    attest(lid, "FR-1")
    lid.edit(SPEC, "FR-1", "FR-9")
    lid.write("specs/b.md", "- **FR-1** It shall be red. (Verification: Inspection)\n")
    run = lid.trace()
    assert (run.verdicts["FR-1"], [code for code, _ in run.findings]) == ("untested", ["unused-attestation"])


@pytest.mark.req("REQ-ATTEST-03")
def test_the_latest_record_stands_whatever_the_clock_says(lid):
    link(lid, "FR-2")
    attest(lid, "FR-2", "fail", "--method=inspection")
    attest(lid, "FR-1")
    attest(lid, "FR-1", "fail", SOURCE_DATE_EPOCH="0")
    assert lid.trace().verdicts == {"FR-1": "failed", "FR-2": "failed", "FR-3": "untested"}
    attest(lid, "FR-1", SOURCE_DATE_EPOCH="0")
    attest(lid, "FR-2", "pass", "--method=inspection")
    run = lid.trace()
    assert (run.verdicts["FR-1"], run.verdicts["FR-2"]) == ("verified", "verified")
    assert sorted(each["superseded"] for each in run.requirement("FR-1")["attestations"]) == [
        False,
        True,
        True,
    ]


@pytest.mark.req("REQ-ATTEST-03")
def test_two_branches_merge_cleanly_and_a_failure_wins(lid):
    lid.commit()
    lid.git("checkout", "-b", "other")
    attest(lid, "FR-1", "fail")
    lid.commit()
    lid.git("checkout", "main")
    attest(lid, "FR-1")
    lid.commit()
    lid.git("merge", "other")
    assert lid.trace().verdicts["FR-1"] == "failed"


@pytest.mark.req("REQ-ATTEST-04")
def test_every_report_says_by_inspection(lid):
    attest(lid, "FR-1", "pass", "--file=photo.jpg", "--watch=labels")
    (record,) = (lid.root / FOLDER).iterdir()
    jsonschema.validate(tomllib.loads(record.read_text()), load_schema("attestation"))
    run = lid.save_trace("t.json")
    assert "1 of 3 requirements verified (33.3%); 1 of them by inspection" in run.words
    assert run.trace["summary"]["attested"] == {"inspection": 1}
    shutil.rmtree(lid.root / FOLDER)
    for kind in ("text", "html", "md", "csv", "junit", "sarif", "needs", "github"):
        assert "by inspection" in lid.codegenie("report", "t.json", f"--format={kind}").stdout, kind
    assert lid.merge("t.json", "t.json").requirement("FR-1") == run.requirement("FR-1")


@pytest.mark.req("REQ-ATTEST-05")
def test_manual_cases_are_attested_one_by_one(project):
    project.spec("FR-1")
    cases = (
        "TC-1,FR-1,Press stop,Manual,It stops\n"
        "TC-2,FR-1,Pull the plug,Manual,It beeps\nTC-3,FR-1,Poll,Unit,Ok\n"
    )
    project.write("specs/cases.csv", f"Test ID,Requirement,Test description,Type,Expected result\n{cases}")
    link(project, "TC-3")
    assert attest(project, "TC-3").status == 2
    attest(project, "TC-1")
    assert project.trace().reasons("FR-1") == "its case TC-2 is not attested (specs/cases.csv:3)"
    attest(project, "TC-2")
    run = project.trace()
    assert (run.verdicts, run.findings) == ({"FR-1": "verified"}, [])
    project.edit("specs/cases.csv", "It beeps", "It screams")
    run = project.trace()
    assert (run.verdicts, "TC-1" in run.reasons("FR-1")) == ({"FR-1": "suspect"}, False)
    project.tests("def test_a(): pass")
    assert "its case TC-3 has no test" in project.trace().reasons("FR-1")


@pytest.mark.req("REQ-ATTEST-06")
@pytest.mark.parametrize(
    ("key", "options", "message"),
    [
        ("FR-11", [], "No spec defines FR-11"),
        ("FR-1, FR-3", [], "names several IDs"),
        ("FR-1", ["--file=gone.jpg"], "gone.jpg is not a file"),
        ("FR-1", ["--file=../x"], "outside the project"),
        ("FR-1", ["--watch=labels/*.svg"], "matches no file"),
        ("FR-1", ["--expires=soon"], "not a date"),
        ("FR-1", ["--by= "], "it is empty"),
    ],
)
def test_wrong_arguments_record_nothing(lid, key, options, message):
    run = attest(lid, key, "pass", *options)
    assert (run.status, message in run.words, (lid.root / FOLDER).exists()) == (2, True, False), run.words


@pytest.mark.req("REQ-ATTEST-06")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"pass"', '"ok"', ".toml:6: result"),
        ("expires", "expiry", ".toml:10: expiry"),
        ("\nby", "\n=======\nby", ":7:"),
    ],
)
def test_a_damaged_record_stops_the_run(lid, old, new, message):
    record = json.loads(attest(lid, "FR-1", "pass", "--expires=2999-01-01", "--json").stdout)["data"][
        "record"
    ]
    lid.edit(record, old, new)
    run = lid.trace()
    assert (run.status, message in run.words) == (4, True), run.words


@pytest.mark.req("REQ-ATTEST-06")
def test_records_are_no_specs(lid):
    attest(lid, "FR-1")
    lid.write("codegenie.toml", 'specs = ["."]\nexclude = ["labels", "tests"]')
    catalog = lid.catalog()
    assert ([spec.path for spec in catalog.specs], catalog.findings) == ([SPEC], [])


@pytest.mark.req("REQ-ATTEST-03")
def test_the_stored_sample_opens_whole(project):
    shutil.copytree(REPOSITORY / "fixtures/infusion-pump/specs", project.root / "specs")
    shutil.copytree(REPOSITORY / "fixtures/infusion-pump/hardware", project.root / "hardware")
    project.write(f"{FOLDER}/a.toml", (REPOSITORY / "fixtures/formats/attestation-1.toml").read_bytes())
    run = project.trace()
    (stored,) = run.requirement("REQ-4")["attestations"]
    assert (stored["by"], stored["files"], stored["expires"]) == ("QA", ["hardware/buzzer.txt"], "2999-01-01")
    assert run.verdicts["REQ-4"] == "verified"


@pytest.mark.req("REQ-ATTEST-02", "REQ-ATTEST-03")
def test_merge_holds_a_trace_against_todays_records(lid):
    attest(lid, "FR-1", "pass", "--watch=labels")
    lid.save_trace("t.json")
    lid.write("labels/lid.txt", "Cold")
    assert lid.merge("t.json").verdicts["FR-1"] == "suspect"
    attest(lid, "FR-1", "fail")
    assert lid.merge("t.json").verdicts["FR-1"] == "failed"
