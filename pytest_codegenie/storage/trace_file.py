"""Read a stored trace back."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pytest_codegenie._util.files import decode
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.errors import CodegenieError, UnreadableError, UsageError
from pytest_codegenie.trace.model import SCHEMA, Trace, summarise

_REMEDY = "Write it again with `pytest --req-report=json`."


@garbage_collection_paused()
def read_trace(file: Path) -> Trace:
    try:
        data = json.loads(decode(file.read_bytes()))
    except FileNotFoundError:
        raise UsageError(f"There is no trace {file}.", "`pytest --req-report=json` writes one.") from None
    except OSError as error:
        raise _invalid(f"{file}: {error.strerror}.", "") from error
    except json.JSONDecodeError as error:
        raise _invalid(f"{file}:{error.lineno}: It is not whole JSON ({error.msg}).") from error
    except (UnreadableError, RecursionError, ValueError) as error:
        raise _invalid(f"{file} is no trace.") from error
    schema = str(data.get("schema")) if isinstance(data, dict) else ""
    if schema != SCHEMA:
        if schema.startswith(SCHEMA.partition("/")[0]):
            raise _invalid(
                f"{file} is in the format {schema}, and this version reads {SCHEMA}.",
                "Upgrade pytest-codegenie.",
            )
        raise _invalid(f"{file} is no trace.")
    try:
        trace = _adapter().validate_python(_with_metadata_as_pairs(data))
    except ValidationError as error:
        first = error.errors()[0]
        raise _invalid(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise _invalid(f"{file}: Its tests are malformed.") from error
    if not _is_consistent(trace):
        raise _invalid(f"{file}: Its requirements, tests and totals do not agree, as if it was edited.")
    trace.summary = summarise(trace.requirements)  # In our order, if a tool has sorted the keys.
    return trace


def read_baseline(file: Path) -> Trace:
    baseline = read_trace(file)
    if not baseline.run.complete:
        why = next(iter(baseline.run.partial_reasons), "")
        hint = (
            "A regression could hide there. Use a whole run, and list tests that cannot run in exclude_tests."
        )
        raise UsageError(f"The baseline {file} is of a partial run ({why}).", hint)
    return baseline


@cache
def _adapter() -> TypeAdapter[Trace]:
    return TypeAdapter(Trace)


def _with_metadata_as_pairs(data: dict[str, Any]) -> dict[str, Any]:
    for test in data["tests"]:
        for claim in test.get("claims", ()):
            if "metadata" in claim:
                claim["metadata"] = tuple(claim["metadata"].items())
    return data


def _is_consistent(trace: Trace) -> bool:
    cases, tests = {case.key for case in trace.cases}, {test.nodeid for test in trace.tests}
    is_linked = all(cases.issuperset(r.cases) and tests.issuperset(r.tests) for r in trace.requirements)
    has_keys = len({r.key for r in trace.requirements}) == len(trace.requirements)
    is_whole = is_linked and has_keys and all(tests.issuperset(case.tests) for case in trace.cases)
    return is_whole and summarise(trace.requirements) == trace.summary


def _invalid(message: str, hint: str = _REMEDY) -> CodegenieError:
    return CodegenieError("TRACE_INVALID", message, hint)
