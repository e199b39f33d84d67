"""The spec readers that ship with the package.

Each is imported on first use: a project with only Markdown should not pay for importing YAML.
"""

from __future__ import annotations

from pytest_codegenie.hookspecs import SpecReader, hookimpl
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.reading import BuiltinReader

_MARKDOWN = (".md", ".markdown", ".mdx", ".txt")
_YAML = (".yaml", ".yml")


@hookimpl
def codegenie_spec_readers() -> list[SpecReader]:
    """Offer the built-in readers. They are asked in order, so a tool's reader precedes the general one."""
    return [
        BuiltinReader(_MARKDOWN, _read_doorstop, has_typed_items=True),
        BuiltinReader(_MARKDOWN, _read_openfasttrace),
        BuiltinReader(_MARKDOWN, _read_markdown),
        BuiltinReader((".csv", ".tsv"), _read_csv),
        BuiltinReader(_YAML, _read_doorstop, has_typed_items=True),
        BuiltinReader(_YAML, _read_yaml),
        BuiltinReader((".json",), _read_sphinx_needs, has_typed_items=True),
        BuiltinReader((".json",), _read_json),
        BuiltinReader((".feature",), _read_gherkin),
        BuiltinReader((".sdoc",), _read_strictdoc, has_typed_items=True),
        # An archive cannot be read, but it must be reported and not passed over.
        BuiltinReader((".reqif", ".reqifz"), _read_reqif, has_typed_items=True),
    ]


def _read_markdown(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.markdown import reader

    return reader.read(file)


def _read_csv(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers import csv_register

    return csv_register.read(file)


def _read_yaml(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers import data_register

    return data_register.read_yaml(file)


def _read_json(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers import data_register

    return data_register.read_json(file)


def _read_gherkin(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers import gherkin

    return gherkin.read(file)


def _read_doorstop(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.tools import doorstop

    return doorstop.read(file)


def _read_openfasttrace(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.tools import openfasttrace

    return openfasttrace.read(file)


def _read_sphinx_needs(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.tools import sphinx_needs

    return sphinx_needs.read(file)


def _read_strictdoc(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.tools import strictdoc

    return strictdoc.read(file)


def _read_reqif(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.tools import reqif

    return reqif.read(file)
