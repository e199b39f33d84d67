import importlib
import math
import re
import sys

import pytest

from pytest_codegenie import FILE_READS, assert_source_forbids


def hits(target, *rules, **options):
    try:
        assert_source_forbids(target, *rules, **options)
    except AssertionError as error:
        return re.findall(r"(\w+\.py:\d+): ", str(error))
    return []


@pytest.mark.req("REQ-KIT-04")
@pytest.mark.parametrize(
    ("rule", "source", "lines"),
    [
        ("os.open", "import os\nos.open(p)\nf = [os.open]", [2, 3]),
        ("os.open", "import os as o\no.open(p)", [2]),
        ("os.open", "from os import open as o\no(p)", [1, 2]),
        ("os.open", "from os import *\nopen(p)\nclose(p)", [2]),
        ("os.open", "import os.path\nsystem = os\nsystem.open(p)", [3]),
        ("os.open", "def f():\n    import os\n    return getattr(os, 'open')", [3]),
        ("os.open", "__import__('os').open(p)", [1]),
        ("os.open", '"os.open"\nimport os  # os.open\nos.openpty()\nmine.os.open()', []),
        ("os.open", "import os\ndef f(os): os.open()", []),
        ("open", "open(p)\nimport builtins, io\nbuiltins.open(p)\nio.open(p)", [1, 3, 4]),
        ("open", "def f(open=open):\n    open(p)", [1]),
        ("open", "open = open\nopen(p)", [1, 2]),
        ("open", "class A:\n    def open(self): pass\n    def f(self): open(p)", [3]),
        ("open", "def open(): pass\nopen()\ndoor.open()\nf(open=1)", []),
        (".read_text", "p.read_text()\n(a\n  .b\n  .read_text())\nread_text()\np.read_texts()", [1, 4]),
        (".read_text", "getattr(p, 'read_text')", [1]),
        (
            "pathlib.Path.open",
            "from pathlib import Path\np = Path(x)\np.open()\nPath(x).open()\n"
            "(q / 'a').open()\nimport gzip\ngzip.open()",
            [3, 4, 5],
        ),
        ("Path.open", "import pathlib\npathlib.Path.open(p)", [2]),
        ("subprocess", "import subprocess as s\nfrom subprocess import run\nimport subprocess_tee", [1, 2]),
        (
            "urllib",
            "import urllib.request\nimport importlib\nimportlib.import_module('urllib.parse')",
            [1, 3],
        ),
        ("urllib.request", "from urllib import request, parse\nparse.quote(x)", [1]),
        ("datetime.now", "from datetime import datetime as d\nd.now()", [2]),
        ("np.load", "import numpy as np\nnp.load(x)", [2]),
        ("read_text", "p.read_text()", [1]),
        ("open", "from codecs import open\nopen(x)", [2]),
        ("helper", "def helper(): pass\ndef f(): helper()", [2]),
    ],
)
def test_hits(project, rule, source, lines):
    assert hits(project.write("m.py", source), rule) == [f"m.py:{line}" for line in lines]


@pytest.mark.req("REQ-KIT-04")
def test_message_substrings_and_preset(project, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write("m.py", "import os  # not os.open\nos.openpty()\ntext = p.read_bytes()\nopen(p)")
    with pytest.raises(AssertionError) as failure:
        assert_source_forbids("m.py", FILE_READS)
    assert str(failure.value).splitlines() == [
        "2 forbidden uses:",
        "  m.py:3: .read_bytes: text = p.read_bytes()",
        "  m.py:4: open: open(p)",
    ]
    assert hits("m.py", "os.open", substring=True) == ["m.py:1", "m.py:2"]


@pytest.fixture
def shop(project, monkeypatch):
    project.write("shop/__init__.py", "")
    project.write("shop/db/raw.py", "open('never imported')")
    project.write(
        "shop/cart.py",
        """
        import functools
        from os import open as raw
        from . import db

        @functools.cache
        def dirty():
            return raw

        def clean():
            "No open() here."

        class Cart:
            @property
            def total(self): return 0
            @total.setter
            def total(self, value): raw(value)

        def bare(function): return lambda: function()
        @bare
        def hidden(): return open
        """,
    )
    monkeypatch.syspath_prepend(project.root)
    yield importlib.import_module("shop.cart")
    for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
        del sys.modules[name]


@pytest.mark.req("REQ-KIT-05")
def test_targets(project, shop):
    rules = ("open", "os.open")
    assert hits(shop.clean, *rules) == []
    assert hits(shop.dirty, *rules) == ["cart.py:7"]
    assert hits(shop.Cart, *rules) == hits(shop.Cart.total, *rules) == ["cart.py:16"]
    assert hits(shop.hidden, *rules) == ["cart.py:20"]
    assert hits(shop, *rules) == ["cart.py:2", "cart.py:7", "cart.py:16", "cart.py:20"]
    assert (
        hits(sys.modules["shop"], "open") == hits(project.root / "shop", "open") == ["cart.py:20", "raw.py:1"]
    )
    assert hits(shop, "shop.db") == ["cart.py:3"]


@pytest.mark.req("REQ-KIT-05")
def test_a_check_that_cannot_fail_is_an_error(project):
    good, broken = project.write("good.py", "x = 1"), project.write("broken.py", "def (")
    (project.root / "empty").mkdir()
    for target in (math, sys, len, 7, eval("lambda: 1"), "gone.py", project.root / "empty"):
        with pytest.raises(ValueError, match="no Python source"):
            assert_source_forbids(target, "open")
    with pytest.raises(ValueError, match=r"broken\.py:1 cannot be checked"):
        assert_source_forbids(broken, "open")
    with pytest.raises(ValueError, match="Nothing is forbidden"):
        assert_source_forbids(good)
    with pytest.raises(ValueError, match="pass substring=True"):
        assert_source_forbids(good, "open(")
