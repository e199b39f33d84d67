"""A project of two requirements, each verified by one test, for tests that change something."""

SPEC = """
- [ ] **FR-1** A member may hold five books.
- [ ] **FR-2** A loan lasts three weeks.
"""


TESTS = """
def check(value):
    assert value > 0

@pytest.mark.req("FR-1")
def test_limit():
    assert 2 + 3 == 5
    with pytest.raises(ZeroDivisionError): divmod(1, 0)

@pytest.mark.req("FR-2")
@pytest.mark.parametrize("days", [1, 21])
def test_period(days):
    check(days)
"""


VERIFIED = {"FR-1": "verified", "FR-2": "verified"}


def write_lending_project(project):
    # For the pytest that `codegenie lock` starts. Loading every installed plugin would take most of its time.
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("specs/a.md", SPEC)
    project.tests(TESTS)
    return project
