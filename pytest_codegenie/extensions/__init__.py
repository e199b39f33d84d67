"""The built-in and installed implementations of our hooks."""

from pytest_codegenie.extensions.registry import provider_kinds, report_formats, spec_readers

__all__ = ["provider_kinds", "report_formats", "spec_readers"]
