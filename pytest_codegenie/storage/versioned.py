"""Files that name their format and its version. Each format is declared once, as a `Format`."""

from __future__ import annotations

import json
import os
import tomllib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pytest_codegenie._util.files import decode_unicode, read_bytes, write_file
from pytest_codegenie._util.toml_text import conflict_line, line_of_keys
from pytest_codegenie.errors import CodegenieError, UnreadableError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Record = TypeVar("Record")


class InvalidFieldError(Exception):
    """A stored file has a field that is missing or wrong. `keys` lead to it."""

    def __init__(self, keys: tuple[str, ...], problem: str) -> None:
        super().__init__(f"{'.'.join(keys)}: {problem}")
        self.keys = keys


class Format(Generic[Record]):
    """One kind of stored file: its name and version, its record, and what to say of a bad one."""

    def __init__(
        self,
        *,
        schema: str,
        record: type[Record],
        noun: str,
        error_code: str,
        fix: str,
        migrate: Callable[[dict[str, Any]], None] | None = None,
        older: tuple[str, ...] = (),
    ) -> None:
        """`schema` is `NAME/VERSION`, and `older` are the earlier ones that are still read.

        `migrate` turns a file's data into the record's shape, in place.
        """
        self._older = older
        self.schema = schema
        self.record = record
        self.error_code = error_code
        self._noun = noun
        self._fix = fix
        self._migrate = migrate

    def read_json(self, file: Path) -> Record:
        """Return the record in a JSON file."""
        return self.parse_json(file, self.read_bytes(file))

    def read_bytes(self, file: Path) -> bytes:
        """Return the content of a file, which may be a pipe."""
        try:
            return file.read_bytes()
        except OSError as error:
            raise CodegenieError(self.error_code, f"Cannot read {file}: {error.strerror}.") from error

    def parse_json(
        self, file: Path, content: bytes, cut: Callable[[dict[str, Any]], None] | None = None
    ) -> Record:
        """Return the record in the content of a JSON file. `cut` takes out what need not be read."""
        try:
            data = json.loads(content)
        except json.JSONDecodeError as error:
            raise self.error(f"{file}:{error.lineno}: It is not whole JSON ({error.msg}).") from error
        except (ValueError, RecursionError) as error:
            raise self.error(f"{file} is not a {self._noun}: it is not JSON.") from error
        try:
            return self.validate(file, data, cut)
        except InvalidFieldError as error:
            raise self.error(f"{file}: {error}.") from error

    def read_toml(self, file: Path, on_conflict: str) -> Record:
        """Return the record in a TOML file that users commit. `on_conflict` is the fix for git's markers."""
        try:
            text = decode_unicode(read_bytes(file))
        except UnreadableError as error:
            raise CodegenieError(self.error_code, f"{file}:{error.line}: {error}") from error
        conflict = conflict_line(text)
        if conflict:
            raise CodegenieError(
                self.error_code, f"{file}:{conflict}: It holds git conflict markers.", on_conflict
            )
        try:
            return self.validate(file, tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            raise self.error(f"{file}: {str(error).rstrip('.')}.") from error
        except InvalidFieldError as error:
            raise self.error(f"{file}:{line_of_keys(text, error.keys)}: {error}.") from error

    def read_json_if_present(self, file: Path) -> Record | None:
        """Return the record in a JSON file, or None if there is no such file."""
        if not os.path.lexists(file):
            return None
        return self.read_json(file)

    def write_json(self, file: Path, record: Record) -> None:
        """Replace the file with this record."""
        data = {"schema": self.schema} | self._adapter.dump_python(record)
        write_file(file, f"{json.dumps(data, indent=1)}\n".encode())

    def validate(self, file: Path, data: Any, cut: Callable[[dict[str, Any]], None] | None = None) -> Record:
        """Return the record in a file's parsed data. Raise `InvalidFieldError` for a field that is wrong."""
        from pydantic import ValidationError

        self._check_schema(file, data)
        try:
            if cut:
                cut(data)
            if self._migrate:
                self._migrate(data)
        except (KeyError, TypeError, AttributeError) as error:
            raise self.error(f"{file} is not a whole {self._noun}: its records are malformed.") from error
        try:
            return self._adapter.validate_python(data)
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidFieldError(tuple(str(key) for key in first["loc"]), first["msg"]) from error

    def error(self, message: str) -> CodegenieError:
        """Return the error for a bad file, with the way to fix it."""
        return CodegenieError(self.error_code, message, self._fix)

    def _check_schema(self, file: Path, data: Any) -> None:
        if not isinstance(data, dict) or "schema" not in data:
            raise self.error(f"{file} is not a {self._noun}: the key 'schema' is missing.")
        written = str(data["schema"])
        if written.partition("/")[0] != self.schema.partition("/")[0]:
            raise self.error(f"{file} is not a {self._noun}: its format is {written}.")
        if written not in (self.schema, *self._older):
            message = f"{file} is in the format {written}, and this version reads {self.schema}."
            raise CodegenieError(self.error_code, message, "Upgrade pytest-codegenie.")

    @cached_property
    def _adapter(self) -> TypeAdapter[Record]:
        # Only now, since a run that stores nothing and reads nothing stored has no use for pydantic.
        from pydantic import TypeAdapter

        return TypeAdapter(self.record)
