"""Requirements traceability for pytest, and a kit for tests that prove something.

Every pytest run imports this module, so each name is imported on first use.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from pytest_codegenie.kit.assertions import (
        assert_anchors_match,
        assert_deterministic,
        assert_matches_schema,
    )
    from pytest_codegenie.kit.conformance import SkillsIndexerConformance
    from pytest_codegenie.kit.file_opens import assert_no_file_opens
    from pytest_codegenie.kit.guidance import GuidanceTree, HarnessCall
    from pytest_codegenie.kit.interdicts import FILE_READS, assert_source_forbids
    from pytest_codegenie.kit.memory import assert_peak_memory
    from pytest_codegenie.kit.registry import SkillRegistry
    from pytest_codegenie.kit.strategies import skill_files as skill_files
    from pytest_codegenie.kit.strategies import skill_records as skill_records
    from pytest_codegenie.kit.strategies import tier_layouts as tier_layouts
    from pytest_codegenie.kit.tiers import SkillFile, SkillTiers

# Without the strategies, so that `import *` works where Hypothesis is not installed.
__all__ = [
    "FILE_READS",
    "GuidanceTree",
    "HarnessCall",
    "SkillFile",
    "SkillRegistry",
    "SkillTiers",
    "SkillsIndexerConformance",
    "assert_anchors_match",
    "assert_deterministic",
    "assert_matches_schema",
    "assert_no_file_opens",
    "assert_peak_memory",
    "assert_source_forbids",
]

_KIT = {
    "assertions": ("assert_anchors_match", "assert_deterministic", "assert_matches_schema"),
    "conformance": ("SkillsIndexerConformance",),
    "file_opens": ("assert_no_file_opens",),
    "guidance": ("GuidanceTree", "HarnessCall"),
    "interdicts": ("FILE_READS", "assert_source_forbids"),
    "memory": ("assert_peak_memory",),
    "registry": ("SkillRegistry",),
    "strategies": ("skill_files", "skill_records", "tier_layouts"),
    "tiers": ("SkillFile", "SkillTiers"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _KIT.items():
            if name in names:
                return getattr(import_module(f"{__name__}.kit.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
