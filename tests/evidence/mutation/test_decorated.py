"""Decorated code is mutated, unless that breaks a test."""

import json
import shutil

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from evidence_projects import mutate, mutated_once

APP = """
    import contextlib, dataclasses, enum, functools, inspect, typing
    import click, pydantic

    ROUTES = {}
    SEEN = []

    def route(path, **options):
        return functools.partial(ROUTES.setdefault, path)

    def noted(function):
        SEEN.append((function.__name__, function.__qualname__, str(inspect.signature(function))))
        return function

    @route(
        "/price",  # The only one.

        about='''In
    cents''',
    )
    # Between two decorators.
    @noted
    def price(n, extra=1):
        return n * 2 + extra

    @click.command()
    @click.argument("n", type=int)
    def command(n):
        click.echo(n + 1)

    class Order(pydantic.BaseModel):
        size: int

        @pydantic.field_validator("size")
        @classmethod
        def bigger(cls, size):
            return size + 1

    @functools.lru_cache(maxsize=2)
    def cached(n):
        return n + 1

    @contextlib.contextmanager
    def opened(n):
        yield n + 1

    @contextlib.asynccontextmanager
    async def connected(n):
        yield n + 1

    @dataclasses.dataclass
    class Cart:
        n: int

        @property
        def total(self):
            return self.n + 1

        @total.setter
        @noted
        def total(self, value=3):
            self.n = value - 1

        @staticmethod
        @functools.cache
        def fee(n):
            return n + 1

    class Size(enum.Enum):
        SMALL = 4

        @property
        def next(self):
            return self.value + 1

    @functools.singledispatch
    def show(value): raise TypeError

    @show.register
    def _(value: int): return value + 1

    @show.register
    def _(value: float): return value - 1

    @typing.overload
    def either(n: int, step: int = 1) -> int: ...
    @typing.overload
    def either(n: float, step: int = 1) -> float: ...
    @noted
    def either(n, step=None):
        return n + 1

    def create_app():
        routes = {}

        @functools.partial(routes.setdefault, "/")
        def index(n):
            return n + 1

        return routes

    @functools.cache
    def excused(n):
        return n + 1  # pragma: no mutate

    @functools.cache
    def spared(n):  # pragma: no mutate block
        return n + 1
"""
CHECKS = {
    "ROUTE": 'app.ROUTES["/price"](2) == 5',
    "COMMAND": 'CliRunner().invoke(app.command, ["4"]).output == "5\\n"',
    "VALIDATOR": "app.Order(size=4).size == 5",
    "CACHE": "app.cached(4) == 5",
    "CONTEXT": "app.opened(4).__enter__() == 5",
    "ASYNC": "asyncio.run(app.connected(4).__aenter__()) == 5",
    "GETTER": "app.Cart(4).total == 5",
    "SETTER": "cart_of(6).n == 5",
    "STATIC": "app.Cart.fee(4) == 5",
    "ENUM": "app.Size.SMALL.next == 5",
    "DISPATCH": "app.show(4) == 5",
    "LATER": "app.show(6.0) == 5",
    "OVERLOAD": "app.either(4) == 5",
    "FACTORY": 'app.create_app()["/"](4) == 5',
}
OTHER_TESTS = """
def cart_of(total):
    cart = app.Cart(0)
    cart.total = total
    return cart
@pytest.mark.req("NAMES-1")
def test_names():
    assert app.SEEN == [
        ("price", "price", "(n, extra=1)"),
        ("total", "Cart.total", "(self, value=3)"),
        ("either", "either", "(n, step=None)"),
    ]
@pytest.mark.req("PRAGMA-1")
def test_pragma(): assert app.excused(4) == app.spared(4)
@pytest.mark.req("SMOKE-1")
def test_smoke():
    app.ROUTES["/price"](2), app.Cart(4).total, app.show(4), app.show(6.0), app.create_app()["/"](4)
    app.Cart(4).total = 6
"""


def write_app(project):
    project.spec(*(f"{kind}-1" for kind in [*CHECKS, "NAMES", "PRAGMA", "SMOKE"]))
    project.write("app.py", APP)
    source = "import asyncio, app\nfrom click.testing import CliRunner\n"
    for kind, check in CHECKS.items():
        source += f'@pytest.mark.req("{kind}-1")\ndef test_{kind.lower()}(): assert {check}\n'
    project.tests(source + OTHER_TESTS)


@pytest.fixture
def app(tmp_path_factory):
    return mutated_once(tmp_path_factory, "mutated-app", write_app)


@pytest.mark.req("REQ-MUTATE-13")
def test_each_kind_of_decorated_code_is_mutated(app):
    run = app.run
    assert (run.data["set_aside"], run.data["not_rewritten"]) == ([], [])
    sensitive = {key for key, result in run.results.items() if result == "sensitive"}
    assert sensitive == {f"{kind}-1" for kind in CHECKS}
    assert (run.results["SMOKE-1"], run.rows["PRAGMA-1"]["mutants"]) == ("hollow", {})


@pytest.mark.req("REQ-MUTATE-13")
def test_survivors_have_their_real_lines_and_names(app):
    lines = (app.project.root / "app.py").read_text().splitlines()
    added = set()
    for survivor in app.run.data["survivors"]:
        before, after = survivor["diff"].splitlines()[3:]
        assert before == f"-{lines[survivor['line'] - 1]}"
        assert "@" not in before
        added.add(after[1:].strip())
    assert added >= {
        "def price(n, extra=2):",
        "return self.n - 1",
        "def total(self, value=4):",
        "self.n = value + 1",
        "def _(value: int): return value + 2",
        "def _(value: float): return value - 2",
        "return n + 2",
    }


@pytest.mark.req("REQ-MUTATE-10", "REQ-MUTATE-13")
def test_a_getter_moves_with_its_survivors_and_an_edit_of_it_outdates(app, project):
    shutil.copytree(app.project.root, project.root, dirs_exist_ok=True)

    def getters_lines(run):
        return {each["line"] for each in run.data["survivors"] if "return self.n + 1" in each["diff"]}

    project.edit("app.py", "class Cart:", "class Cart:\n    # Moved.")
    moved = mutate(project)
    assert (moved.redone, getters_lines(moved)) == ([], {line + 1 for line in getters_lines(app.run)})
    project.edit("app.py", "return self.n + 1", "return 1 + self.n")
    assert project.trace().requirement("GETTER-1")["mutation"]["outdated"] == "app.py has changed"


FRAGILE = """
    import functools

    def arity(function):
        function.arity = function.__code__.co_argcount
        return function

    @arity
    def counted(a, b):
        return a + b

    @functools.cache
    def sound(n):
        return n + 1

    class Box:
        @property
        def size(self):
            return 4 + 1
"""
FRAGILE_TESTS = """
    import inspect, fragile

    @pytest.mark.req("R-1")
    def test_arity(): assert fragile.counted.arity == 2 and fragile.counted(1, 2) == 3
    @pytest.mark.req("R-2")
    def test_sound(): assert fragile.sound(4) == 5
    @pytest.mark.req("R-3")
    def test_members():
        assert fragile.Box().size == 5
        assert [name for name in vars(fragile.Box) if name[0] != "_"] == ["size"]
    @pytest.mark.req("R-4")
    def test_source(): assert "mutmut" not in inspect.getsource(fragile)
"""


@pytest.mark.req("REQ-MUTATE-14")
def test_a_rewrite_that_breaks_a_test_is_dropped_and_listed(project):
    project.spec("R-1", "R-2", "R-3", "R-4")
    project.write("fragile.py", FRAGILE)
    project.tests(FRAGILE_TESTS)
    run = mutate(project)
    assert [key for key, result in run.results.items() if result == "sensitive"] == ["R-2"]
    assert [test["nodeid"] for test in run.data["set_aside"]] == ["tests/test_it.py::test_source"]
    assert [
        (each["path"], each["function"], each["reason"].split()[0]) for each in run.data["not_rewritten"]
    ] == [
        ("fragile.py", "Box.size", "tests/test_it.py::test_members"),
        ("fragile.py", "counted", "tests/test_it.py::test_arity"),
    ]
    stored = json.loads((project.root / ".codegenie/evidence/mutation.json").read_text())
    jsonschema.validate(stored, load_schema("mutation"))
    text = project.codegenie("mutate", "--select=R-1").words
    assert "Did not mutate counted in fragile.py: tests/test_it.py::test_arity fails when it is" in text
    assert ("Box.size" in text, "reused 1 result" in text) == (False, True)


@pytest.mark.req("REQ-MUTATE-14")
def test_a_rewrite_that_breaks_an_import_in_conftest_is_dropped(project):
    project.spec("R-1")
    project.write("fragile.py", FRAGILE.replace("function.arity =", "1 / function.__code__.co_argcount; _ ="))
    project.write("conftest.py", "import fragile")
    project.tests("""
        from fragile import counted, sound
        @pytest.mark.req("R-1")
        def test_it(): assert sound(counted(1, 3)) == 5
    """)
    run = mutate(project)
    assert (run.results, run.data["set_aside"]) == ({"R-1": "sensitive"}, [])
    assert [each["function"] for each in run.data["not_rewritten"]] == ["counted"]


GUARDED = """
    import functools

    def at_least(least):
        def decorate(view):
            @functools.wraps(view)
            def guarded(age):
                if age < least:
                    return {"status": 403, "reason": "too young"}
                return view(age)
            return guarded
        return decorate

    @at_least(18)
    def shop(age):
        return "open"

    def create_app():
        routes = {}

        @functools.partial(routes.setdefault, "/")
        def index(n):
            return sum([n for _ in "a"]) + 1

        return routes

    APP = create_app()
"""


@pytest.mark.req("REQ-MUTATE-12", "REQ-MUTATE-15")
def test_inner_functions_that_were_made_on_import(project):
    project.spec("GUARD-1", "SMOKE-1", "EARLY-1", "LATE-1")
    project.write("web.py", GUARDED)
    project.tests("""
        import web
        @pytest.mark.req("GUARD-1")
        def test_guard(): assert web.shop(17) == {"status": 403, "reason": "too young"}
        @pytest.mark.req("SMOKE-1")
        def test_smoke(): web.shop(17)
        @pytest.mark.req("EARLY-1")
        def test_early(): assert web.APP["/"](4) == 5
        @pytest.mark.req("LATE-1")
        def test_late(): assert web.create_app()["/"](4) == 5
    """)
    narrowed = mutate(project, "--select=GUARD-1").rows["GUARD-1"]
    run = mutate(project, "--force")
    assert run.rows["GUARD-1"] == narrowed
    assert run.results == {
        "GUARD-1": "sensitive",
        "SMOKE-1": "hollow",
        "EARLY-1": "sensitive",
        "LATE-1": "sensitive",
    }
    assert run.rows["EARLY-1"]["assertion_kills"] == run.rows["LATE-1"]["assertion_kills"]
