"""Read the `needs.json` that sphinx-needs builds."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.source_lines import line_at, matches_with_lines
from pytest_codegenie.specs.readers.tools.item_entries import add_other_fields, entry_from_item, one_line
from pytest_codegenie.specs.readers.tools.item_kinds import is_test_or_code, leads_to_child, leads_to_parent
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry

_OUR_PROGRAM = "pytest-codegenie"
_REBUILD = "Build it again with sphinx-build."
# Every string is matched, so that the inside of one is never taken for a key.
_STRING = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<opens_object>\s*+:\s*+\{)?')
# What sphinx-needs notes of its own accord: where a need stands, how it is drawn, and what links to it.
_OF_THE_BUILD = re.compile(
    r"doc(?:name|type)|lineno\w*|sections?(?:_name)?|signature|target_id|id_\w+|full_title|type_\w+|is_\w+|has_\w+"
    r"|external_\w+|layout|style|collapse|hide|delete|modifications|arch|parts|parent_needs?|\w+_back"
    r"|(?:pre_|post_)?template|(?:jinja|pre|post)_content|content_\w+|constraints_\w+"
)

_Object = dict[str, Any]


def read(file: SpecFile) -> Document | None:
    """Return the needs of the file's current version, or None if the file is other JSON."""
    has_needs = '"needs"' in file.text
    is_certain = file.path.name.lower() == "needs.json" or (has_needs and '"current_version"' in file.text)
    if not (is_certain or (has_needs and '"versions"' in file.text)):
        return None
    try:
        data = _as_object(_parse_json(file.text))
    except UnreadableError:
        if is_certain:
            raise
        return None
    versions = _as_object(data.get("versions"))
    if any(isinstance(_as_object(version).get("needs"), dict) for version in versions.values()):
        return _read_current_version(data, versions, file)
    # sphinx-needs writes a version that has no needs as an empty object.
    if versions and all(version == {} for version in versions.values()):
        return Document(SpecInfo(file.name))
    if is_certain and "current_version" in data:
        raise UnreadableError(f"None of its versions has needs. {_REBUILD}")
    return None


def _read_current_version(data: _Object, versions: _Object, file: SpecFile) -> Document:
    name = _current_version_name(data, versions)
    version = _as_object(versions[name])
    # A report of ours repeats the specs, and would keep a removed requirement alive.
    if _as_object(version.get("creator")).get("program") == _OUR_PROGRAM and not file.named:
        return Document(SpecInfo(file.name))
    needs = version.get("needs")
    if not isinstance(needs, dict):
        raise UnreadableError(f"The needs of version {name!r} are not an object. {_REBUILD}")
    entries = _entries_by_id(needs, _lines_by_key(file.text, name))
    _add_parents(entries, needs)
    return document_from_entries(list(entries.values()), SpecInfo(file.name, _text_field(data, "project")))


def _parse_json(text: str) -> object:
    def check_no_repeats(pairs: list[tuple[str, Any]]) -> _Object:
        result: _Object = {}
        for key, value in pairs:
            if key in result:
                last_use = max(text.rfind(json.dumps(key) + ":"), 0)
                raise UnreadableError(f"The key {key!r} is given twice. {_REBUILD}", line_at(text, last_use))
            result[key] = value
        return result

    try:
        return json.loads(text, object_pairs_hook=check_no_repeats, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"It is not valid JSON: {error.msg}. {_REBUILD}", error.lineno) from error
    except RecursionError as error:
        raise UnreadableError(f"It nests too deeply. {_REBUILD}") from error


def _as_object(value: object) -> _Object:
    """Return the value if it is a JSON object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def _text_field(record: _Object, key: str) -> str:
    """Return the field if it is a string, or else an empty one."""
    value = record.get(key)
    return value if isinstance(value, str) else ""


def _current_version_name(data: _Object, versions: _Object) -> str:
    name = _text_field(data, "current_version")
    if name in versions:
        return name
    if not name and len(versions) == 1:
        return next(iter(versions))
    known = ", ".join(map(repr, versions))
    raise UnreadableError(f"Its current_version is {name!r}, but it holds {known}. Set it to one of those.")


def _lines_by_key(text: str, version: str) -> dict[str, int]:
    """Return the first line of each key that opens an object, from this version's needs on."""
    lines: dict[str, int] = {}
    keys_to_pass = ["versions", version, "needs"]
    for line, found in matches_with_lines(_STRING, text):
        if not found["opens_object"]:
            continue
        key = json.loads(found["string"])
        if not keys_to_pass:
            lines.setdefault(key, line)
        elif key == keys_to_pass[0]:
            del keys_to_pass[0]
    return lines


def _entries_by_id(needs: _Object, lines: dict[str, int]) -> dict[str, SpecEntry]:
    """Return an entry for each need that is a requirement of this project."""
    entries = {}
    for need_id, need in needs.items():
        line = lines.get(need_id, 1)
        if not isinstance(need, dict) or not need_id.strip():
            raise UnreadableError(f"The need {need_id!r} is not an object with an ID. {_REBUILD}", line)
        if need.get("is_external") is True or is_test_or_code(_text_field(need, "type")):
            continue
        title = _text_field(need, "title")
        text = _text_field(need, "content") or _text_field(need, "description")
        entries[need_id] = entry_from_item(need_id, line, title, text, _text_field(need, "status"))
        own = {name: value for name, value in need.items() if not _OF_THE_BUILD.fullmatch(name)}
        add_other_fields(entries[need_id], own, ("id", "title", "content", "description"))
    return entries


def _add_parents(entries: dict[str, SpecEntry], needs: _Object) -> None:
    # A dict serves as a set that keeps its order.
    links: dict[tuple[str, str], None] = {}
    for need_id in entries:
        links |= dict.fromkeys(_child_parent_pairs(need_id, needs))
    for child, parent in links:
        is_other_kind_of_need = parent in needs and parent not in entries
        # Two needs that link each other are related, but neither is above the other.
        is_mutual = (parent, child) in links
        if child in entries and not is_other_kind_of_need and not is_mutual:
            entries[child].parents.append(one_line(parent))


def _child_parent_pairs(need_id: str, needs: _Object) -> Iterator[tuple[str, str]]:
    """Yield the child and the parent for each link of one need that goes up or down."""
    for name, value in needs[need_id].items():
        if not value:
            continue
        if isinstance(value, list):
            targets = value
        elif name in ("links", "parent_need"):
            targets = str(value).split(",")
        else:
            continue
        if name in ("links", "parent_need", "parent_needs") or leads_to_parent(name):
            for target in targets:
                yield need_id, _linked_need(str(target).strip(), needs)
        elif leads_to_child(name):
            for target in targets:
                yield _linked_need(str(target).strip(), needs), need_id


def _linked_need(link: str, needs: _Object) -> str:
    """Return the ID that a link leads to. It may name a part, as in `REQ_1.a`, or end in a `[condition]`."""
    if link in needs:
        return link
    name = link.partition("[")[0]
    whole = name.rpartition(".")[0]
    if name not in needs and whole in needs:
        return whole
    return name
