"""The spec readers that ship with the package."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from pytest_codegenie._util.cache import Cache, fingerprint_of
from pytest_codegenie.hookspecs import SpecReader, hookimpl
from pytest_codegenie.specs.model import Document, SpecFile

# Their answer rests on more than the one file, so it is never cached.
_READ_OTHER_FILES = {"tools.doorstop:read", "tools.strictdoc:read", "tools.reqif:read"}


def _in_turn(*readers: str) -> Callable[[SpecFile], Document | None]:
    """Ask each `module:function` until one takes the file.

    They are imported on first use: a project with only Markdown should not pay for importing YAML.
    """

    def read(file: SpecFile) -> Document | None:
        for reader in readers:
            cache = None if reader in _READ_OTHER_FILES else file._cache
            if (document := _recall(reader, file, cache) if cache else _ask(reader, file)) is not None:
                return document
        return None

    return read


def _ask(reader: str, file: SpecFile) -> Document | None:
    module, _, function = reader.partition(":")
    document: Document | None = getattr(import_module(f"pytest_codegenie.specs.readers.{module}"), function)(
        file
    )
    return document


def _recall(reader: str, file: SpecFile, cache: Cache) -> Document | None:
    key = f"{file.name} {reader}"
    fingerprint = fingerprint_of(file.text.encode(errors="surrogatepass")) + bytes([file.named])
    # In a list, since None is an answer too.
    answer: list[Document | None] | None = cache.get(key, fingerprint)
    if answer is None:
        cache.put(key, fingerprint, answer := [_ask(reader, file)])
    return answer[0]


@hookimpl
def codegenie_spec_readers() -> list[SpecReader]:
    markdown = _in_turn("tools.doorstop:read", "tools.openfasttrace:read", "markdown.reader:read")
    return [
        SpecReader((".md", ".markdown", ".mdx", ".txt"), markdown),
        SpecReader((".csv", ".tsv"), _in_turn("csv_register:read")),
        SpecReader((".yaml", ".yml"), _in_turn("tools.doorstop:read", "data_register:read_yaml")),
        SpecReader((".json",), _in_turn("tools.sphinx_needs:read", "data_register:read_json")),
        SpecReader((".sdoc",), _in_turn("tools.strictdoc:read")),
        # An archive cannot be read, but it must be reported and not passed over.
        SpecReader((".reqif", ".reqifz"), _in_turn("tools.reqif:read")),
    ]
