"""A project with a requirement for each way in which a test can rest on code, and its map."""

from evidence_projects import use_plain_pytest

FILES = {
    "shop/__init__.py": "",
    "shop/log.py": "def log(text):\n    return text.strip()\n",
    "shop/tax.py": """
        from .log import log
        RATE = 5
        def tax(n, extra=0):
            log("tax")
            return n / RATE + extra
        def discount(n): return log("off") and n - 2
        def export(n):
            return str(n)
        def later():
            raise NotImplementedError
    """,
    "shop/cart.py": """
        def table():
            return {"fee": 3}
        FEES = table()
        class Base:
            def total(self):
                return FEES["fee"]
        class Cart(Base):
            limit = 9
    """,
    "shop/kept.py": """
        import functools
        _ZONES = None
        def lookup():
            return 5
        @functools.cache
        def rate():
            return lookup()
        def read_zones():
            return ["eu"]
        def zones():
            global _ZONES
            if _ZONES is None:
                _ZONES = read_zones()
            return _ZONES
        def connect():
            return 7
        def in_thread():
            return 8
    """,
    "shop/tool.py": "def main():\n    return 0\n",
    "shop/prices.json": "[1]",
    "NOTES.md": "Read by a test.",
    "README.md": "Read by none.",
    "tests/helpers.py": "def two():\n    return 2\n",
    "tests/test_tax.py": """
        import pytest
        from helpers import two
        from shop import tax
        @pytest.mark.req("TAX-1")
        def test_tax(): assert tax.tax(10) == two()
        @pytest.mark.req("OFF-1")
        def test_discount(): assert tax.discount(10) == 8
    """,
    "tests/test_cart.py": """
        import pytest
        from shop.cart import Cart
        @pytest.mark.req("CART-1")
        def test_total(): assert Cart().total() == 3 < Cart.limit
    """,
    "tests/test_kept.py": """
        from concurrent.futures import ThreadPoolExecutor
        import pytest
        from shop import kept
        @pytest.fixture(scope="session")
        def db(): return kept.connect()
        def test_first(db): assert kept.rate() and kept.zones()
        @pytest.mark.req("DB-1")
        def test_db(db): assert db == 7
        @pytest.mark.req("RATE-1")
        def test_rate(): assert kept.rate() == 5
        @pytest.mark.req("ZONE-1")
        def test_zones(): assert kept.zones() == ["eu"]
        @pytest.mark.req("THREAD-1")
        def test_thread(): assert ThreadPoolExecutor().submit(kept.in_thread).result() == 8
    """,
    "tests/test_notes.py": """
        import pytest
        @pytest.mark.req("NOTE-1")
        def test_notes(pytestconfig): assert "test" in (pytestconfig.rootpath / "NOTES.md").read_text()
    """,
}
KEYS = ["CART-1", "DB-1", "NOTE-1", "OFF-1", "RATE-1", "TAX-1", "THREAD-1", "ZONE-1"]


def write_mapped_shop(project):
    """Write and commit the project. It has no map yet."""
    use_plain_pytest(project)
    project.spec(*KEYS)
    for name, content in FILES.items():
        project.write(name, content)
    project.commit()
    project.git("add", "--force", "shop/prices.json")
    project.git("commit", "-m", "data")
    return project


def impact(project, *args):
    """Run `codegenie impact`. The run gets the reasons by key, and the untraced functions."""
    run = project.codegenie("impact", "--base=HEAD", "--json", *args)
    assert run.status == 0, run.words
    run.data = run.envelope["data"]
    run.because = {each["key"]: " ".join(each["because"]) for each in run.data["requirements"]}
    run.untraced = [each["function"] for each in run.data["untraced"]]
    return run


def functions_of(run):
    """Return the names of each requirement's functions in a trace."""
    return {r["key"]: [each["function"] for each in r["code"]] for r in run.trace["requirements"]}
