"""`codegenie red --stub-new`: tests of names that the base lacks."""

import pytest

from evidence_projects import red

SHOP_BEFORE = """
    import dataclasses, enum
    ROUTES = {}
    def route(path):
        return lambda function: ROUTES.setdefault(path, function)
    def price(n): return n * 3
    def old_home(n): return n + 100
    class Size(enum.Enum):
        SMALL = enum.auto()
    @dataclasses.dataclass
    class Cart:
        count: int = 0
        @property
        def label(self): return "cart"
"""
SHOP_AFTER = """
    from __future__ import annotations
    import contextlib, dataclasses, enum, functools
    from typing import TYPE_CHECKING
    if TYPE_CHECKING:
        from absent import Money
    ROUTES = {}
    LIMIT = 10
    def route(path):
        return lambda function: ROUTES.setdefault(path, function)
    def price(n, discount=0): return n * 3 - discount
    def new_home(n): return n + 100
    def dose(kg, limit=LIMIT) -> Money: return min(limit, kg * 2)
    def parse(text): return {"text": text}
    async def fetch(): return 7
    def numbers(): yield 1
    def logged(function):
        @functools.wraps(function)
        def wrapper(*args): return function(*args)
        return wrapper
    @logged
    def tax(n): return n + 1
    @route("/total")
    def total(): return 5
    @functools.cache
    def table(): return [1, 2]
    @contextlib.contextmanager
    def opened(): yield "door"
    class Size(enum.Enum):
        SMALL = enum.auto()
        LARGE = enum.auto()
    @dataclasses.dataclass
    class Cart:
        owner: str
        count: int = 0
        @property
        def label(self): return self.__dict__.get("name", "cart")
        @label.setter
        def label(self, name): self.__dict__["name"] = name
        def double(self): return self.count * 2
        @classmethod
        def full(cls): return cls("ann", 9)
    class Till:
        def __init__(self): self.coins = [1]
"""


def start_from(project, files):
    project.spec("R-1")
    for name, content in files.items():
        project.write(name, content)
    project.commit()


@pytest.mark.req("REQ-RED-08")
def test_new_names_in_an_old_module(project):
    start_from(project, {"shop.py": SHOP_BEFORE})
    project.write("shop.py", SHOP_AFTER)
    project.tests("""
        import asyncio
        import shop
        from shop import Cart, Size, Till, dose
        pytestmark = pytest.mark.req("R-1")
        def test_function(): assert dose(500) == shop.LIMIT
        def test_result_is_used(): assert shop.parse("a")["text"] == "a"
        def test_async(): assert asyncio.run(shop.fetch()) == 7
        def test_generator(): assert list(shop.numbers()) == [1]
        def test_new_decorator(): assert shop.tax(1) == 2
        def test_route(): assert shop.ROUTES["/total"]() == 5
        def test_cached(): assert shop.table()[0] == 1
        def test_cached_again(): assert shop.table()[1] == 2
        def test_context():
            with shop.opened() as door: assert door == "door"
        def test_method(): assert Cart(owner=Size.LARGE, count=2).double() == 4
        def test_classmethod(): assert Cart.full() == Cart(owner="ann", count=9)
        def test_setter():
            cart = Cart(owner="ann")
            cart.label = "mine"
            assert cart.label == "mine"
        def test_class(): assert Till().coins == [1]
        def test_parameter(): assert shop.price(2, 1) == 5

        def test_weak_call(): dose(500)
        def test_weak_check(): assert dose(500) != 11
        def test_weak_exists(): assert callable(dose)
        def test_weak_moved(): assert shop.new_home(1) == 101
        def test_weak_parameter(): assert shop.price(2, discount=0) == 6
        def test_unchecked(): shop.parse("a")["text"]
    """)
    before = project.snapshot()
    run = red(project, "--stub-new")
    assert run.results.pop("test_unchecked") == "wrong-reason"
    weak = [name for name in run.results if "weak" in name]
    real = [name for name in run.results if "weak" not in name]
    assert (len(weak), len(real)) == (5, 14)
    assert run.results == dict.fromkeys(real, "proven") | dict.fromkeys(weak, "passes-on-base")
    assert run.rows["test_weak_call"]["reason"] == "it passes with the new functions empty"
    assert (run.envelope["data"]["stubbed"], project.snapshot()) == (["shop.py"], before)


@pytest.mark.req("REQ-RED-08")
def test_new_modules_packages_and_exports(project):
    exports = "from .old import one\nfrom .stars import *\n"
    stars = "__all__ = ['two']\ndef two(): return 2\n"
    start_from(
        project, {"pkg/__init__.py": exports, "pkg/old.py": "def one(): return 1", "pkg/stars.py": stars}
    )
    project.write("pkg/__init__.py", f"{exports}from .sub.deep import four\n")
    project.write("pkg/stars.py", stars.replace("'two'", "'two', 'three'") + "def three(): return 3\n")
    project.write("pkg/sub/__init__.py", "")
    project.write("pkg/sub/four.txt", "4")
    deep = """\ufeffimport pathlib
def load(): return int(pathlib.Path(__file__).with_name("four.txt").read_text())
FOUR = load() + 0
def four(): return FOUR
"""
    project.write("pkg/sub/deep.py", deep.replace("\n", "\r\n").encode())
    project.write("tool.py", "def main(): print('five')\nif __name__ == '__main__': main()\n")
    project.tests("""
        import subprocess, sys
        from pkg import four, three
        pytestmark = pytest.mark.req("R-1")
        def test_star(): assert three() == 3
        def test_package(): assert four() == 4
        def test_child():
            import tool
            assert subprocess.check_output([sys.executable, tool.__file__], env={}) == b"five\\n"
    """)
    assert set(red(project).results.values()) == {"wrong-reason"}
    run = project.codegenie("red", "--base=HEAD", "--stub-new")
    assert (run.status, "3 of 3 tests held" in run.words) == (0, True)
    assert "Given stubs: pkg/__init__.py, pkg/stars.py" in run.words
    assert "with the new functions empty: AssertionError: assert None == 4" in run.words


@pytest.mark.req("REQ-RED-08")
def test_a_fixture_that_needs_the_new_code(project):
    start_from(project, {"app.py": ""})
    project.write("app.py", "def create():\n    def greet(): return 'hello'\n    return {'greet': greet}\n")
    project.tests("""
        import app
        pytestmark = pytest.mark.req("R-1")
        @pytest.fixture
        def greet(): return app.create()["greet"]
        @pytest.fixture
        def made(): return app.create()
        def test_uses_it(greet): assert greet() == "hello"
        def test_checks_it(made): assert made != None and "greet" in made
        def test_only_has_it(greet): assert greet
    """)
    proven = dict.fromkeys(["test_uses_it", "test_checks_it"], "proven")
    assert red(project, "--stub-new").results == proven | {"test_only_has_it": "passes-on-base"}


@pytest.mark.req("REQ-RED-08")
def test_a_stub_hides_no_behaviour_that_the_base_had(project):
    classes = "class Base:\n    def name(self): return 'a'\nclass Child(Base):\n"
    start_from(project, {"kinds.py": f"{classes}    pass\n"})
    project.write("kinds.py", f"{classes}    def name(self): return chr(97)\ndef new(): return 1\n")
    project.tests("""
        import kinds
        pytestmark = pytest.mark.req("R-1")
        def test_inherited(): assert kinds.Child().name() == "a"
        def test_new(): assert kinds.new() == 1
    """)
    assert red(project, "--stub-new").results == {"test_inherited": "passes-on-base", "test_new": "proven"}
