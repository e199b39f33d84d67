"""The spec readers that ship with the package."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from pytest_codegenie.hookspecs import SpecReader, hookimpl
from pytest_codegenie.specs.model import Document, SpecFile


def _in_turn(*readers: str) -> Callable[[SpecFile], Document | None]:
    """Ask each `module:function` until one takes the file.

    They are imported on first use: a project with only Markdown should not pay for importing YAML.
    """

    def read(file: SpecFile) -> Document | None:
        for reader in readers:
            module, _, function = reader.partition(":")
            offer = getattr(import_module(f"pytest_codegenie.specs.{module}"), function)
            document: Document | None = offer(file)
            if document is not None:
                return document
        return None

    return read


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
