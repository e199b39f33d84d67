"""What a module's source shows of the files that it uses, and of whether it serves the tests."""

from __future__ import annotations

import ast
import re
import sys
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pytest_codegenie.evidence.red.edited_source import parse_if_valid

_HELPER_WORD = re.compile(
    r"(?<![a-z])(test(s|ing|lib|utils?)?|helpers?|support|assert(ion)?s?|matchers?)(?![a-z])"
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_NOT_OF_A_PROJECT = sys.stdlib_module_names | {"pytest"}


@dataclass
class ModuleFacts:
    """The facts of one module, over all the versions of it that were read."""

    name: str
    #: Dotted names. A relative import has the folders from the project on.
    imports: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    has_assert: bool = False
    has_definition: bool = False

    def read(self, source: bytes | None) -> None:
        """Add the facts of one version."""
        tree = parse_if_valid(source)
        if tree is None:
            return
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self._add_import(alias.name.split("."))
            elif isinstance(node, ast.ImportFrom):
                self._add_import_from(node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings.add(node.value)
            elif isinstance(node, ast.Assert):
                self.has_assert = True
            elif isinstance(node, _DEFINITIONS):
                self.has_definition = True

    @property
    def import_names(self) -> set[str]:
        """The names that it may be imported by, since any folder above it may be on the path."""
        parts = PurePosixPath(self.name.removesuffix(".py").removesuffix("/__init__")).parts
        return {".".join(parts[start:]) for start in range(len(parts))}

    @property
    def looks_like_a_helper(self) -> bool:
        """Whether it is named like a helper of tests, and asserts."""
        return self.has_assert and _HELPER_WORD.search(self.name) is not None

    @property
    def has_only_values(self) -> bool:
        """Whether it defines no function or class, and takes none from the project."""
        packages = {name.partition(".")[0] for name in self.imports}
        return not self.has_definition and packages <= _NOT_OF_A_PROJECT

    def names_file(self, name: str) -> bool:
        """Return whether one of its strings is a path that ends in this file's last name."""
        last_name = PurePosixPath(name).name
        return any(text.rpartition("/")[2] == last_name for text in self.strings)

    def _add_import_from(self, node: ast.ImportFrom) -> None:
        parts: list[str] = []
        if node.level:
            parts += PurePosixPath(self.name).parts[: -node.level]
        if node.module:
            parts += node.module.split(".")
        for alias in node.names:
            self._add_import([*parts, alias.name])

    def _add_import(self, parts: list[str]) -> None:
        self.imports.update(".".join(parts[:end]) for end in range(1, len(parts) + 1))
