"""The trace file."""

from __future__ import annotations

import json
from typing import Any

from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.trace.model import SCHEMA, Trace


def as_data(value: Any) -> dict[str, Any]:
    """For `json.dumps(default=...)`: our dataclasses are stored field for field."""
    if type(value) is not Claim:
        return dict(vars(value))
    data = {name: item for name in Claim.__slots__ if (item := getattr(value, name))}
    return data | {"metadata": dict(value.metadata)} if value.metadata else data


def render(trace: Trace) -> str:
    """One record a line. That diffs well, and Python's fast encoder cannot indent."""
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=as_data).encode
    fields = [f'"schema": "{SCHEMA}"']
    for name, value in vars(trace).items():
        if isinstance(value, list) and value:
            fields.append(f'"{name}": [\n    ' + ",\n    ".join(map(encode, value)) + "\n  ]")
        else:
            fields.append(f'"{name}": {encode(value)}')
    return "{\n  " + ",\n  ".join(fields) + "\n}\n"
