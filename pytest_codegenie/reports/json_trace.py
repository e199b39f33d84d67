"""The trace file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.trace.model import SCHEMA, Trace


def as_data(value: Any) -> dict[str, Any]:
    """For `json.dumps(default=...)`: our dataclasses are stored field for field."""
    if type(value) is not Claim:
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    data = {name: item for name in Claim.__dataclass_fields__ if (item := getattr(value, name))}
    return data | {"metadata": dict(value.metadata)} if value.metadata else data


def render(trace: Trace) -> Iterator[str]:
    """One record a line. That diffs well, and Python's fast encoder cannot indent."""
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=as_data).encode
    yield f'{{\n  "schema": "{SCHEMA}"'
    for name, value in as_data(trace).items():
        yield f',\n  "{name}": '
        if isinstance(value, list) and value:
            for index, record in enumerate(value):
                yield (",\n    " if index else "[\n    ") + encode(record)
            yield "\n  ]"
        else:
            yield encode(value)
    yield "\n}\n"
