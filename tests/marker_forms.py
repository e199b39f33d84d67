"""Ways to write a marker: those that reach a test, and those that do not.

Each is the source of one test file, in which `ID` stands for its requirement. Text after `---` goes into the
module `shared`, which is that file's own too.
"""

MARK = 'pytest.mark.req("ID")'
TEST = "\ndef test_x(): assert 2 > 1\n"
METHOD = "\n    def test_x(self): assert 2 > 1\n"
MISNAMED = "\ndef check_x(): assert 1 > 2\n"
WITH_N = "\ndef test_x(n): assert n\n"
COVERS = "\n---\ndef covers(name): return pytest.mark.req(name)"
DECORATES = "\n---\ndef covers(name):\n    def apply(f): return pytest.mark.req(name)(f)\n    return apply"
CONSTANT = f"\n---\nLOGIN = {MARK}"
TAGS = "\n---\ndef tag(request, name): request.applymarker(pytest.mark.req(name))"
WRAPS = "def wrap(f):\n    @functools.wraps(f)\n    def wrapper(): f()\n    return wrapper\n"
DROPS = "def wrap(f):\n    def wrapper(): f()\n    return wrapper\n"

REACHED = {
    "either-branch": f"import sys\nif not sys.path: pytestmark = [{MARK}]\nelse: pytestmark = {MARK}{TEST}",
    "plain": f"@{MARK}{TEST}",
    "over-lines": f'@(\n  pytest\n  .mark\n  .req(\n    "ID",\n  )\n){TEST}',
    "with-args": f'@pytest.mark.req.with_args("ID"){TEST}',
    "alias": f'verifies = pytest.mark.req\n@verifies("ID"){TEST}',
    "constant": f"LOGIN = {MARK}\n@LOGIN{TEST}@LOGIN\ndef test_y(): assert 2 > 1",
    "extended-constant": f'LOGIN = {MARK}\n@LOGIN(note="x"){TEST}',
    "shared-constant": f"from shared import LOGIN\n@LOGIN{TEST}{CONSTANT}",
    "shared-pytestmark": f"from shared import LOGIN\npytestmark = []\npytestmark = [LOGIN]{TEST}{CONSTANT}",
    "helper": f'from shared import covers\n@covers("ID"){TEST}{COVERS}',
    "module": f"pytestmark = [{MARK}]\npytestmark = [*pytestmark, pytest.mark.skipif(0, reason='')]{TEST}",
    "class": f"@{MARK}\nclass TestA:{METHOD}",
    "class-attribute": f'class TestA:\n    NAME = "ID"\n    pytestmark = pytest.mark.req(NAME){METHOD}',
    "static-method": f"class TestA:\n    @{MARK}\n    @staticmethod\n    def test_x(): assert 2 > 1",
    "unittest": f"import unittest\nclass Checks(unittest.TestCase):\n    @{MARK}{METHOD}",
    "mixin": f"class Contract:\n    @{MARK}{METHOD}class TestA(Contract): pass",
    "shared-mixin": f"import shared\nclass TestA(shared.Base): pass\n---\nclass Base:\n    @{MARK}{METHOD}",
    "marked-base": f"from shared import Base\nclass TestA(Base):{METHOD}---\n@{MARK}\nclass Base: pass",
    "imported-test": f"from shared import *\n---\n@{MARK}{TEST}",
    "param": f'@pytest.mark.parametrize("n", [1, pytest.param(2, marks={MARK})]){WITH_N}',
    "shared-params": f'import shared\n@pytest.mark.parametrize("n", shared.CASES){WITH_N}'
    f"---\nCASES = [pytest.param(2, marks={MARK})]",
    "fixture-param": f"@pytest.fixture(params=[pytest.param(1, marks={MARK})])\ndef n(): return 1{WITH_N}",
    "generated": "def pytest_generate_tests(metafunc):\n"
    f'    metafunc.parametrize("n", [pytest.param(1, marks={MARK})]){WITH_N}',
    "wrapped": f"import functools\n{WRAPS}@wrap\n@{MARK}{TEST}",
    "marked-wrapper": f"{DROPS}@{MARK}\n@wrap{TEST}",
    "factory": f"def make():\n    @{MARK}\n    def test(): assert 2 > 1\n    return test\ntest_x = make()",
    "by-hand": f"{TEST}test_x = {MARK}(test_x)",
    "in-a-test": f"def test_x(request):\n    request.node.add_marker({MARK})\n    assert request",
    "in-a-fixture": f"@pytest.fixture\ndef n(request): return not request.applymarker({MARK}){WITH_N}",
    "constant-in-a-test": f"LOGIN = {MARK}\ndef test_x(request): assert not request.applymarker(LOGIN)",
    "imported-late": "def test_x(request):\n    from shared import tag\n    assert not tag(request)"
    f"\n---\ndef tag(request): request.applymarker({MARK})",
    "tagged": f'import shared\ndef test_x(request): assert not shared.tag(request, "ID"){TAGS}',
    "renamed": f"@{MARK}{TEST}test_x_1 = test_x\ndel test_x\n# As ddt does. So that it is parsed: req()",
    "only-in-text": f'"""@{MARK}"""\n# {MARK}\ndef req(x): pass\ndef test_x(): assert not req("ID")',
}

LOST = {
    "function": f"@{MARK}{MISNAMED}",
    "function-beside-a-test": f"@{MARK}{MISNAMED}@{MARK}{TEST}",
    "class": f"class LoanTests:\n    @{MARK}{METHOD}",
    "marked-class": f"@{MARK}\nclass LoanTests:{METHOD}",
    "class-with-init": f"class TestA:\n    def __init__(self): pass\n    @{MARK}{METHOD}",
    "switched-off": f"class TestA:\n    __test__ = False\n    @{MARK}{METHOD}",
    "empty-class": f"@{MARK}\nclass TestA: pass",
    "nested": f"def test_outer():\n    assert 2 > 1\n    @{MARK}\n    def test_x(): assert 1 > 2",
    "shadowed": f"@{MARK}{TEST}{TEST}",
    "shadowed-by-its-twin": f"@{MARK}{TEST}@{MARK}{TEST}",
    "shadowed-class": f"class TestA:\n    @{MARK}{METHOD}class TestA:{METHOD}",
    "shadowed-by-a-value": f"@{MARK}{TEST}test_x = 1",
    "deleted": f"@{MARK}{TEST}del test_x",
    "overridden": f"class Base:\n    @{MARK}{METHOD}class TestA(Base):{METHOD}",
    "unused-mixin": f"import shared{TEST}---\nclass Contract:\n    @{MARK}{METHOD}",
    "false-condition": f"if not pytest:\n  @{MARK}\n  def test_x(): pass",
    "false-condition-alias": "from shared import covers\nif not pytest:"
    f'\n  @covers("ID")\n  def test_x(): pass{COVERS}',
    "overwritten": f"pytestmark = {MARK}\npytestmark = pytest.mark.filterwarnings('ignore'){TEST}",
    "overwritten-constant": "from shared import LOGIN, test_y\npytestmark = LOGIN\npytestmark = []"
    f"\ndel test_y{TEST}{CONSTANT}\n@LOGIN\ndef test_y(): pass",
    "overwritten-in-a-class": f"class TestA:\n    pytestmark = {MARK}\n    pytestmark = []{METHOD}",
    "misspelt": f"pytestmarks = [{MARK}]{TEST}",
    "no-tests": f"pytestmark = {MARK}",
    "no-at-sign": f"{MARK}{TEST}",
    "in-the-body": f"def test_x():\n    {MARK}\n    assert 2 > 1",
    "dropped": f"{DROPS}@wrap\n@{MARK}{TEST}",
    "lambda": f"test_x = {MARK}(lambda: None)",
    "param-as-a-value": f'@pytest.mark.parametrize("n", [{MARK}]){WITH_N}',
    "unused-params": f"CASES = [pytest.param(1, marks={MARK})]{TEST}",
    "alias": f'verifies = pytest.mark.req\n@verifies("ID"){MISNAMED}',
    "computed": f'@pytest.mark.req("ID" + "".strip()){MISNAMED}',
    "constant": f"from shared import LOGIN\n@LOGIN{MISNAMED}@LOGIN{TEST}{CONSTANT}",
    "helper": f'from shared import covers\n@covers("ID"){MISNAMED}{COVERS}',
    "decorator": f'from shared import covers\n@covers("ID"){MISNAMED}{DECORATES}',
    "fails-first": f"def test_x(request):\n    assert 1 > 2\n    request.node.add_marker({MARK})",
    "skips-first": f"def test_x(request):\n    pytest.skip()\n    request.node.add_marker({MARK})",
    "returns-first": f"def test_x(request):\n    if request: return\n    request.node.add_marker({MARK})",
    "fails-before-tagging": f'import shared\ndef test_x(request): shared.tag(request, "ID")\n'
    f'def test_y(request):\n    assert 1 > 2\n    shared.tag(request, "ID"){TAGS}',
    "alias-in-dead-code": "import shared\ndef test_x(request):\n    if request: return"
    f'\n    request.applymarker(shared.covers("ID")){COVERS}',
    "unused-fixture": f"@pytest.fixture\ndef n(request): request.applymarker({MARK}){TEST}",
}


def requirement_of(name):
    return f"R-{name.replace('-', '').upper()}-1"


def write_forms(project, forms):
    """Write a file for each form, and `test_first.py`, whose passing test has every requirement's marker."""
    ids = [requirement_of(name) for name in forms]
    project.write("pytest.ini", "[pytest]\npythonpath = support")
    project.spec(*ids)
    project.tests(f"@pytest.mark.req({ids})\ndef test_first(): assert 2 > 1", "test_first.py")
    for name, form in forms.items():
        stem = name.replace("-", "_")
        source = form.replace("ID", requirement_of(name)).replace("shared", f"{stem}_shared")
        own, _, shared = source.partition("---\n")
        project.tests(own, f"tests/test_{stem}.py")
        if shared:
            project.tests(shared, f"support/{stem}_shared.py")
