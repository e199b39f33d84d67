"""sphinx-needs: the `needs.json` that its builder writes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.tools.items import (
    is_evidence,
    leads_to_child,
    leads_to_parent,
    new_entry,
    one_line,
)
from pytest_codegenie.specs.rules.entries import document_of

_OUR_PROGRAM = "pytest-codegenie"
_REBUILD = "Build it again with sphinx-build."
_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:\s*+\{)?')

_Object = dict[str, Any]


def read(file: SpecFile) -> Document | None:
    is_certain = file.path.name.lower() == "needs.json" or (
        '"current_version"' in file.text and '"needs"' in file.text
    )
    if not (is_certain or ('"versions"' in file.text and '"needs"' in file.text)):
        return None
    try:
        data = _load(file.text)
    except UnreadableError:
        if is_certain:
            raise
        return None
    versions = _object(_object(data).get("versions"))
    if not any(isinstance(_object(version).get("needs"), dict) for version in versions.values()):
        if is_certain and "current_version" in _object(data):
            raise UnreadableError(f"None of its versions has needs. {_REBUILD}")
        return None
    name = _current_version(data, versions)
    version = _object(versions[name])
    # A report of ours repeats the specs, and would keep a removed requirement alive.
    if _object(version.get("creator")).get("program") == _OUR_PROGRAM and not file.named:
        return Document(SpecInfo(file.name))
    needs = version.get("needs")
    if not isinstance(needs, dict):
        raise UnreadableError(f"The needs of version {name!r} are not an object. {_REBUILD}")
    return _document(needs, _key_lines(file.text, name), SpecInfo(file.name, _text(data, "project")))


def _load(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> _Object:
        result: _Object = {}
        for key, value in pairs:
            if key in result:
                line = text.count("\n", 0, max(text.rfind(json.dumps(key) + ":"), 0)) + 1
                raise UnreadableError(f"The key {key!r} is given twice. {_REBUILD}", line)
            result[key] = value
        return result

    try:
        return json.loads(text, object_pairs_hook=without_repeats, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"It is not valid JSON: {error.msg}. {_REBUILD}", error.lineno) from error
    except RecursionError as error:
        raise UnreadableError(f"It nests too deeply. {_REBUILD}") from error


def _object(value: object) -> _Object:
    return value if isinstance(value, dict) else {}


def _text(record: _Object, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def _current_version(data: _Object, versions: _Object) -> str:
    name = _text(data, "current_version")
    if name in versions:
        return name
    if not name and len(versions) == 1:
        return next(iter(versions))
    known = ", ".join(map(repr, versions))
    raise UnreadableError(f"Its current_version is {name!r}, but it holds {known}. Set it to one of those.")


def _key_lines(text: str, version: str) -> dict[str, int]:
    """Where each key that opens an object first stands, from this version's needs on."""
    lines: dict[str, int] = {}
    ahead = ["versions", version, "needs"]
    line, position = 1, 0
    for found in _STRING.finditer(text):
        if not found[2]:
            continue
        key = json.loads(found[1])
        if not ahead:
            line += text.count("\n", position, found.start())
            position = found.start()
            lines.setdefault(key, line)
        elif key == ahead[0]:
            del ahead[0]
    return lines


def _document(needs: _Object, lines: dict[str, int], info: SpecInfo) -> Document:
    entries = {}
    for key, need in needs.items():
        line = lines.get(key, 1)
        if not isinstance(need, dict) or not key.strip():
            raise UnreadableError(f"The need {key!r} is not an object with an ID. {_REBUILD}", line)
        if need.get("is_external") is not True and not is_evidence(_text(need, "type")):
            text = _text(need, "content") or _text(need, "description")
            entries[key] = new_entry(key, line, _text(need, "title"), text, _text(need, "status"))
    links = dict.fromkeys(link for key in entries for link in _links(key, needs))
    for child, parent in links:
        # Two needs that link each other are related, but neither is above the other.
        if child in entries and (parent in entries or parent not in needs) and (parent, child) not in links:
            entries[child].parents.append(one_line(parent))
    return document_of(list(entries.values()), info)


def _links(key: str, needs: _Object) -> Iterator[tuple[str, str]]:
    """Pairs of child and parent."""
    for name, value in needs[key].items():
        if not value or not (isinstance(value, list) or name in ("links", "parent_need")):
            continue
        upward = name in ("links", "parent_need", "parent_needs") or leads_to_parent(name)
        if upward or leads_to_child(name):
            for written in value if isinstance(value, list) else str(value).split(","):
                other = _whole_need(str(written).strip(), needs)
                yield (key, other) if upward else (other, key)


def _whole_need(link: str, needs: _Object) -> str:
    """A link may name a part of a need, as in `REQ_1.a`, or carry a condition in brackets."""
    name = link if link in needs else link.partition("[")[0]
    whole = name.rpartition(".")[0]
    return whole if name not in needs and whole in needs else name
