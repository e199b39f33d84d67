"""The objects and relations of a ReqIF file as plain text, by way of the `reqif` library."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_codegenie.errors import UnreadableError

_EXPORT_AGAIN = "Export it again."
_DECLARATION = re.compile(r"\s*+<\?xml\s[^>]*+>")
_COMMENT = re.compile(r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:(-->)|\Z)")
_ERROR_LINE = re.compile(r"line ([0-9]+)")
_OBJECT_TAG = re.compile(r"<SPEC-OBJECT\s[^<]*+")
_IDENTIFIER = re.compile(r"""\sIDENTIFIER\s*+=\s*+["']([^"']*+)""")
_PYTHON_ESCAPE = re.compile(r"\\(?:[\\nrt]|x[0-9a-f]{2}|u(?!d[89a-f])[0-9a-f]{4}|U000[0-9a-f]{5})")
_BLOCKS = {"p", "div", "br", "li", "tr", "pre", "blockquote", "dt", "dd", *(f"h{n}" for n in range(1, 7))}
# Marks that change the meaning: 10^3 is not 103, and struck words no longer hold.
_AROUND = {"td": (" ", " "), "th": (" ", " "), "sup": ("^", ""), "del": ("~~", "~~")}


@dataclass(frozen=True)
class SpecObject:
    identifier: str
    kind: str
    line: int
    #: By attribute name. The object's own XML attributes are IDENTIFIER, LONG-NAME and DESC.
    values: dict[str, str]


@dataclass(frozen=True)
class Relation:
    kind: str
    source: str
    target: str


@dataclass(frozen=True)
class Content:
    title: str
    objects: list[SpecObject]
    relations: list[Relation]


def load(text: str) -> Content:
    # The library fails on comments in most places.
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n") if found[1] else found[0], text)
    bundle = _parse(text)
    content = bundle.core_content and bundle.core_content.req_if_content
    if not content:
        raise UnreadableError(f"It has no REQ-IF-CONTENT. {_EXPORT_AGAIN}")
    names = _names(content)
    lines = _object_lines(text)
    is_escaped = getattr(bundle.req_if_header, "source_tool_id", None) == "strictdoc"
    objects = []
    for item in content.spec_objects or ():
        own = {"IDENTIFIER": item.identifier, "LONG-NAME": item.long_name, "DESC": item.description}
        values = {name: value for name, value in own.items() if value}
        values |= {_name(a.definition_ref, names): _value(a, names, is_escaped) for a in item.attributes}
        kind = _name(item.spec_object_type, names)
        objects.append(SpecObject(item.identifier, kind, lines.get(item.identifier, 1), values))
    relations = [
        Relation(_name(link.relation_type_ref, names), link.source.strip(), link.target.strip())
        for link in content.spec_relations or ()
    ]
    titles = [specification.long_name or "" for specification in content.specifications or ()]
    return Content(titles[0] if len(titles) == 1 else "", objects, relations)


def _parse(text: str) -> Any:
    try:
        from reqif.parser import ReqIFParser
    except ImportError as error:
        raise UnreadableError("ReqIF needs the reqif library. Install pytest-codegenie[reqif].") from error
    # ReqIF has no use for one, and its entities could pull in other files.
    if (position := text.find("<!DOCTYPE")) >= 0:
        raise UnreadableError("It has a DOCTYPE. Remove it.", text.count("\n", 0, position) + 1)
    # The text is decoded already, so the encoding that it declares no longer holds.
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    try:
        bundle = ReqIFParser.parse_from_string(text)
    except Exception as error:  # The library has no one error for a file that it cannot read.
        problem = str(error).partition(", line ")[0].rstrip(".") or type(error).__name__
        line = _ERROR_LINE.search(str(error))
        message = f"It is not valid ReqIF: {problem}. {_EXPORT_AGAIN}"
        raise UnreadableError(message, int(line[1]) if line else 1) from error
    for fault in bundle.exceptions:
        message = f"Its {fault.xml_node.tag} has no {fault.tag}. {_EXPORT_AGAIN}"
        raise UnreadableError(message, fault.xml_node.sourceline or 1)
    return bundle


def _names(content: Any) -> dict[str, str]:
    """The names of types, attributes and enumeration values, by identifier."""
    named = list(content.spec_types or ())
    named += [d for kind in named for d in getattr(kind, "attribute_definitions", None) or ()]
    named += [value for kind in content.data_types or () for value in getattr(kind, "values", None) or ()]
    return {thing.identifier: thing.long_name.strip() for thing in named if thing.long_name}


def _name(reference: str | None, names: dict[str, str]) -> str:
    identifier = (reference or "").strip()
    return names.get(identifier, identifier)


def _object_lines(text: str) -> dict[str, int]:
    """The library's copy of the tree does not keep line numbers above 65,535."""
    lines = {}
    line, position = 1, 0
    for tag in _OBJECT_TAG.finditer(text):
        line += text.count("\n", position, tag.start())
        position = tag.start()
        if identifier := _IDENTIFIER.search(tag[0]):
            lines[identifier[1]] = line
    return lines


def _value(attribute: Any, names: dict[str, str], is_escaped: bool) -> str:
    """StrictDoc writes line breaks and accents in plain strings as Python's escapes."""
    if isinstance(attribute.value, list):
        return ", ".join(_name(reference, names) for reference in attribute.value)
    if attribute.attribute_type.name != "XHTML":
        text = str(attribute.value).strip()
        return (
            _PYTHON_ESCAPE.sub(lambda m: m[0].encode().decode("unicode_escape"), text) if is_escaped else text
        )
    lines = "".join(_xhtml_text(attribute.xml_node.find("THE-VALUE"))).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _xhtml_text(element: Any) -> Iterator[str]:
    if not isinstance(element.tag, str):  # a processing instruction
        return
    tag = element.tag.rpartition("}")[2]
    before, after = ("\n", "\n") if tag in _BLOCKS else _AROUND.get(tag, ("", ""))
    yield before + (element.text or "").replace("\n", " ")
    for child in element:
        yield from _xhtml_text(child)
        yield (child.tail or "").replace("\n", " ")
    yield after
