import csv

import pytest

SPEC = """
    ID,Requirement,Priority,Status,Verification
    FR-1,It stops.,Must,✅ Implemented,Test
    FR-2,It beeps.,Should,implemented,"T, I"
    FR-3,It sings.,Could,planned,Test
"""
TESTS = """
    @pytest.mark.req("FR-1")
    def test_a(tmp_path): assert tmp_path.is_dir()
    @pytest.mark.req("FR-2")
    def test_b(): pass
"""


@pytest.fixture
def graded(project):
    project.write("specs/requirements.csv", SPEC)
    project.tests(TESTS)
    return project


def with_rules(project, *rules):
    project.write("codegenie.toml", f"rules = [{', '.join(rules)}]")
    return project.trace()


@pytest.mark.req("REQ-ATTR-06")
@pytest.mark.parametrize(
    ("options", "keys"),
    [
        (["--req-where=level=must,should"], "FR-1 FR-2"),
        (["--req-where=Status=IMPLEMENTED", "--req-where=method=inspection"], "FR-2"),
        (["--req-where=status=impl*", "--req-select=FR-1", "-n2"], "FR-1"),
    ],
)
def test_where_narrows_the_run_and_its_gate(graded, options, keys):
    run = graded.trace("--req-strict", *options)
    assert (run.status, list(run.verdicts), len(run.trace["tests"])) == (0, keys.split(), len(keys.split()))


@pytest.mark.req("REQ-ATTR-06")
@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("priorty=must", "'priorty', which no requirement has. Did you mean priority?"),
        ("level=high", "The values are must, should, may."),
        ("status=done", "No requirement has status=done. They have status: implemented, planned"),
        ("status=", "takes KEY=VALUE"),
    ],
)
def test_a_wrong_condition_is_a_usage_error(graded, condition, message):
    run = graded.pytest(f"--req-where={condition}")
    assert (run.status, message in run.words) == (4, True), run.words


@pytest.mark.req("REQ-ATTR-06")
def test_where_names_what_it_cannot_classify_and_keeps_what_was_not_read(graded):
    graded.write(
        "specs/more.md", "- **FR-4** It shall hum.\n\n<!-- old -->\n\n    **FR-5** It shall whirr.\n"
    )
    whole = graded.trace()
    run = graded.trace("--req-where=status=implemented")
    assert "cannot classify FR-4" in run.words
    assert run.findings == whole.findings


@pytest.mark.req("REQ-ATTR-06")
def test_where_gives_no_baseline(graded):
    run = graded.pytest("--req-where=level=must", "--req-report=baseline:base.toml")
    assert ("gives no baseline" in run.words, "base.toml" in graded.files()) == (True, False)


@pytest.mark.req("REQ-ATTR-07")
@pytest.mark.parametrize(
    ("rules", "failure"),
    [
        (['{where = {level = "must"}, require = "checked"}', "{fail_under = 50}"], ""),
        (
            ['{where = {level = "must"}, require = "checked"}', "{fail_under = 51}"],
            "1 of 2 verified is below",
        ),
        (['{where = {status = "implemented"}, require = "verified"}'], ""),
        (['{where = {status = "implemented"}, require = "checked"}'], "1 of 2 not checked (FR-2)"),
        (
            ['{where = {level = ["must", "should"]}, every_method = true}'],
            "1 not verified by inspection (FR-2)",
        ),
    ],
)
def test_rules_gate_a_run_and_its_stored_trace(graded, rules, failure):
    run = with_rules(graded, *rules)
    assert (run.status, failure in run.words) == (int(bool(failure)), True), run.words
    assert graded.save_trace("t.json").status == 0
    assert graded.codegenie("report", "t.json").status == graded.merge("t.json").status == run.status


@pytest.mark.req("REQ-ATTR-07")
def test_a_blank_is_held_to_the_rule_until_another_takes_it(graded):
    graded.edit("specs/requirements.csv", "planned", "")
    implemented = '{where = {status = "implemented"}, require = "verified"}'
    run = with_rules(graded, implemented)
    assert (run.status, "cannot classify FR-3, with no status" in run.words) == (1, True)
    assert with_rules(graded, implemented, '{where = {status = ""}, fail_under = 0}').status == 0


@pytest.mark.req("REQ-ATTR-07")
def test_a_blank_does_not_raise_a_share(graded):
    graded.edit("specs/requirements.csv", "✅ Implemented", "")
    run = with_rules(graded, '{where = {status = "planned"}, fail_under = 50}')
    assert (run.status, "0 of 1 verified" in run.words) == (1, True)


@pytest.mark.req("REQ-ATTR-07")
def test_a_rule_says_that_it_matches_nothing_and_which_gaps_no_rule_takes(graded):
    run = with_rules(graded, '{where = {status = "done"}, require = "verified"}')
    assert run.status == 0
    assert (
        "rule 1 (status=done) matches no requirement. No rule takes 1 gap: FR-3 (status: planned)."
        in run.words
    )


@pytest.mark.req("REQ-ATTR-07")
@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('[[rules]]\nwhere = {stats = "x"}\nfail_under = 1', "codegenie.toml:1: Rule 1 asks for 'stats'"),
        ('[[rules]]\nwhere = {status = "x"}', "codegenie.toml:1: rules must be a table with require"),
        ('[[rules]]\nrequires = "checked"', "codegenie.toml:2: unknown key 'rules.requires'. Did you mean"),
        ('[[rules]]\nrequire = "all"', "codegenie.toml:2: rules.require must be"),
        ('[rules]\nrequire = "checked"', "rules must be a list of tables"),
    ],
)
def test_a_wrong_rule_is_refused_before_any_test(graded, setting, message):
    graded.write("codegenie.toml", setting)
    run = graded.trace()
    assert (run.status, message in run.words) == (4, True), run.words


@pytest.mark.req("REQ-ATTR-05")
def test_reports_show_attributes(graded):
    graded.edit("specs/requirements.csv", "planned", "=1+1")
    run = graded.pytest("--req-matrix", "-v", "--req-report=csv:m.csv", "--req-report=md:m.md")
    assert "priority: Could" in run.words
    assert "level: may<br>priority: Could" in (graded.root / "m.md").read_text()
    with (graded.root / "m.csv").open(encoding="utf-8-sig") as file:
        last = list(csv.DictReader(file))[-1]
    assert (last["level"], last["status"], last["status (spec)"]) == ("may", "active", "'=1+1")
    assert "priority: Must" in graded.codegenie("show", "FR-1").words


@pytest.mark.req("REQ-ATTR-01")
def test_shards_with_different_attributes_are_refused(graded):
    graded.save_trace("a.json")
    graded.edit("specs/requirements.csv", "Could", "Must")
    graded.save_trace("b.json")
    run = graded.merge("a.json", "b.json")
    assert (run.status, "FR-3 has priority: Could and Must" in run.words) == (3, True)


@pytest.mark.req("REQ-ATTR-07", "REQ-SUBSTANCE-02")
def test_a_locked_gap_leaves_no_rule_without_a_review(graded):
    graded.edit("specs/requirements.csv", "Could", "Must")
    graded.codegenie("lock")
    graded.edit("specs/requirements.csv", "sings.,Must", "sings.,Could")
    run = with_rules(graded, '{where = {level = "must"}, require = "verified"}')
    assert (run.status, "cannot classify FR-3, changed since it was locked" in run.words) == (1, True)
    graded.edit("specs/requirements.csv", "FR-3,It sings.,Could,planned,Test", "")
    assert "with FR-3 dropped since the lock, is below 100%" in with_rules(graded, "{fail_under = 100}").words
