"""The trace file: how a `Trace` is written as JSON, and read back."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_codegenie.errors import UsageError
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.specs.model import Case, Requirement
from pytest_codegenie.storage.unfinished import is_unfinished
from pytest_codegenie.storage.versioned import Format
from pytest_codegenie.trace.code_map import FunctionCode, StoredTest
from pytest_codegenie.trace.evidence_records import CodePlace
from pytest_codegenie.trace.model import Run, Summary, Trace, TracedCase, TracedRequirement, summarise

#: The fields that a file leaves out while they are empty.
_ONLY_WHERE_SET: dict[type, tuple[str, ...]] = {
    Requirement: ("titled_by_id", "passages", "lacking"),
    TracedRequirement: (
        "titled_by_id",
        "passages",
        "lacking",
        "lock_changes",
        "locked_by",
        "locked_at",
        "attestations",
        "verified_by",
    ),
    Case: ("manual",),
    TracedCase: ("manual",),
    Summary: ("attested",),
    Run: (
        "changed_since",
        "uncompared_files",
        "unexamined_files",
        "catalog_ids",
        "severity",
        "lost_markers",
        "followed_files",
        "spec_paths",
        "stale_traces",
        "project",
        "started",
        "environment",
        "parts",
        "rerun_with",
    ),
    Attempt: ("why_unchecked", "traceback"),
    Source: ("place",),
    Trace: ("files", "ignored_findings"),
    CodePlace: ("outdated",),
    FunctionCode: ("is_stub", "is_test"),
    StoredTest: ("outdated",),
}
#: The fields that a file leaves out while they are None.
_ONLY_WHERE_MEASURED: dict[type, tuple[str, ...]] = {
    Attempt: ("checked",),
    TracedRequirement: ("code",),
    Trace: ("untraced", "code_map"),
}


def _migrate(data: dict[str, Any]) -> None:
    for test in data["tests"]:
        for claim in test.get("claims", ()):
            if "metadata" in claim:
                claim["metadata"] = tuple(claim["metadata"].items())
    # A trace may have the ref only among its options.
    for option in data["run"].get("selection", ()):
        flag, _, ref = option.partition("=")
        if flag == "--req-changed":
            data["run"].setdefault("changed_since", ref)


TRACE_FORMAT = Format(
    schema="codegenie.trace/1",
    record=Trace,
    noun="trace",
    error_code="TRACE_INVALID",
    fix="Write it again with `pytest --req-report=json`.",
    migrate=_migrate,
)


def read_trace(file: Path) -> Trace:
    """Return the trace in a file, as it was judged when it was written."""
    if not os.path.exists(file):
        raise UsageError(f"There is no trace {file}.", "`pytest --req-report=json` writes one.")
    return parse_trace(file, TRACE_FORMAT.read_bytes(file))


def parse_trace(file: Path, content: bytes) -> Trace:
    """Return the trace in a file's content."""
    trace = TRACE_FORMAT.parse_json(file, content)
    summary = summarise(trace.requirements)
    if summary != trace.summary or not _references_resolve(trace):
        raise TRACE_FORMAT.error(
            f"{file}: Its requirements, tests and totals do not agree, as if it was edited."
        )
    trace.summary = summary  # In our order, if a tool has sorted the keys.
    return trace


def read_latest_trace(file: Path) -> Trace:
    """Return the trace in a file as that of the last run. It says so if that run did not write it."""
    trace = read_trace(file)
    if is_unfinished(file):
        trace.run.stale_traces = list(dict.fromkeys([*trace.run.stale_traces, file.as_posix()]))
    return trace


def read_part_of_trace(file: Path, wanted: Requirement) -> Trace:
    """Return a trace with only the requirements of this ID and spec, and their tests, which is quick."""

    def cut(data: dict[str, Any]) -> None:
        found = [r for r in data["requirements"] if r["id"] == wanted.id]
        found = [r for r in found if r["source"]["path"] == wanted.source.path]
        by_nodeid = {test["nodeid"]: test for test in data["tests"]}
        tests = [by_nodeid[nodeid] for requirement in found for nodeid in requirement["tests"]]
        data.update(requirements=found, tests=tests, cases=[], findings=[], untraced=None, code_map=None)

    return TRACE_FORMAT.parse_json(file, TRACE_FORMAT.read_bytes(file), cut)


def _references_resolve(trace: Trace) -> bool:
    """Return whether keys are unique, and every case and test that a record names is in the trace."""
    cases = {case.key for case in trace.cases}
    tests = {test.nodeid for test in trace.tests}
    return (
        len({r.key for r in trace.requirements}) == len(trace.requirements)
        and all(cases.issuperset(r.cases) and tests.issuperset(r.tests) for r in trace.requirements)
        and all(tests.issuperset(case.tests) for case in trace.cases)
    )


def dump_trace(trace: Trace) -> Iterator[str]:
    """Yield the file's text, one record a line. That diffs well, and Python's fast encoder cannot indent."""
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=as_data).encode
    yield f'{{\n  "schema": "{TRACE_FORMAT.schema}"'
    for name, value in as_data(trace).items():
        yield f',\n  "{name}": '
        if isinstance(value, list) and value:
            separator = "[\n    "
            for record in value:
                yield separator + encode(record)
                separator = ",\n    "
            yield "\n  ]"
        else:
            yield encode(value)
    yield "\n}\n"


def as_data(record: Any) -> dict[str, Any]:
    """Return the stored fields of one of our dataclasses. It suits `json.dumps(default=...)`."""
    data = {name: getattr(record, name) for name in record.__dataclass_fields__}
    if type(record) is Claim:
        # Most markers give only an ID, and there is a claim for each test.
        data["metadata"] = dict(record.metadata)
        return {name: value for name, value in data.items() if value}
    if isinstance(record, Case) and record.kind == "planned":
        del data["kind"]
    for name in _ONLY_WHERE_MEASURED.get(type(record), ()):
        if data[name] is None:
            del data[name]
    for name in _ONLY_WHERE_SET.get(type(record), ()):
        if not data[name]:
            del data[name]
    return data
