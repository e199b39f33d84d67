"""Parse a ReqIF file into objects and relations of plain text, by way of the `reqif` library."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.readers.source_lines import line_at, matches_with_lines

_EXPORT_AGAIN = "Export it again."
_XML_DECLARATION = re.compile(r"\s*+<\?xml\s[^>]*+>")
# CDATA is matched too, so that what looks like a comment inside it is left alone.
_CDATA_OR_COMMENT = re.compile(r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:(?P<comment_end>-->)|\Z)")
_ERROR_LINE = re.compile(r"line ([0-9]+)")
_OBJECT_TAG = re.compile(r"<SPEC-OBJECT\s[^<]*+")
_IDENTIFIER = re.compile(r"""\sIDENTIFIER\s*+=\s*+["']([^"']*+)""")
# `\n`, `\xe9` and the like, apart from the surrogates.
_PYTHON_ESCAPE = re.compile(r"\\(?:[\\nrt]|x[0-9a-f]{2}|u(?!d[89a-f])[0-9a-f]{4}|U000[0-9a-f]{5})")
# What goes before and after the text of an XHTML element.
_TEXT_AROUND_TAG = (
    dict.fromkeys(("p", "div", "br", "li", "tr", "pre", "blockquote", "dt", "dd"), ("\n", "\n"))
    | dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), ("\n", "\n"))
    | dict.fromkeys(("td", "th"), (" ", " "))
    # These change the meaning: 10^3 is not 103, and struck words do not hold.
    | {"sup": ("^", ""), "del": ("~~", "~~")}
)


@dataclass(frozen=True)
class SpecObject:
    """A `SPEC-OBJECT`: a requirement, a heading or a piece of prose."""

    #: What relations call it. This is not the ID that people use.
    identifier: str
    kind: str
    line: int
    #: By attribute name. The object's own XML attributes are IDENTIFIER, LONG-NAME and DESC.
    values: dict[str, str]
    #: The name of the specification that lists it, or else of its type. DOORS has one of each per module.
    module: str

    def value(self, *names: str) -> str:
        """Return the value of the first of these attributes that has one. Letter case is ignored."""
        values = {name.casefold(): value for name, value in self.values.items() if value}
        for name in names:
            if name.casefold() in values:
                return values[name.casefold()]
        return ""


@dataclass(frozen=True)
class SpecRelation:
    """A `SPEC-RELATION`: a link between the identifiers of two objects."""

    kind: str
    source: str
    target: str


@dataclass(frozen=True)
class ReqIfContent:
    """The parts of a ReqIF file that we use."""

    title: str
    objects: list[SpecObject]
    relations: list[SpecRelation]


def parse_reqif(text: str) -> ReqIfContent:
    """Return the content of a ReqIF file. Raise `UnreadableError` if it is damaged."""
    # The library fails on comments in most places.
    text = _CDATA_OR_COMMENT.sub(_blank_if_comment, text)
    bundle = _parse_with_library(text)
    content = bundle.core_content and bundle.core_content.req_if_content
    if not content:
        raise UnreadableError(f"It has no REQ-IF-CONTENT. {_EXPORT_AGAIN}")
    names = _names_by_identifier(content)
    lines = _lines_by_identifier(text)
    # StrictDoc writes line breaks and accents in plain strings as Python's escapes.
    is_escaped = getattr(bundle.req_if_header, "source_tool_id", None) == "strictdoc"

    modules = _modules_by_identifier(content)
    objects = []
    for item in content.spec_objects or ():
        kind = _name_of(item.spec_object_type, names)
        values = _values_of(item, names, is_escaped)
        module = modules.get(item.identifier, kind)
        objects.append(SpecObject(item.identifier, kind, lines.get(item.identifier, 1), values, module))
    relations = [
        SpecRelation(_name_of(link.relation_type_ref, names), link.source.strip(), link.target.strip())
        for link in content.spec_relations or ()
    ]
    title = ""
    if len(content.specifications or ()) == 1:
        title = content.specifications[0].long_name or ""
    return ReqIfContent(title, objects, relations)


def _blank_if_comment(found: re.Match[str]) -> str:
    """Return only the line breaks of a whole comment, and anything else unchanged."""
    if found["comment_end"]:
        return "\n" * found[0].count("\n")
    return found[0]


def _parse_with_library(text: str) -> Any:
    try:
        from reqif.parser import ReqIFParser
    except ImportError as error:
        message = "ReqIF needs an extra. Run `pip install 'pytest-codegenie[reqif]'`."
        raise UnreadableError(message) from error
    # ReqIF has no use for a DOCTYPE, and its entities could pull in other files.
    if "<!DOCTYPE" in text:
        raise UnreadableError("It has a DOCTYPE. Remove it.", line_at(text, text.index("<!DOCTYPE")))
    # The text is decoded already, so the encoding that it declares does not apply.
    declaration = _XML_DECLARATION.match(text)
    if declaration:
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    try:
        bundle = ReqIFParser.parse_from_string(text)
    except Exception as error:  # The library has no one error for a file that it cannot read.
        problem = str(error).partition(", line ")[0].rstrip(".") or type(error).__name__
        line = _ERROR_LINE.search(str(error))
        message = f"It is not valid ReqIF: {problem}. {_EXPORT_AGAIN}"
        raise UnreadableError(message, int(line[1]) if line else 1) from error
    if bundle.exceptions:
        fault = bundle.exceptions[0]
        message = f"Its {fault.xml_node.tag} has no {fault.tag}. {_EXPORT_AGAIN}"
        raise UnreadableError(message, fault.xml_node.sourceline or 1)
    return bundle


def _names_by_identifier(content: Any) -> dict[str, str]:
    """Return the names of the types, attributes and enumeration values."""
    named = list(content.spec_types or ())
    for spec_type in content.spec_types or ():
        named += getattr(spec_type, "attribute_definitions", None) or ()
    for data_type in content.data_types or ():
        named += getattr(data_type, "values", None) or ()
    return {element.identifier: element.long_name.strip() for element in named if element.long_name}


def _modules_by_identifier(content: Any) -> dict[str, str]:
    """Return the name of the specification that each object is listed in."""
    modules: dict[str, str] = {}
    for specification in content.specifications or ():
        waiting = list(specification.children or ())
        while waiting:
            place = waiting.pop()
            modules.setdefault(place.spec_object.strip(), specification.long_name or specification.identifier)
            waiting += place.children or ()
    return modules


def _name_of(reference: str | None, names: dict[str, str]) -> str:
    """Return the name of what is referred to, or its identifier if it has no name."""
    identifier = (reference or "").strip()
    return names.get(identifier, identifier)


def _lines_by_identifier(text: str) -> dict[str, int]:
    """Return the line of each object. The library's copy of the tree keeps no line number above 65,535."""
    lines = {}
    for line, tag in matches_with_lines(_OBJECT_TAG, text):
        identifier = _IDENTIFIER.search(tag[0])
        if identifier:
            lines[identifier[1]] = line
    return lines


def _values_of(item: Any, names: dict[str, str], is_escaped: bool) -> dict[str, str]:
    """Return the text of each of an object's attributes, by name."""
    own = {"IDENTIFIER": item.identifier, "LONG-NAME": item.long_name, "DESC": item.description}
    values = {name: value for name, value in own.items() if value}
    for attribute in item.attributes:
        values[_name_of(attribute.definition_ref, names)] = _attribute_text(attribute, names, is_escaped)
    return values


def _attribute_text(attribute: Any, names: dict[str, str], is_escaped: bool) -> str:
    if isinstance(attribute.value, list):  # an enumeration
        return ", ".join(_name_of(reference, names) for reference in attribute.value)
    if attribute.attribute_type.name == "XHTML":
        lines = "".join(_xhtml_text(attribute.xml_node.find("THE-VALUE"))).split("\n")
        return "\n".join(" ".join(line.split()) for line in lines if line.strip())
    text = str(attribute.value).strip()
    if is_escaped:
        return _PYTHON_ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), text)
    return text


def _xhtml_text(element: Any) -> Iterator[str]:
    """Yield the pieces of an element's text, with a line break around each block."""
    if not isinstance(element.tag, str):  # a processing instruction
        return
    tag = element.tag.rpartition("}")[2]
    before, after = _TEXT_AROUND_TAG.get(tag, ("", ""))
    yield before + (element.text or "").replace("\n", " ")
    for child in element:
        yield from _xhtml_text(child)
        yield (child.tail or "").replace("\n", " ")
    yield after
