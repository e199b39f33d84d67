"""Find what a name or attribute refers to, across the project's modules."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from pytest_codegenie.markers.static.modules import ModuleFinder
from pytest_codegenie.markers.static.values import (
    Class,
    Either,
    External,
    Imported,
    Mark,
    Module,
    Opaque,
    Scope,
)

_UNDEFINED = object()
# Imports may lead in a circle.
_MAX_IMPORT_STEPS = 32
_MAX_PACKAGE_STEPS = 8


class Namespaces(ABC):
    """Looks names up and follows imports. A subclass says what each module defines."""

    def __init__(self, finder: ModuleFinder) -> None:
        self.finder = finder

    @abstractmethod
    def module(self, path: Path) -> Module:
        """Return the module at this path, with the names that it defines."""

    def lookup(self, name: str, scope: Scope) -> object:
        """Return what a name stands for in a scope. One that nothing defines is unknown."""
        value = self._find(name, scope)
        if value is not _UNDEFINED:
            return value
        if hasattr(builtins, name):
            return External(name)
        return Opaque()

    def star_modules(self, scope: Scope) -> Iterator[object]:
        """Yield each module that `from ... import *` brings into the scope, at first or second hand."""
        pending = list(scope.star_imports)
        seen = set()
        while pending:
            module = self.resolve(pending.pop())
            if module in seen:
                continue
            seen.add(module)
            yield module
            if isinstance(module, Module):
                pending += module.scope.star_imports

    def resolve(self, value: object) -> object:
        """Follow an import to what it names. Any other value is returned as it is."""
        for _ in range(_MAX_IMPORT_STEPS):
            if not isinstance(value, Imported):
                return value
            value = self._follow(value)
        return Opaque()

    def alternatives(self, value: object) -> list[object]:
        """Return each value that a conditional one may have, with its import followed."""
        if not isinstance(value, Either):
            return [self.resolve(value)]
        values = []
        for part in value.parts:
            values += self.alternatives(part)
        return values

    def resolve_installed(self, value: object) -> object:
        """Follow a name on into an installed package, whose base classes may carry marks too."""
        for _ in range(_MAX_PACKAGE_STEPS):
            if not isinstance(value, External) or "." not in value.name:
                break
            module_name, _, name = value.name.rpartition(".")
            path = self.finder.installed(module_name)
            if path is None:
                break
            value = self.resolve(self.member(self.module(path), name))
        return value

    def member(self, owner: object, name: str, asked_by: Imported | None = None) -> object:
        """Return the value of `owner.name`. `asked_by` is the import that wants it, if one does."""
        # Whatever we cannot read, its `mark` is taken for pytest's.
        if name == "mark" and isinstance(owner, External | Opaque):
            return External("pytest.mark")
        if isinstance(owner, External):
            return External(f"{owner.name}.{name}")
        if isinstance(owner, Module):
            return self._module_member(owner, name, asked_by)
        if isinstance(owner, Class) and name in owner.scope.names:
            return owner.scope.names[name]
        is_enum_value = isinstance(owner, str) and name == "value"
        if is_enum_value or (isinstance(owner, Mark) and name == "with_args"):
            return owner
        return Opaque([owner])

    def _find(self, name: str, scope: Scope | None) -> object:
        """Return the name's value in this scope or one around it, or `_UNDEFINED`."""
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            for module in self.star_modules(scope):
                if isinstance(module, Module) and name in module.scope.names:
                    return module.scope.names[name]
                if module == External("pytest") and name in ("mark", "param"):
                    return External(f"pytest.{name}")
            scope = scope.parent
        return _UNDEFINED

    def _follow(self, imported: Imported) -> object:
        """Follow an import by one step, which may lead to another import."""
        path = self.finder.own(imported.module, imported.importer, imported.level)
        module: Module | External = External(imported.module)
        if path:
            module = self.module(path)
        if imported.attribute:
            return self.member(module, imported.attribute, imported)
        return module

    def _module_member(self, module: Module, name: str, asked_by: Imported | None) -> object:
        """Return what the module defines under this name, else its submodule of that name."""
        value = self._find(name, module.scope)
        if value is _UNDEFINED:
            value = None
        # `from . import x` in a package's own __init__ names the submodule, not itself.
        if value is not None and value is not asked_by and not _imports_own_submodule(value, name):
            return value
        package = _package_folder(module)
        if package:
            path = self.finder.own(name, package / "__init__.py", level=1)
            if path:
                return self.module(path)
        return value or Opaque([module])


def _package_folder(module: Module) -> Path | None:
    """Return the module's folder if it is a package."""
    if module.path.suffix != ".py":
        return module.path
    if module.path.stem == "__init__":
        return module.path.parent
    return None


def _imports_own_submodule(value: object, name: str) -> bool:
    return isinstance(value, Imported) and value.level == 1 and not value.module and value.attribute == name
