"""The spec readers that ship with the package.

Each is imported on first use: a project with only Markdown should not pay for importing YAML.
"""

from __future__ import annotations

from importlib import import_module

from pytest_codegenie.errors import UnreadableError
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
        BuiltinReader((".toml",), _read_toml),
        BuiltinReader((".rst", ".rest"), _read_rst),
        BuiltinReader((".adoc", ".asciidoc"), _read_asciidoc),
        BuiltinReader((".html", ".htm"), _read_html),
        BuiltinReader((".docx",), _read_word),
        BuiltinReader((".xlsx", ".xlsm"), _read_excel),
        BuiltinReader((".feature",), _read_gherkin),
        BuiltinReader((".sdoc",), _read_strictdoc, has_typed_items=True),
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


def _read_toml(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers import data_register

    return data_register.read_toml(file)


def _read_rst(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.rst import reader

    return reader.read(file)


def _read_asciidoc(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.asciidoc import reader

    return reader.read(file)


def _read_html(file: SpecFile) -> Document | None:
    from pytest_codegenie.specs.readers.html import reader

    return reader.read(file)


def _read_word(file: SpecFile) -> Document | None:
    _check_office_library("docx")
    from pytest_codegenie.specs.readers.office import word

    return word.read(file)


def _read_excel(file: SpecFile) -> Document | None:
    _check_office_library("openpyxl")
    from pytest_codegenie.specs.readers.office import excel

    return excel.read(file)


def _check_office_library(name: str) -> None:
    try:
        import_module(name)
    except ImportError as error:
        install = "pip install 'pytest-codegenie[office]'"
        raise UnreadableError(f"Word and Excel files need an extra. Run `{install}`.") from error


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
