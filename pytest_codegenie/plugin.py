"""The pytest entry point. Every pytest run imports it, so it imports nothing until tracing is asked for.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pathlib import Path

    from pytest_codegenie.kit.guidance import GuidanceTree
    from pytest_codegenie.kit.registry import SkillRegistry
    from pytest_codegenie.kit.tiers import SkillTiers

_MARKED_TRACES: pytest.StashKey[list[Path]] = pytest.StashKey()
_STARTED: pytest.StashKey[int] = pytest.StashKey()
_MARKER = (
    "req(*ids, spec=None, waive=None, characterization=False): "
    "link this test to the requirements or planned cases that it verifies."
)
_PROBE = (
    "probe(entry_point, category, caller=None, consequence=None, guard=None, dismissed=None): "
    "this test pushes the running system; see `codegenie probes`."
)
_PEAK_MEMORY = 'peak_memory(limit): fail if the test\'s allocations rise by more than this, such as "1 MiB".'
_OPTIONS = (
    ("--req-matrix", "store_true", None, "print the requirement matrix"),
    ("--req-spec", "append", "PATH", "file, folder or glob of specs; repeatable"),
    ("--req-report", "append", "KIND[:PATH]", "write a report, by default under reports/; repeatable"),
    ("--req-no-report", "store_true", None, "write no report, whatever the settings or addopts ask for"),
    ("--req-fail-under", "store", "N", "fail below N percent of requirements verified"),
    ("--req-strict", "store_true", None, "fail on an error finding or a requirement that is not verified"),
    ("--req-require", "store", "LEVEL", "the strict gate, at verified, checked or sensitive"),
    (
        "--req-baseline",
        "store",
        "TRACE",
        "fail only on a regression or a new gap against a baseline or trace",
    ),
    ("--req-no-gate", "store_true", None, "switch configured gates off, as for one shard"),
    ("--req-select", "append", "GLOB", "run and judge only these requirements; repeatable"),
    ("--req-where", "append", "KEY=VALUE", "run and judge only those of this level, method or attribute"),
    ("--req-changed", "store", "REF", "run and judge only requirements whose text or tests differ from REF"),
    ("--req-affected", "store", "REF", "run and judge only requirements that a change since REF can affect"),
    ("--req-code", "store_true", None, "record the functions that each test runs"),
    ("--req-label", "store", "NAME", "name this run in the trace"),
    ("--req-docstrings", "store_true", None, "also link defined IDs that a test's docstring names"),
)


def pytest_addoption(parser: pytest.Parser) -> None:
    """Declare our options."""
    group = parser.getgroup("codegenie", "requirements traceability (any of these turns tracing on)")
    for flag, action, metavar, text in _OPTIONS:
        if metavar:
            group.addoption(flag, action=action, default=None, metavar=metavar, help=text)
        else:
            group.addoption(flag, action=action, default=None, help=text)
    # For the runs that our commands start: it overrules what `addopts` selects and writes.
    group.addoption("--codegenie-job", help=argparse.SUPPRESS)


def _is_traced(options: argparse.Namespace) -> bool:
    """Return whether one of our options is given, and pytest is to do more than print information."""
    only_informs = ("help", "version", "markers", "showfixtures", "show_fixtures_per_test", "cacheshow")
    asked = any(getattr(options, flag[2:].replace("-", "_")) is not None for flag, *_ in _OPTIONS)
    return asked and not any(getattr(options, name, None) for name in only_informs)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Start what must come before any `conftest.py`: watching marks and checks, and a note on the trace."""
    # The clock that stamps files can be a tick behind.
    early_config.stash[_STARTED] = time.time_ns() - 10_000_000
    known = early_config.known_args_namespace
    if not _is_traced(known):
        return
    from pytest_codegenie.run.plain_imports import import_without_rewriting

    import_without_rewriting(early_config)
    from pytest_codegenie.run.early_settings import written_setting
    from pytest_codegenie.run.mark_log import mark_log_of
    from pytest_codegenie.run.watching_checks import watch_checks_if_required

    _, markers = written_setting(early_config, "markers")
    mark_log_of(early_config, frozenset({"req", *markers}))
    watch_checks_if_required(early_config, known.req_require)
    if known.req_code and not known.codegenie_job:
        from pytest_codegenie.run.code_recording import start_recording

        start_recording(early_config)
    if not known.codegenie_job and "PYTEST_XDIST_WORKER" not in os.environ:
        from pytest_codegenie.run.unfinished import mark_expected_traces

        early_config.stash[_MARKED_TRACES] = mark_expected_traces(early_config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """Keep a traced run from exiting 0 past its gates."""
    status = yield
    if status == pytest.ExitCode.OK and _is_traced(config.option):
        from pytest_codegenie.run.start import status_in_place_of_success

        return status_in_place_of_success(config)
    return status


def pytest_configure(config: pytest.Config) -> None:
    """Register our markers, and start tracing if it is asked for."""
    config.addinivalue_line("markers", _MARKER)
    config.addinivalue_line("markers", _PEAK_MEMORY)
    config.addinivalue_line("markers", _PROBE)
    marked = config.stash.get(_MARKED_TRACES, [])
    if _is_traced(config.option):
        from pytest_codegenie.run.plain_imports import import_without_rewriting

        import_without_rewriting(config)
        from pytest_codegenie.run.start import start_tracing

        start_tracing(config, marked, config.stash.get(_STARTED, time.time_ns()))
    elif marked:
        from pytest_codegenie.run.unfinished import correct_marks

        correct_marks(marked, [])


def pytest_sessionstart(session: pytest.Session) -> None:
    """Register the tags that are IDs, of which pytest-bdd makes markers. An untraced run needs them too."""
    if hasattr(session.config.hook, "pytest_bdd_apply_tag"):
        from pytest_codegenie.run.tag_markers import register_tags

        register_tags(session.config)


# Innermost, so that other plugins' work around the test does not count against it.
@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    """Hold a test to the limit of its `peak_memory` marker."""
    __tracebackhide__ = True
    mark = item.get_closest_marker("peak_memory")
    if mark is None:
        return (yield)
    from pytest_codegenie.kit.memory import assert_peak_memory

    limit = mark.args[0] if mark.args else mark.kwargs.get("limit", "")
    try:
        with assert_peak_memory(limit) as measured:
            return (yield)
    except AssertionError as error:
        if error is not measured.failure:
            raise
    # No frame of the test is left to show, only pluggy's.
    pytest.fail(str(measured.failure), pytrace=False)


@pytest.fixture
def skill_tiers(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> SkillTiers:
    """Empty user, repo and org tiers of skills. The home and working folders are redirected to them."""
    from pytest_codegenie.kit.tiers import SkillTiers

    tiers = SkillTiers(tmp_path_factory.mktemp("skill_tiers"))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tiers.home))
    monkeypatch.delenv("CODEGENIE_HOME", raising=False)
    monkeypatch.chdir(tiers.root)
    return tiers


@pytest.fixture(params=["user", "repo", "org"])
def skill_tier(request: pytest.FixtureRequest) -> str:
    """Runs the test once for each tier's name."""
    return str(request.param)


@pytest.fixture
def skill_registry(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator[SkillRegistry]:
    """A real HTTP server on loopback that serves a folder as GitHub's API would, and can misbehave."""
    from pytest_codegenie.kit.registry import SkillRegistry

    # A real token must not reach a test's log, nor a proxy stand between it and loopback.
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1", prepend=",")
    registry = SkillRegistry(tmp_path_factory.mktemp("skill_registry"))
    yield registry
    registry.close()


@pytest.fixture
def guidance_tree(tmp_path_factory: pytest.TempPathFactory) -> GuidanceTree:
    """An empty tree for guidance files, which measures what an agent harness loads of them."""
    from pytest_codegenie.kit.guidance import GuidanceTree

    return GuidanceTree(tmp_path_factory.mktemp("guidance_tree"), tmp_path_factory.mktemp("guidance_work"))
