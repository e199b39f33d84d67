"""A register of requirements kept as YAML or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pytest_codegenie._util import safe_yaml
from pytest_codegenie._util.located_text import Text
from pytest_codegenie._util.safe_yaml import Value
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import WORD, is_case_id, is_other_item, normalise
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules.columns import header_name, header_role
from pytest_codegenie.specs.rules.entries import Entry, document_of, requirement_references
from pytest_codegenie.specs.rules.vocabulary import CRITERIA, OBLIGATION, OTHER_THINGS, REQUIREMENT_NOUNS

_JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]++')
_REQUIREMENTS_KEY = re.compile(rf"(?:[\w ]+ )?(?:{REQUIREMENT_NOUNS}|reqs)")
_SAYS_REGISTER = re.compile(r"""(?im)^[ \t{]{0,40}["']?requirements["']?[ \t]?:""")
_ID_KEYS = ("id", "req id", "requirement id", "uid", "identifier", "key", "ref")
_EXAMPLE_KEYS = {"example", "examples", "properties", "paths", "components"}


def read_yaml(file: SpecFile) -> Document | None:
    try:
        return _register(safe_yaml.load_all(normalise(file.text)), file)
    except UnreadableError:
        if _meant_as_register(file):
            raise
        return None


def read_json(file: SpecFile) -> Document | None:
    try:
        return _register([_load_json(normalise(file.text))], file)
    except UnreadableError:
        if _meant_as_register(file):
            raise
        return None


def _meant_as_register(file: SpecFile) -> bool:
    """A broken register must fail the gates, but a broken template beside it is none of our business."""
    if file.named or _SAYS_REGISTER.search(file.text) or "requirement" in file.path.name.lower():
        return True
    defined = re.finditer(rf"""(?im)(?:\bid["']?: ?|^[ \t]{{0,40}})["']?({WORD})""", normalise(file.text))
    return any(file.ids.accepts(found[1]) and file.ids.is_requirement(found[1]) for found in defined)


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with its keys in order, repeats included."""


def _load_json(text: str) -> Value:
    try:
        data = json.loads(text, object_pairs_hook=_Pairs, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"It is not valid JSON: {error.msg}. Correct that line.", error.lineno
        ) from error
    except RecursionError as error:
        raise UnreadableError("It nests too deeply. Flatten it.") from error
    lines = _scalar_lines(text)

    def located(value: Any, depth: int) -> Value:
        if depth > safe_yaml.MAX_DEPTH:
            raise UnreadableError(f"It nests deeper than {safe_yaml.MAX_DEPTH} levels. Flatten it.")
        if isinstance(value, _Pairs):
            mapping: dict[Text, Value] = {}
            for name, item in value:
                key = Text.at(normalise(name), next(lines))
                if key in mapping:
                    raise UnreadableError(f"The key {name!r} is given twice. Remove or rename one.", key.line)
                mapping[key] = located(item, depth + 1)
            return mapping
        if isinstance(value, list):
            return [located(item, depth + 1) for item in value]
        line = next(lines)
        return None if value is None else Text.at(normalise(str(value)), line)

    return located(data, 0)


def _scalar_lines(text: str) -> Iterator[int]:
    line, position = 1, 0
    for scalar in _JSON_SCALAR.finditer(text):
        line += text.count("\n", position, scalar.start())
        position = scalar.start()
        yield line


def _register(documents: list[Value], file: SpecFile) -> Document | None:
    entries: list[Entry] = []
    for data in documents:
        if isinstance(data, dict) and _is_our_own_output(data):
            return None
        entries += _walk(data, file, None, listed=False)
    return document_of(entries, SpecInfo(file.name)) if entries else None


def _is_our_own_output(data: dict[Text, Value]) -> bool:
    fields = {str(key): value for key, value in data.items()}
    return str(fields.get("schema")).startswith("codegenie.") or {"ok", "command", "data"} <= fields.keys()


def _walk(value: Value, file: SpecFile, parent: Entry | None, listed: bool) -> Iterator[Entry]:
    """`listed` says that the value stands under a key such as `requirements`."""
    if isinstance(value, list):
        for item in value:
            yield from _walk(item, file, parent, listed)
    elif isinstance(value, dict):
        fields = {header_name(key): item for key, item in value.items()}
        identifier = next((i for key in _ID_KEYS if isinstance(i := fields.get(key), Text)), None)
        if identifier and (entry := _entry(identifier, value, file, parent, listed)):
            yield entry
            yield from _walk_fields(value, file, entry)
            return
        for key, item in value.items():
            if file.ids.opening(key) == key and (entry := _entry(key, item, file, parent, listed)):
                yield entry
                yield from _walk_fields(item, file, entry)
            else:
                yield from _walk_field(key, item, file, parent, listed)


def _walk_fields(record: Value, file: SpecFile, parent: Entry) -> Iterator[Entry]:
    for key, item in record.items() if isinstance(record, dict) else ():
        if header_role(header_name(key)) not in ("parents", "note", "evidence"):
            yield from _walk_field(key, item, file, parent, listed=False)


def _walk_field(key: str, item: Value, file: SpecFile, parent: Entry | None, listed: bool) -> Iterator[Entry]:
    name = header_name(key)
    if listed or not (name in _EXAMPLE_KEYS or OTHER_THINGS.fullmatch(name)):
        says_so = bool(_REQUIREMENTS_KEY.fullmatch(name) or CRITERIA.search(name))
        yield from _walk(item, file, parent, listed or says_so)


def _entry(
    identifier: Text, record: Value, file: SpecFile, parent: Entry | None, listed: bool
) -> Entry | None:
    rules = file.ids
    entry = Entry(identifier.strip(), identifier.line, "summary", ("record",))
    if isinstance(record, Text):
        entry.paragraphs = [record.strip()]
    for key, value in record.items() if isinstance(record, dict) else ():
        _take_field(entry, header_name(key), value, file)
    if entry.title and len(entry.paragraphs) > 1 and entry.paragraphs[0] == entry.title:
        del entry.paragraphs[0]
    if is_case_id(entry.id) and not listed:
        entry.kind = "case"
        entry.covers += [parent.id] if parent else []
        return entry
    shaped = rules.accepts(entry.id) and not is_other_item(entry.id)
    any_shape = listed and bool(entry.text) and not (rules.prefixes or rules.pattern)
    meant = listed or file.named or parent is not None or "requirement" in file.name.lower()
    sure = rules.is_requirement(entry.id) or bool(OBLIGATION.search(entry.text))
    if not (any_shape or (shaped and (listed or (entry.text and (meant or sure)) or (meant and sure)))):
        return None
    entry.take_status(*statuses.of_text(entry.title or entry.text))
    if parent:
        entry.parents.append(parent.id)
        entry.take_status(parent.status, parent.status_reason)
    return entry


def _take_field(entry: Entry, name: str, value: Value, file: SpecFile) -> None:
    texts = [
        item.strip() for item in (value if isinstance(value, list) else [value]) if isinstance(item, Text)
    ]
    joined, role = ", ".join(texts), header_role(name)
    if not joined or name in _ID_KEYS:
        return
    if name in ("covers", "verifies", "requirements") or (is_case_id(entry.id) and role == "requirement"):
        entry.covers += requirement_references(joined, file.ids, entry.line)
    elif role == "title":
        entry.title = joined
    elif role in ("text", "requirement") or name == "body":
        entry.paragraphs += texts
    elif role == "status":
        entry.take_status(*statuses.of_value(joined))
    elif role == "parents":
        entry.parents += (
            texts if isinstance(value, list) else requirement_references(joined, file.ids, entry.line)
        )
    elif role in ("tests", "evidence"):
        entry.take_tests(joined, file.ids, any_id=role == "tests")
    elif role == "steps":
        keyword = f"{name.title()} " if name in ("given", "when", "then") else ""
        entry.steps += [keyword + text for text in texts]
        entry.paragraphs += [keyword + text for text in texts]
    elif name in ("deferred", "withdrawn", "deleted") and joined.lower() in ("true", "yes"):
        entry.take_status(*statuses.of_value(name))
