"""Parse JUnit XML into a tree of elements that know their lines, within limits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

import defusedxml.sax
from defusedxml import DefusedXmlException

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.observer.outcomes import cut_message

MOST_BYTES = 256 * 1024 * 1024
MOST_DEPTH = 100
# Of the text of one element. A test's output may be of any length.
_MOST_CHARACTERS = 4000
_RUN_AGAIN = "Run its tests again, and let them finish."


@dataclass(slots=True)
class Element:
    """An element, without its namespace."""

    tag: str
    line: int
    attributes: dict[str, str]
    text: str = ""
    children: list[Element] = field(default_factory=list)

    def get(self, name: str) -> str:
        """Return an attribute's value, or an empty string."""
        return self.attributes.get(name, "").strip()

    def count(self, name: str) -> int | None:
        """Return an attribute that is a count, or None if there is none."""
        if self.get(name).isdecimal() and len(self.get(name)) < 15:
            return int(self.get(name))
        return None

    def named(self, *tags: str) -> list[Element]:
        """Return its children of these tags."""
        return [child for child in self.children if child.tag in tags]

    def descendants(self) -> Iterator[Element]:
        """Yield all that it holds, at any depth."""
        for child in self.children:
            yield child
            yield from child.descendants()


def parse_junit(file: Path) -> Element:
    """Return the root of a JUnit file. Refuse one that is empty, cut short, too large or something else."""
    try:
        if file.stat().st_size > MOST_BYTES:
            raise _error(
                f"{file} is larger than {MOST_BYTES >> 20} MiB.", "Leave the tests' output out, or split it."
            )
        content = file.read_bytes()
    except OSError as error:
        raise _error(f"Cannot read {file}: {error.strerror}.", "") from error
    if not content.strip():
        raise _error(f"{file} is empty.", _RUN_AGAIN)
    builder = _TreeBuilder(file)
    try:
        defusedxml.sax.parse(BytesIO(content), builder)
    except SAXParseException as error:
        problem = f"It is not whole XML ({error.getMessage()})."
        raise _error(f"{file}:{error.getLineNumber()}: {problem}", _RUN_AGAIN) from error
    except DefusedXmlException as error:
        raise _error(f"{file}: It declares or includes entities.", "Remove its DOCTYPE.") from error
    except (ValueError, LookupError) as error:
        raise _error(f"{file}:1: Its encoding cannot be read ({error}).", "Write it as UTF-8.") from error
    (root,) = builder.top.children
    if root.tag not in ("testsuites", "testsuite"):
        message = f"{file}:{root.line}: It starts with <{root.tag}>, and JUnit XML with <testsuites>."
        raise _error(message, "Choose the runner's JUnit reporter.")
    # Node's own runner gives its totals only in comments, and lists no failure of a test that has subtests.
    totals = re.findall(rb"<!-- (?:fail|cancelled) (\d{1,9}) -->", content[-1000:])
    if totals:
        root.attributes.setdefault("failures", str(sum(map(int, totals))))
    return root


class _TreeBuilder(ContentHandler):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.top = Element("", 1, {})
        self._file = file
        self._open = [self.top]
        self._position = Locator()

    def setDocumentLocator(self, locator: Locator) -> None:
        self._position = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        line = self._position.getLineNumber() or 1
        if len(self._open) > MOST_DEPTH:
            raise _error(
                f"{self._file}:{line}: It is nested more than {MOST_DEPTH} deep.", "Flatten its suites."
            )
        element = Element(name.rpartition(":")[2], line, dict(attrs.items()))
        self._open[-1].children.append(element)
        self._open.append(element)

    def endElement(self, name: str) -> None:
        self._open.pop()

    def characters(self, content: str) -> None:
        element = self._open[-1]
        if len(element.text) <= _MOST_CHARACTERS and (element.text or content.strip()):
            element.text = cut_message(element.text + content, _MOST_CHARACTERS)


def _error(message: str, hint: str) -> CodegenieError:
    return CodegenieError("JUNIT_INVALID", message, hint)
