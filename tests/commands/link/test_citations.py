import pytest

PLACES = '''
import pytest

CASES = [pytest.param(1, id="REQ-4-night")]


def test_req_1_in_the_name(): ...


def test_docstring():
    """Covers REQ-2."""


# ---- REQ-3 ----

@pytest.mark.skip  # REQ-4
def test_above(): ...


def test_inside():
    text = "# REQ-1"  # REQ-2
    # REQ-3
def test_after_a_trailing_comment(): ...

LIMIT = 3
# REQ-1 sets the limit.

def test_after_a_remark_on_other_code(): ...

@pytest.mark.parametrize("n", [1, 2], ids=["REQ-1", "REQ-2"])
def test_ids(n): ...

@pytest.mark.parametrize("n", CASES)
def test_param(n): ...

@pytest.mark.parametrize("n", ["REQ-3", "a spec:\\nREQ-4"])
def test_values(n): ...

def test_range():
    """REQ-1..3, REQ-9 and REQ-41"""

def test_list():
    """REQ-2/4"""

class TestRefund:
    """REQ-1"""

    async def test_member(self): ...
'''


def links_of(run):
    return {test["nodeid"].partition("::")[2]: test["requirements"] for test in run.trace["tests"]}


@pytest.mark.req("REQ-CITE-02")
def test_each_place_cites(till, unlinked):
    till.write("tests/test_it.py", PLACES)
    found = {
        name: [(*each["keys"], each["place"]) for each in test["citations"]]
        for name, test in unlinked().items()
    }
    assert found == {
        "test_req_1_in_the_name": [("REQ-1", "name")],
        "test_docstring": [("REQ-2", "docstring")],
        "test_above": [("REQ-3", "comment"), ("REQ-4", "comment")],
        "test_inside": [("REQ-2", "comment"), ("REQ-3", "comment")],
        "test_after_a_trailing_comment": [],
        "test_after_a_remark_on_other_code": [],
        "test_ids": [("REQ-1", "parameter"), ("REQ-2", "parameter")],
        "test_param": [("REQ-4", "parameter")],
        "test_values": [("REQ-3", "parameter")],
        "test_range": [("REQ-1", "docstring"), ("REQ-2", "docstring"), ("REQ-3", "docstring")],
        "test_list": [("REQ-2", "docstring"), ("REQ-4", "docstring")],
        "test_member": [("REQ-1", "class")],
    }


@pytest.mark.req("REQ-CITE-01")
def test_only_unlinked_tests_are_listed_and_nothing_is_run_or_changed(till, unlinked):
    till.write("codegenie.toml", 'exclude_tests = ["slow"]\n')
    till.write("specs/rows.md", "| Requirement | Test |\n|---|---|\n| REQ-4 | `test_named_by_the_spec` |\n")
    source = """
        open("imported", "w")
        @pytest.mark.req("REQ-1")
        def test_marked(): "REQ-2"
        @pytest.mark.req(lookup())
        def test_computed(): ...
        @pytest.mark.slow
        def test_excluded(): ...
        def test_named_by_the_spec(): ...
        @pytest.fixture
        def test_fixture(): ...
        def test_plain(): "REQ-2"
        """
    till.tests(source)
    before = till.snapshot()
    assert list(unlinked()) == ["test_plain"]
    assert {name: data for name, data in till.snapshot().items() if ".pytest_cache" not in name} == before


@pytest.mark.req("REQ-CITE-04")
def test_a_module_is_written_only_on_request(till, unlinked):
    till.write("test_it.py", '# REQ-4\n"""REQ-1"""\ndef test_plain(): ...\ndef test_own(): "REQ-2"\n')
    assert unlinked()["test_plain"]["cited"] == ["REQ-4", "REQ-1"]
    assert "1 whose module has a citation" in till.codegenie("link", "--write").words
    assert list(unlinked()) == ["test_plain"]
    till.codegenie("link", "--write", "--modules")
    assert links_of(till.trace()) == {"test_plain": ["REQ-1", "REQ-4"], "test_own": ["REQ-2"]}


@pytest.mark.req("REQ-CITE-04")
def test_a_mention_that_claims_nothing_is_not_written(till):
    source = '''
        # TODO: also REQ-1
        def test_todo(): ...
        # @pytest.mark.req("REQ-1")
        def test_commented_out(): ...
        def test_denied(): "Covers REQ-2, not REQ-1."
        def test_not_covered(): "This does not cover REQ-1 or REQ-3. It checks REQ-4."
        def test_elsewhere(): "REQ-1 is tested elsewhere."
        def test_withdrawn(): "REQ-5"
        def test_a_denial_of_something_else(): "It must not open at night (REQ-4)."
        class TestAll:
            """REQ-1"""
            def test_exception(self): "Not REQ-1."
        '''
    till.tests(source)
    assert "names REQ-5 in its docstring, but it is withdrawn" in till.codegenie("link").words
    markers = till.codegenie("link", "--write", "--json").envelope["data"]["markers"]
    assert [(each["nodeid"].partition("::")[2], each["key"]) for each in markers] == [
        ("test_denied", "REQ-2"),
        ("test_not_covered", "REQ-4"),
        ("test_a_denial_of_something_else", "REQ-4"),
    ]


@pytest.mark.req("REQ-CITE-04")
@pytest.mark.parametrize(
    "text",
    [
        "Covers REQ-2.\n\nNot covered:\n- REQ-1\n- REQ-3",
        "Out of scope:\n\n* REQ-1\n\nREQ-2 is checked.",
        "TODO:\n  REQ-1\nCovers:\n  REQ-2",
        "REQ-2\n\nSee Also\n--------\nREQ-1",
        "Covers REQ-2. This does not cover\nREQ-1.",
        "REQ-2\nTODO: add a test for\nREQ-1",
        "TODO: make it quicker\nCovers REQ-2",
        "REQ-2. REQ-1 is covered by test_other.py.",
        "REQ-2; REQ-1 moved to the nightly suite",
        "REQ-2\nREQ-1 is not\ntested here",
        "REQ-2: req1 is sent first",
    ],
)
def test_a_denial_holds_for_its_whole_sentence_or_list(till, unlinked, text):
    comment = "".join(f"# {line}\n" for line in text.split("\n"))
    till.write("test_it.py", f"import os\n{comment}def test_a(): ...\ndef test_b(): {text!r}\n")
    for test in unlinked().values():
        assert [each["id"] for each in test["citations"] if not each["doubt"]] == ["REQ-2"]


@pytest.mark.req("REQ-CITE-04")
def test_what_is_meant_for_other_tests_is_not_written(till):
    source = '''
        class TestBoth:
            """REQ-1 and REQ-2"""
            def test_own(self): "REQ-2"
            def test_plain(self): ...

        # ---- REQ-1 ----

        # ---- REQ-3 ----
        def test_second_heading(): ...

        @pytest.mark.parametrize("request_id", ["req-1"])
        def test_data(request_id): ...
        '''
    till.tests(source)
    till.codegenie("link", "--write")
    assert links_of(till.trace()) == {
        "TestBoth::test_own": ["REQ-2"],
        "TestBoth::test_plain": ["REQ-1", "REQ-2"],
        "test_second_heading": ["REQ-3"],
        "test_data[req-1]": [],
    }


@pytest.mark.req("REQ-CITE-03")
def test_an_id_of_another_feature_than_the_named_one_is_not_written(project, unlinked):
    project.spec("FR-001", "FR-002", name="specs/001-cart/spec.md")
    project.spec("FR-001", name="specs/002-login/spec.md")
    project.write("test_it.py", '"Feature 002"\ndef test_a(): "FR-002"\ndef test_b(): "FR-002 of 001-cart"')
    assert [test["citations"][0]["doubt"] for test in unlinked().values()] == [
        "only specs/001-cart/spec.md defines it, and the test names specs/002-login/spec.md",
        "",
    ]


@pytest.mark.req("REQ-CITE-03")
def test_an_ambiguous_id_is_settled_or_listed(project, unlinked):
    project.spec("FR-001", name="specs/001-cart/spec.md")
    project.spec("FR-001", name="specs/002-login/spec.md")
    project.write("codegenie.toml", '[test_specs]\n"test_setting.py" = "002-login"\n')
    files = {
        "setting": '"""See specs/001-cart/spec.md"""',
        "path": '"""See specs/001-cart/spec.md"""',
        "number": '"""Feature 002"""',
        "marker": 'pytestmark = pytest.mark.req(spec="001-cart")',
        "both": '"""001-cart and 002-login"""',
        "word": "cart = login = None",
    }
    for name, head in files.items():
        project.tests(f'{head}\ndef test_{name}(): "FR-001"\n', f"test_{name}.py")
    project.tests(
        '"001-cart"\ndef test_key(): "002-login:FR-001"\ndef test_near(): "FR-001 of spec 002"', "test_k.py"
    )
    tests = unlinked()
    cart, login = "001-cart:FR-001", "002-login:FR-001"
    settled = {"setting": login, "path": cart, "number": login, "marker": cart, "key": login, "near": login}
    expected = {f"test_{name}": [key] for name, key in settled.items()}
    assert {name: test["cited"] for name, test in tests.items()} == expected | {
        "test_both": [],
        "test_word": [],
    }
    assert tests["test_word"]["citations"][0]["keys"] == [cart, login]
    assert [each["key"] for each in tests["test_word"]["suggested"]] == [cart, login]

    assert "2 with an ID that several specs define" in project.codegenie("link", "--write").words
    run = project.trace()
    assert {name: keys for name, keys in links_of(run).items() if keys} == expected
    assert {code for code, _ in run.findings} == {"no-assertion"}
    assert 'req("FR-001")' in (project.root / "test_setting.py").read_text()


@pytest.mark.req("REQ-CITE-02")
def test_numbered_criteria_and_planned_cases_are_cited(project, unlinked):
    criteria = "1. WHEN it rains THEN the roof SHALL close\n2. WHEN it is dry THEN the roof SHALL open\n"
    project.write(
        ".kiro/specs/roof/requirements.md", f"### Requirement 1\n\n#### Acceptance Criteria\n\n{criteria}"
    )
    project.write("specs/a.md", "- **REQ-1** It shall hum.\n\n### TEST-HUM-01: Hums\n\nCovers: REQ-1\n")
    project.tests('def test_a(): "Validates: Requirements 1.2"\ndef test_b(): "1.1 times, TEST-HUM-01"')
    assert [test["cited"] for test in unlinked().values()] == [["1.2"], ["TEST-HUM-01"]]
