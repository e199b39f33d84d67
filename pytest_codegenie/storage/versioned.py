"""Versioned JSON files under `.codegenie/evidence/`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from pytest_codegenie._util.files import decode, write_file
from pytest_codegenie.errors import CodegenieError, UnreadableError

Record = TypeVar("Record")


def read_stored(file: Path, schema: str, kind: type[Record], remedy: str) -> Record | None:
    if not os.path.lexists(file):
        return None
    try:
        data = json.loads(decode(file.read_bytes()))
        written = str(data.get("schema")) if isinstance(data, dict) else ""
        if written == schema:
            return TypeAdapter(kind).validate_python(data)
        problem = ": It is not a file of this kind"
        if written.startswith(schema.partition("/")[0]):
            problem = f" is in the format {written}, and this version reads {schema}"
            remedy = "Upgrade pytest-codegenie."
    except ValidationError as error:
        first = error.errors()[0]
        problem = f": {'.'.join(map(str, first['loc']))}: {first['msg']}"
    except json.JSONDecodeError as error:
        problem = f":{error.lineno}: It is not whole JSON ({error.msg})"
    except OSError as error:
        problem = f": {error.strerror}"
    except (UnreadableError, RecursionError, ValueError):
        problem = ": It is not JSON"
    raise CodegenieError("EVIDENCE_INVALID", f"{file}{problem}.", remedy)


def write_stored(file: Path, schema: str, record: object) -> None:
    data = {"schema": schema} | TypeAdapter(type(record)).dump_python(record)
    write_file(file, f"{json.dumps(data, indent=1)}\n".encode())
