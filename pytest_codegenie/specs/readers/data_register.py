"""Read a register of requirements that is kept as YAML, JSON or TOML."""

from __future__ import annotations

import re
from collections.abc import Callable

from pytest_codegenie._util import safe_yaml
from pytest_codegenie._util.safe_yaml import Value
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import WORD, normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.located_json import load_json
from pytest_codegenie.specs.readers.located_toml import load_toml
from pytest_codegenie.specs.rules.records import document_from_records

_REQUIREMENTS_KEY = re.compile(r"""(?im)^[ \t{]{0,40}["']?requirements["']?[ \t]?:|^\[\[req\w*\]\]""")
# A word after `id:`, or at the start of a line.
_POSSIBLE_ID = re.compile(rf"""(?im)(?:\bid["']?(?::| ?=) ?|^[ \t]{{0,40}})["']?({WORD})""")


def read_yaml(file: SpecFile) -> Document | None:
    """Return the requirements in a YAML file, or None if it holds other data."""
    return _read(file, safe_yaml.load_all)


def read_json(file: SpecFile) -> Document | None:
    """Return the requirements in a JSON file, or None if it holds other data."""
    return _read(file, lambda text: [load_json(text)])


def read_toml(file: SpecFile) -> Document | None:
    """Return the requirements in a TOML file, or None if it holds other data."""
    return _read(file, lambda text: [load_toml(text)])


def _read(file: SpecFile, parse: Callable[[str], list[Value]]) -> Document | None:
    try:
        return document_from_records(parse(normalise(file.text)), file)
    except UnreadableError:
        # A broken register must fail the gates, but a broken template beside it must not.
        if _is_meant_as_register(file):
            raise
        return None


def _is_meant_as_register(file: SpecFile) -> bool:
    """Return whether a file that cannot be parsed shows signs of holding requirements."""
    if file.named or _REQUIREMENTS_KEY.search(file.text) or "requirement" in file.path.name.lower():
        return True
    words = _POSSIBLE_ID.findall(normalise(file.text))
    return any(file.ids.accepts(word) and file.ids.is_requirement(word) for word in words)
