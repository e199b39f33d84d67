"""The spec readers that ship with the package."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from pytest_codegenie.hookspecs import SpecReader, hookimpl
from pytest_codegenie.specs.model import Document, SpecFile


def _on_first_use(module: str, function: str) -> Callable[[SpecFile], Document | None]:
    """A project with only Markdown should not pay for importing YAML."""

    def read(file: SpecFile) -> Document | None:
        reader = getattr(import_module(f"pytest_codegenie.specs.{module}"), function)
        document: Document | None = reader(file)
        return document

    return read


@hookimpl
def codegenie_spec_readers() -> list[SpecReader]:
    return [
        SpecReader((".md", ".markdown", ".mdx", ".txt"), _on_first_use("markdown.reader", "read")),
        SpecReader((".csv", ".tsv"), _on_first_use("csv_register", "read")),
        SpecReader((".yaml", ".yml"), _on_first_use("data_register", "read_yaml")),
        SpecReader((".json",), _on_first_use("data_register", "read_json")),
    ]
