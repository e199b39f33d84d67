import shutil

import pytest

from pytest_codegenie.evidence.junit.parsing import MOST_BYTES, MOST_DEPTH
from pytest_codegenie.specs.cited_ids import CitedIds

from harness import REPOSITORY

SAMPLES = REPOSITORY / "fixtures/junit"
PASSING = '<testsuite name="s"><testcase classname="c" name="REQ-1"/></testsuite>'


@pytest.fixture
def product(project):
    project.spec(*(f"REQ-{number}" for number in range(1, 9)))
    return project


def judged(run):
    return {key[4:]: verdict for key, verdict in run.verdicts.items() if verdict != "untested"}


@pytest.mark.req("REQ-JUNIT-01", "REQ-JUNIT-02", "REQ-JUNIT-03")
@pytest.mark.parametrize(
    ("runner", "others"),
    [
        ("vitest", {"4": "verified", "5": "skipped", "6": "verified"}),
        ("jest", {"4": "verified", "5": "incomplete"}),
        ("gotestsum", {"4": "flaky"}),
        ("surefire", {"4": "flaky", "7": "failed"}),
        ("ctest", {"5": "skipped", "7": "incomplete"}),
    ],
)
def test_the_output_of_real_runners(product, runner, others):
    run = product.merge(str(SAMPLES / f"{runner}.xml"))
    assert judged(run) == {"1": "verified", "2": "failed", "3": "skipped"} | others
    assert (run.trace["run"]["labels"], run.trace["run"]["blind_spots"]) == ([runner], [])


@pytest.mark.req("REQ-JUNIT-04")
@pytest.mark.parametrize("runner", ["vitest", "jest", "gotestsum", "surefire"])
def test_a_file_or_class_that_failed_as_a_whole_may_hide_any_test(product, runner):
    product.write("ok.xml", PASSING)
    run = product.merge("ok.xml", str(SAMPLES / f"{runner}-broken.xml"), "--fail-under=0")
    assert (run.status, run.verdicts["REQ-1"]) == (1, "incomplete")


@pytest.mark.req("REQ-JUNIT-03")
def test_a_failed_hook_fails_its_group(product):
    verdicts = product.merge(str(SAMPLES / "vitest-broken.xml")).verdicts
    assert (verdicts["REQ-7"], verdicts["REQ-8"]) == ("failed", "failed")


@pytest.mark.req("REQ-JUNIT-03")
def test_a_pass_hides_no_test_of_the_same_name_but_stands_for_it_on_another_platform(product):
    skipped = PASSING.replace("/>", "><skipped/></testcase>")
    product.write("both.xml", f"<testsuites>{PASSING}{skipped}</testsuites>")
    assert judged(product.merge("both.xml")) == {"1": "incomplete"}
    product.write("linux.xml", PASSING)
    product.write("windows.xml", skipped)
    assert judged(product.merge("linux.xml", "windows.xml")) == {"1": "verified"}


@pytest.mark.req("REQ-JUNIT-02")
def test_properties_link_tests_and_suites(product):
    listing = '<properties><property name="requirements" value="{}"/></properties>'
    case = f'<testcase name="a REQ-77">{listing.format("REQ-2,REQ-99")}</testcase>'
    product.write("web.xml", f'<testsuite name="REQ_3">\n{listing.format("REQ-1")}\n{case}</testsuite>')
    run = product.merge("web.xml")
    assert (list(judged(run)), run.findings) == (["1", "2", "3"], [("unknown-id", "web.xml:3")])


@pytest.mark.req("REQ-JUNIT-02")
@pytest.mark.parametrize(
    ("name", "cited"),
    [
        ("TestREQ_1_Loads", "REQ-1"),
        ("test_req_1_and_REQ-10", "REQ-1 REQ-10"),
        ("testReq10Loads", "REQ-10"),
        ("REQ_1_1_rounds", "REQ-1.1"),
        ("TestA/REQ-1_5_items", "REQ-1"),
        ("loads (REQ-UI-02).", "REQ-UI-02"),
        ("Validates: Requirements 2.1", "2.1"),
        ("cart:FR-1 and FR-1", "cart:FR-1 FR-1"),
        ("REQ-100 REQ-1.2 REQ-1a SYS-REQ-1 NFR-1 PREQ-1 2.1 s3", ""),
    ],
)
def test_ids_in_names(project, name, cited):
    project.spec("REQ-1", "REQ-1.1", "REQ-10", "REQ-UI-02", "FR-1", "S3")
    project.spec("FR-1", name="specs/cart.md")
    project.write("specs/requirements.csv", "ID,Requirement\n2.1,It shall hum.\n")
    assert CitedIds(project.catalog()).in_text(name) == cited.split()


@pytest.mark.req("REQ-JUNIT-04")
@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        ("", 3, "web.xml is empty"),
        (PASSING[:-5], 3, "web.xml:1: It is not whole XML"),
        ("<coverage/>", 3, "It starts with <coverage>"),
        (f'<!DOCTYPE a [<!ENTITY b "c">]>{PASSING}', 3, "entities"),
        ("<testsuite>" * (MOST_DEPTH + 1), 3, "nested more than"),
        ("<testsuites/>", 1, "it lists no test"),
        (PASSING.replace('name="s"', 'tests="2"'), 1, "it counts 2 tests, and lists 1"),
        (PASSING.replace('name="s"', 'errors="1"'), 1, "it counts 1 failures and errors, and lists 0"),
        (PASSING.replace("</", '<error message="no db"/></'), 1, "the suite s failed: no db"),
        (f"<testsuites>{PASSING}<!-- fail 1 --></testsuites>", 1, "it counts 1 failures and errors"),
    ],
    ids=range(10),
)
def test_a_file_that_is_not_whole_passes_no_gate(product, content, status, message):
    product.write("ok.xml", PASSING)
    product.write("web.xml", content)
    run = product.merge("ok.xml", "web.xml", "--fail-under=0")
    assert (run.status, message in run.words) == (status, True), run.words


@pytest.mark.req("REQ-JUNIT-04")
def test_a_huge_file_and_our_own_report_are_refused(product):
    with product.write("web.xml", "").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    assert "larger than 256 MiB" in product.merge("web.xml").words
    product.pytest("--req-report=junit:ours.xml")
    assert "no evidence" in product.merge("ours.xml").words


@pytest.mark.req("REQ-JUNIT-01", "REQ-JUNIT-05")
def test_python_and_other_runners_make_one_matrix(project):
    project.spec("REQ-1", "REQ-2", "REQ-3")
    project.write("codegenie.toml", 'expect = ["py", "java"]\nstrict = true')
    project.tests('@pytest.mark.req("REQ-1", "REQ-2")\ndef test_a(tmp_path): assert tmp_path.is_dir()')
    project.write("out/A.xml", PASSING)
    project.write("out/B.xml", PASSING.replace("REQ-1", "REQ-3"))
    project.write("out/Outer.xml", '<testsuite tests="0"/>')
    project.commit()
    alone = project.trace("--req-label=py", "--req-select=REQ-1")
    assert (alone.status, "This run lacks the results of java" in alone.words) == (1, True)
    assert "lacks the results of java" in project.codegenie("show", "REQ-1").words
    project.save_trace("py.json", "--req-label=py")
    assert project.merge("py.json", "out").status == 1
    shutil.rmtree(project.root / "specs")
    for written in ("java=out", "java=out/*.xml"):
        run = project.merge("py.json", written)
        assert (run.status, run.trace["run"]["complete"], len(run.requirement("REQ-1")["tests"])) == (
            0,
            True,
            2,
        )


@pytest.mark.req("REQ-JUNIT-01")
def test_a_project_without_python_tests_has_a_lock_too(project):
    project.spec("REQ-1")
    project.write("web.xml", PASSING)
    assert project.codegenie("lock").status == project.merge("web.xml", "--strict").status == 0
    project.edit("specs/spec.md", "do it", "undo it")
    assert project.merge("web.xml").verdicts == {"REQ-1": "suspect"}
    assert project.codegenie("merge", "web.xml", "--output=web.xml").status == 2
    assert sorted(path.name for path in project.root.glob("web*")) == ["web.xml"]
