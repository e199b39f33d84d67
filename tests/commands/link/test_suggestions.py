import pytest

from harness import REPOSITORY


def keys(test):
    return [suggestion["key"] for suggestion in test["suggested"]]


@pytest.mark.req("REQ-SUGGEST-01")
def test_the_likeliest_come_with_their_words(till, unlinked):
    till.tests("def test_old_coupons_have_expired(): ...\n", "test_a.py")
    till.tests("def test_all(): refund(), printReceipt().tax, coupon, drawer\n", "test_b.py")
    till.tests("def test_cheque_is_accepted(): ...\n", "test_c.py")
    tests = unlinked()
    (best,) = tests["test_old_coupons_have_expired"]["suggested"]
    assert (best["key"], best["because"], 0 < best["score"] <= 1) == ("REQ-3", ["coupon expire"], True)
    assert (len(keys(tests["test_all"])), keys(tests["test_all"])[0]) == (3, "REQ-2")
    assert keys(tests["test_cheque_is_accepted"]) == []
    assert unlinked(PYTHONHASHSEED="1") == unlinked(PYTHONHASHSEED="2") == tests
    assert unlinked("--write") == unlinked() == tests


@pytest.mark.req("REQ-SUGGEST-01")
def test_other_scripts(project, unlinked):
    project.write("specs/a.md", "- **REQ-1** 系统应当打印收据。\n- **REQ-2** Купон должен истекать.\n")
    project.tests('def test_a(): "打印收据"\ndef test_b(): "Старый купон"\n')
    assert [keys(test)[0] for test in unlinked().values()] == ["REQ-1", "REQ-2"]


@pytest.mark.req("REQ-SUGGEST-02")
def test_attributes_and_planned_cases_count(project, unlinked):
    project.write("specs/a.csv", "ID,Requirement,Notes\nFR-1,It shall be safe.,Uses the interlock\n")
    project.write(
        "specs/b.md", "- **FR-2** It shall be fast.\n\n### TEST-A-01: Sorts a million\n\nCovers: FR-2\n"
    )
    project.tests("def test_interlock(): ...\n", "test_x.py")
    project.tests("def test_million(): ...\n", "test_y.py")
    assert [keys(test) for test in unlinked().values()] == [["FR-1"], ["FR-2"]]


LINKED = """
    import shop
    @pytest.mark.req("REQ-4")
    def test_a(): assert shop.{0}()
    @pytest.mark.req("REQ-4")
    def test_b(): assert shop.{0}()
    @pytest.mark.req("REQ-1")
    def test_c(): assert shop.other()
    """


@pytest.mark.req("REQ-SUGGEST-02")
def test_likeness_to_linked_tests_counts(till, unlinked):
    till.tests(LINKED.format("solenoid"), "test_x.py")
    till.tests("def test_solenoid(): ...\n", "test_y.py")
    (best,) = unlinked()["test_solenoid"]["suggested"]
    assert (best["key"], best["because"]) == ("REQ-4", ["solenoid (like its linked tests)"])


@pytest.mark.req("REQ-SUGGEST-02")
def test_the_code_that_a_test_runs_counts(till, unlinked):
    functions = {"x": "1", "other": "1", "y": "x()", "z": "expire()", "expire": "1"}
    till.write(
        "shop.py", "".join(f"def {name}():\n    return {value}\n" for name, value in functions.items())
    )
    till.tests(LINKED.format("x"), "test_x.py")
    till.tests("from shop import y\ndef test_y(): assert y()\n", "test_y.py")
    till.tests("from shop import z\ndef test_z(): assert z()\n", "test_z.py")
    assert [keys(test) for test in unlinked().values()] == [[], []]
    till.pytest("--req-code")
    best = [test["suggested"][0] for test in unlinked().values()]
    assert [(each["key"], each["because"]) for each in best] == [
        ("REQ-4", ["runs x (like its linked tests)"]),
        ("REQ-3", ["expire"]),
    ]
    till.write(".codegenie/evidence/code.json", "{")
    assert "The map of code was not used." in till.codegenie("link").words


@pytest.mark.req("REQ-SUGGEST-03")
def test_the_likeliest_tests_of_a_requirement(till, unlinked):
    till.tests(
        "def test_tax(): ...\ndef test_coupon_tax(): ...\ndef test_coupon_expires(): ...\n"
        'def test_it(): "REQ-3"'
    )
    tests = unlinked("--for", "REQ-3")
    assert list(tests) == ["test_it", "test_coupon_expires", "test_coupon_tax"]
    assert keys(tests["test_coupon_tax"]) == ["REQ-3"]
    assert "REQ-3: A coupon shall expire after a year tests/" in till.codegenie("link", "--for=REQ-3").words


@pytest.mark.req("REQ-SUGGEST-05")
def test_a_rejected_link_never_comes_again(till, unlinked):
    file = till.tests('def test_old_coupon_has_expired(): "REQ-3"\n')
    till.codegenie("link", "tests/test_it.py::test_old_coupon_has_expired", "--reject=REQ-3")
    stored = till.root / "codegenie-rejected.toml"
    assert stored.read_text() == (REPOSITORY / "fixtures/formats/rejected-1.toml").read_text()
    # Its key changes, and it is still the same requirement.
    till.write("specs/other.md", "- **REQ-3** A lamp shall glow.\n")
    assert "till:REQ-3" not in keys(unlinked()["test_old_coupon_has_expired"])
    (till.root / "specs/other.md").unlink()
    (test,) = unlinked("--write").values()
    assert (test["cited"], unlinked("--for=REQ-3"), "mark" in file.read_text()) == ([], {}, False)

    stored.write_text(stored.read_text() + "<<<<<<< ours\n")
    assert "codegenie-rejected.toml:6: It holds git conflict markers." in till.codegenie("link").words


@pytest.mark.req("REQ-SUGGEST-06")
def test_the_matrix_points_to_the_command_until_a_test_is_linked(till):
    till.tests("def test_req_1(): ...\ndef test_other(): ...\n")
    assert "run `codegenie link`" in till.pytest("--req-matrix").words
    till.codegenie("link", "--write")
    assert "codegenie link" not in till.pytest("--req-matrix").words
    assert "codegenie link" not in till.pytest("--req-matrix", "-k", "other").words


@pytest.mark.req("REQ-SUGGEST-07")
def test_an_unknown_id_is_never_sent_to_another_area(project):
    project.spec("REQ-LOAN-07", "REQ-FINE-01", "REQ-UI-01", "NFR-12")
    meant = {
        "REQ-FINE-07": "REQ-FINE-01",
        "RQE-LOAN-07": "REQ-LOAN-07",
        "REQ-LAON-07": "REQ-LOAN-07",
        "nfr-13": "NFR-12",
        "REQ-LOAD-07": "",
        "REQ-AI-01": "",
        "FR-12": "",
    }
    project.tests(f"@pytest.mark.req({list(meant)})\ndef test_a(): ...\n")
    messages = {finding["subjects"][0]: finding["message"] for finding in project.trace().trace["findings"]}
    assert {name: text.partition("Did you mean ")[2].rstrip("?") for name, text in messages.items()} == meant
