"""What a name or attribute refers to, across the project's modules."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from pytest_codegenie.markers.static.modules import ModuleFinder
from pytest_codegenie.markers.static.values import Class, External, Imported, Mark, Module, Opaque, Scope

MISSING = object()


class Namespaces(ABC):
    def __init__(self, finder: ModuleFinder) -> None:
        self._finder = finder

    @abstractmethod
    def module(self, path: Path) -> Module:
        """The names that the file defines."""

    def lookup(self, name: str, scope: Scope | None, default: object = MISSING) -> object:
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            for module in self.star_modules(scope):
                if isinstance(module, Module) and name in module.scope.names:
                    return module.scope.names[name]
                if isinstance(module, External) and module.name == "pytest" and name in ("mark", "param"):
                    return External(f"pytest.{name}")
            scope = scope.parent
        if default is not MISSING:
            return default
        return External(name) if hasattr(builtins, name) else Opaque()

    def star_modules(self, scope: Scope) -> Iterator[object]:
        pending, seen = list(scope.star_imports), set()
        while pending:
            module = self.force(pending.pop())
            if module not in seen:
                seen.add(module)
                yield module
                pending += module.scope.star_imports if isinstance(module, Module) else []

    def force(self, value: object) -> object:
        """Follow an import to what it names."""
        for _ in range(32):
            if not isinstance(value, Imported):
                return value
            path = self._finder.own(value.module, value.importer, value.level)
            owner = self.module(path) if path else External(value.module)
            value = self.member(owner, value.attribute, value) if value.attribute else owner
        return Opaque()

    def installed(self, value: object) -> object:
        """Read on into an installed package, whose base classes may carry marks too."""
        for _ in range(8):
            if not isinstance(value, External):
                break
            module, _, name = value.name.rpartition(".")
            if not (module and (path := self._finder.installed(module))):
                break
            value = self.force(self.member(self.module(path), name))
        return value

    def member(self, owner: object, name: str, asked_by: object = None) -> object:
        if isinstance(owner, External):
            return External("pytest.mark" if name == "mark" else f"{owner.name}.{name}")
        if isinstance(owner, Module):
            found = self.lookup(name, owner.scope, None)
            # `from . import x` in a package's own __init__ names the submodule, not itself.
            if found is not None and found is not asked_by and not _imports_own_submodule(found, name):
                return found
            package = owner.path if owner.path.suffix != ".py" else owner.path.parent
            is_package = owner.path.suffix != ".py" or owner.path.stem == "__init__"
            path = self._finder.own(name, package / "__init__.py", level=1) if is_package else None
            return self.module(path) if path else found or Opaque([owner])
        if isinstance(owner, Class) and name in owner.scope.names:
            return owner.scope.names[name]
        if (isinstance(owner, str) and name == "value") or (isinstance(owner, Mark) and name == "with_args"):
            return owner
        return External("pytest.mark") if name == "mark" and isinstance(owner, Opaque) else Opaque([owner])


def _imports_own_submodule(value: object, name: str) -> bool:
    return isinstance(value, Imported) and value.level == 1 and not value.module and value.attribute == name
