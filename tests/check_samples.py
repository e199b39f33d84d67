"""Tests that pass on `LIBRARY`, each named for whether it ran a check that could have failed it.

`real` ones did. `shown` ones did not, as their source alone shows, and `hollow` ones did not either.
"""

LIBRARY = """
    import asyncio, warnings
    LIMIT = 128
    NAMES = ["a", "b"]
    KIND = dict
    def install(function): globals()["installed"] = function
    def double(n): return n * 2
    def expired(): return []
    def send(text): return "sent"
    def notify(text): return send(text.upper())
    def fill(items): items.append(1)
    def each(callback): callback(1)
    def skip(callback): return None
    def attempt(service):
        try: return service.fetch()
        except ConnectionError: return None
    def validate(n): return n > 0
    def warn(): warnings.warn("old", DeprecationWarning)
    def tag(kind):
        kind.label = "x"
        return kind
    async def later(n): return n
    class Cart:
        def __init__(self): self.items = []
        def total(self): return len(self.items)
        def verify(self): return True
"""
HELPERS = """
    def same(a, b):
        assert a == b
    def assert_nothing(a):
        pass
    def expected_double(n):
        return n + n
    def real_double(n):
        import lib
        return lib.double(n)
"""
SUPPORT = "def holds(value):\n    assert value\n"
CONFTEST = """
    import pytest, lib
    @pytest.fixture(autouse=True)
    def no_leak():
        yield
        assert lib.LIMIT
    def pytest_runtest_teardown(item):
        assert lib.LIMIT
    @pytest.fixture
    def user(): return {"name": "Ada"}
    @pytest.fixture
    def doubled(): return lib.double(2)
    @pytest.fixture(scope="module")
    def checked_once():
        assert lib.double(1) == 2
    @pytest.fixture
    def watched():
        yield
        assert lib.double(1) == 2
    @pytest.fixture
    def items(): return []
    @pytest.fixture
    def filled(items): lib.fill(items)
"""
TESTS = """
    import asyncio, contextlib, gc, json, math, subprocess, sys, threading, unittest, weakref
    from unittest import mock
    from unittest.mock import Mock, patch
    import jsonschema
    from hypothesis import given, settings, strategies
    import helpers, lib, support
    from lib import KIND, LIMIT, double

    EXPECTED = 128
    COMPUTED = lib.double(2)
    SEEN = []

    class Fake:
        def __init__(self): self.got = []
        def take(self, n): self.got.append(n)
    class Offline:
        def fetch(self):
            if self: raise ConnectionError

    def test_shown_empty(): pass
    def test_shown_call(): lib.double(1)
    def test_shown_true(): lib.double(1); assert True
    def test_shown_constant():
        limit = 128
        lib.double(limit)
        assert limit == 128
    def test_shown_literals():
        prices = {"a": 1}
        assert prices["a"] + 1 == 2
    def test_shown_itself():
        result = lib.double(1)
        assert result == result
    def test_shown_or_true(): assert lib.double(1) == 5 or True
    def test_shown_either():
        result = lib.double(1)
        assert result is None or result is not None
    def test_shown_length(): assert len(lib.expired()) >= 0
    def test_shown_tuple():
        assert (lib.double(1) == 5, "it doubles")
    def test_shown_false_branch():
        if False:
            assert lib.double(1) == 5
    def test_shown_after_return():
        lib.double(1)
        return
        assert lib.double(1) == 5
    def test_shown_swallowed():
        try:
            assert lib.double(1) == 5
        except AssertionError as error:
            print(error)
    def test_shown_skipping():
        try:
            assert lib.double(1) == 2
        except Exception:
            pytest.skip("not here")
    def test_shown_suppressed():
        with contextlib.suppress(Exception):
            assert lib.double(1) == 5
    def test_shown_mock():
        service = Mock()
        service.fetch.return_value = 5
        assert service.fetch() == 5
    def test_shown_patched():
        with patch("lib.double", return_value=5):
            assert lib.double(1) == 5
    def test_hollow_never_called():
        def inner(): assert lib.double(1) == 5
    def test_hollow_empty_loop():
        for name in lib.expired():
            assert name == "nonsense"
    def test_hollow_all_of_none(): assert all(name == "nonsense" for name in lib.expired())
    def test_hollow_branch():
        if lib.double(1) == 5:
            assert lib.double(2) == 9
    def test_hollow_module_constant(): assert EXPECTED == 128
    def test_hollow_standard_tools(): assert json.loads(json.dumps([math.floor(2.5)])) == [len("ab")]
    def test_hollow_copy_of_the_code():
        def twice(n): return n * 2
        assert twice(2) == 4 == helpers.expected_double(2)
    def test_hollow_fake():
        fake = Fake()
        fake.take(1)
        assert fake.got == [1]
    @pytest.mark.parametrize(("n", "twice"), [(1, 2)])
    def test_hollow_parameters(n, twice):
        lib.double(n)
        assert n * 2 == twice
    @settings(max_examples=3, database=None)
    @given(n=strategies.integers())
    def test_hollow_property(n): assert n + 0 == n
    def test_hollow_fixture(user): assert user["name"] == "Ada"
    def test_hollow_helper(): helpers.same(1, 1)
    def test_hollow_empty_helper(): helpers.assert_nothing(lib.double(1))
    def test_hollow_swallowed_helper():
        try:
            helpers.same(lib.double(1), 5)
        except Exception:
            pass
    def test_hollow_swallowed_guard():
        try:
            lib.double(1)
            assert False
        except Exception:
            pass
    @pytest.mark.filterwarnings("ignore")
    def test_hollow_thread():
        thread = threading.Thread(target=lambda: helpers.same(lib.double(1), 2))
        thread.start()
        thread.join()
    def test_hollow_patched_earlier():
        with patch.object(lib.Cart, "total", return_value=5):
            cart = lib.Cart()
            total = cart.total()
        assert total == 5
    @patch("lib.double", autospec=True)
    def test_hollow_autospec(doubling):
        doubling.return_value = 5
        assert lib.double(1) == 5
        doubling.assert_called_once_with(1)
    def test_hollow_own_call():
        with patch("lib.send") as sending:
            lib.send("a")
            sending.assert_called_once_with("a")
            assert sending.call_count == 1
    def test_hollow_own_call_with_a_fixture(tmp_path):
        with patch("lib.send", return_value=5) as sending:
            lib.send(tmp_path)
        sending.assert_called_once_with(tmp_path)
    def test_hollow_told_to_raise():
        with mock.patch("lib.double", side_effect=ValueError), pytest.raises(ValueError):
            lib.double(1)
    def test_hollow_raises_itself():
        with pytest.raises(ValueError):
            lib.double(1)
            raise ValueError
    def test_hollow_stand_in(monkeypatch):
        monkeypatch.setattr(lib, "double", lambda n: 5)
        assert lib.double(1) == 5
    def test_hollow_patched_constant(monkeypatch):
        monkeypatch.setattr(lib, "LIMIT", 5)
        assert lib.LIMIT == 5
    def test_hollow_fakes_error(): lib.attempt(Offline())
    def test_shown_production_names(): lib.validate(1)
    def test_hollow_production_method(): lib.Cart().verify()
    class Case(unittest.TestCase):
        def test_shown_case(self):
            lib.double(1)
            self.assertEqual(1, 1)
            self.assertTrue(True)
        def test_real_case(self): self.assertEqual(lib.double(1), 2)
        def test_real_case_raises(self): self.assertRaises(TypeError, lib.double, None)
        def test_real_case_subtest(self):
            with self.subTest(1), self.assertRaises(TypeError):
                lib.double(None)

    def test_real_value(): assert lib.double(1) == 2
    def test_real_constant(): assert lib.LIMIT == 128
    def test_real_imported_constant(): assert LIMIT == 128
    def test_real_imported_type(): assert KIND is dict
    def test_real_installed():
        lib.install(lambda: 5)
        assert lib.installed() == 5
    def test_real_without_frames(monkeypatch):
        monkeypatch.delattr(sys, "_getframe")
        assert lib.double(1) == 2
    class TestMadeByMethod:
        Cart = lib.Cart
        @pytest.fixture
        def cart(self): return self.Cart()
        def test_real_method_fixture(self, cart): assert cart.items == []
    def test_real_computed(): assert COMPUTED == 4
    def test_real_local_import():
        from lib import LIMIT as limit
        assert limit == 128
    def test_real_second():
        assert True
        assert double(1) == 2
    def test_real_all(): assert all(name.islower() for name in lib.NAMES)
    def test_real_changed():
        items = []
        lib.fill(items)
        assert items == [1]
    def test_real_alias():
        items = []
        box = {"items": items}
        lib.fill(box["items"])
        assert items == [1]
    def test_real_callback():
        calls = 0
        def count(n):
            nonlocal calls
            calls += n
        lib.each(count)
        assert calls == 1
    def test_real_lambda():
        seen = []
        lib.each(lambda n: seen.append(n))
        assert seen == [1]
    def test_real_global():
        lib.each(SEEN.append)
        assert SEEN == [1]
    def test_real_fake():
        fake = Fake()
        lib.each(fake.take)
        assert fake.got == [1]
    def test_real_flag():
        raised = False
        try:
            lib.double(None)
        except TypeError:
            raised = True
        assert raised
    def test_real_count():
        count = 0
        for _ in lib.NAMES:
            count += 1
        assert count == 2
    def test_real_break():
        for n in range(5):
            if lib.validate(n): break
        assert n == 1
    def test_real_decorated():
        @lib.tag
        class Thing: pass
        assert Thing().label == "x"
    def test_real_file(tmp_path):
        (tmp_path / "a").write_text(lib.send("a"))
        assert (tmp_path / "a").read_text() == "sent"
    def test_real_raises():
        with pytest.raises(TypeError): lib.double(None)
    def test_real_raises_despite_handler():
        try:
            with pytest.raises(TypeError): lib.double(None)
        except Exception:
            pass
    def test_real_warns():
        with pytest.warns(DeprecationWarning): lib.warn()
    def test_real_guard():
        if lib.double(1) != 2: pytest.fail("wrong")
    def test_real_own_raise():
        if lib.double(1) != 2: raise ValueError
    def test_real_or_fail(): lib.double(1) or pytest.fail("none")
    def test_real_search():
        for name in lib.NAMES:
            if name == "b": return
        assert False
    def test_real_must_raise():
        try:
            lib.double(None)
        except TypeError:
            pass
        else:
            raise AssertionError
    def test_real_trap():
        def never(n): raise AssertionError
        lib.skip(never)
    def test_real_lambda_trap(): lib.skip(lambda n: pytest.fail("called"))
    def test_real_check_in_callback(): lib.each(lambda n: helpers.same(n, 1))
    def test_real_raised_again():
        try:
            assert lib.double(1) == 2
        except AssertionError:
            raise
    def test_real_gathered():
        errors = []
        try:
            assert lib.double(1) == 2
        except AssertionError as error:
            errors.append(error)
        assert not errors
    def test_real_other_handler():
        try:
            assert lib.double(1) == 2
        except KeyError:
            pass
    def test_real_mock():
        with patch("lib.send") as sending:
            lib.notify("a")
        sending.assert_called_once_with("A")
    def test_real_passed_through():
        with patch("lib.send", return_value=5):
            assert lib.notify("a") == 5
    def test_real_given_mock():
        callback = Mock()
        lib.skip(callback)
        assert not callback.called
    def test_real_wrapping():
        with patch("lib.double", wraps=lib.double):
            assert lib.double(1) == 2
    def test_real_spy(monkeypatch):
        sent = []
        monkeypatch.setattr(lib, "send", sent.append)
        lib.notify("a")
        assert sent == ["A"]
    def test_real_helper():
        helpers.same(1, 1)
        helpers.same(lib.double(1), 2)
    def test_real_through_helper(): assert helpers.real_double(1) == 2
    def test_real_helper_among_production(): support.holds(lib.double(1))
    def test_real_fixture(doubled): assert doubled == 4
    def test_real_fixture_changed(items, filled): assert items == [1]
    def test_real_shared_fixture(checked_once): pass
    def test_real_shared_fixture_again(checked_once): pass
    def test_real_teardown(watched): pass
    @pytest.mark.parametrize("name", lib.NAMES)
    def test_real_parameters(name): assert name.islower()
    @settings(max_examples=3, database=None)
    @given(strategies.integers())
    def test_real_property(n): assert lib.double(n) == n + n
    def test_real_async():
        async def main(): assert await lib.later(1) == 1
        asyncio.run(main())
    def test_real_library(): jsonschema.validate(lib.double(1), {"type": "integer"})
    def test_real_process(): subprocess.run([sys.executable, "-V"], check=True)
    def test_real_freed():
        cart = lib.Cart()
        assert cart.total() == 0
        reference = weakref.ref(cart)
        del cart
        assert reference() is None
    @pytest.mark.peak_memory("8 KiB")
    def test_real_marker(): lib.double(1)
"""
