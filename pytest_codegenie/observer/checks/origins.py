"""Follow the values that a check sees back through its function, to learn whether any comes from outside.

The order of statements is ignored, so a value counts as from outside if it ever may be.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from types import ModuleType

from . import values
from .scenes import Scene
from .sources import Mention
from .syntax import Function, Loop, Try, arguments, dotted, has_jump, header, holds_line, last_name
from .vocabulary import CHECK, MOCK_ORDERS, MOCK_RECORD, is_patch, makes_a_mock, patched_name

# Decorators that give a test its arguments.
_GIVES_ARGUMENTS = ("parametrize", "given")


class Origins:
    """The origins of the values that the statement `check` sees."""

    def __init__(self, scene: Scene, check: ast.stmt) -> None:
        #: A mock was among them.
        self.saw_a_mock = False
        self._scene = scene
        self._function = scene.function
        self._check = check
        # The search ends at the first value from outside, so whatever comes up again has none.
        self._seen: set[object] = set()

    def any_is_outside(self, nodes: Iterable[ast.AST]) -> bool:
        """Return whether any of this code depends on more than the test's own constants and mocks."""
        return any(self._is_outside(node) for node in nodes)

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _is_outside(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Constant) or not self._is_new(node):
            return False
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            return True
        if isinstance(node, ast.Lambda):
            self._seen.update(argument.arg for argument in node.args.args)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            return False
        names = dotted(node)
        if names:
            return self._reference(names)
        return self.any_is_outside(ast.iter_child_nodes(node))

    def _call(self, call: ast.Call) -> bool:
        names = dotted(call.func)
        if is_patch(call):
            self.saw_a_mock = True
            return self._acts_from(call.lineno)
        if makes_a_mock(call):
            self.saw_a_mock = True
            return self.any_is_outside(each.value for each in call.keywords if each.arg == "wraps")
        if MOCK_RECORD.fullmatch(last_name(call)):
            return self._is_outside(call.func)
        if names[:1] == ["self"] and CHECK.fullmatch(names[-1]):
            return self.any_is_outside(arguments(call))
        if self._goes_to_a_mock(call, names):
            self.saw_a_mock = True
            return False
        # Before a test runs, even `len` could be anything.
        if not self._scene.is_running:
            return True
        # This mock passes its calls on.
        if values.mock_in(self._scene.value_of(names)) is not None:
            return True
        if self._goes_to_a_stand_in(names):
            self.saw_a_mock = True
            return self.any_is_outside(arguments(call))
        return self.any_is_outside([call.func, *arguments(call)])

    def _goes_to_a_mock(self, call: ast.Call, names: list[str]) -> bool:
        scene = self._scene
        if (scene.source.name, call.lineno, call.col_offset) in scene.mocked_calls:
            return True
        if scene.is_running:
            return values.gives_what_it_was_told(scene.value_of(names))
        if not names:
            return False
        made = [getattr(each.statement, "value", None) for each in self._function.bindings(names[0])]
        if made and all(makes_a_mock(each) for each in made):
            return not self._local(names[0])
        patches = self._patches_of(names)
        return any(each.arg == "return_value" for patch in patches for each in patch.keywords)

    def _goes_to_a_stand_in(self, names: list[str]) -> bool:
        """Return whether the test has put a function of its own in the place of the one that it calls."""
        if len(names) < 2:
            return False
        function = values.function_in(self._scene.value_of(names))
        if function is None or not values.is_self_contained(function):
            return False
        replaced = [patched_name(call)[-1:] for call in self._function.patches]
        for statement, _ in self._function.statements:
            replaced += [dotted(target)[-1:] for target in getattr(statement, "targets", ())]
        # A method that reads an attribute may read what other code has stored.
        is_method = type(self._scene.value_of(names[:-1])) is not ModuleType
        return names[-1:] in replaced and not (is_method and function.__code__.co_names)

    def _reference(self, names: list[str]) -> bool:
        scene = self._scene
        for length in range(1, len(names) + 1):
            if values.mock_in(scene.value_of(names[:length])) is not None:
                return self._state_of_mock(names)
        if not scene.is_running and any(MOCK_RECORD.fullmatch(name) for name in names[1:]):
            return self._state_of_mock(names)
        if not scene.is_local(names[0]):
            return self._global(names)
        bindings = self._function.bindings(names[0])
        if any(isinstance(each.statement, ast.Import | ast.ImportFrom) for each in bindings):
            return not values.is_pure(scene.value_of(names[:1]), names[1:])
        return self._local(names[0])

    def _global(self, names: list[str]) -> bool:
        scene = self._scene
        value = scene.value_of(names[:1])
        if names[0] in self._seen:
            return False
        if values.is_pure(value, names[1:]):
            # Under another name it is somebody's choice, as in `from shop import DEFAULT_TYPE`.
            return type(value) is not ModuleType and getattr(value, "__name__", "") != names[0]
        if values.is_test_module(value):
            return len(names) != 2 or not values.is_self_contained(scene.value_of(names))
        if type(value) is ModuleType:
            patches = self._patches_of(names)
            self.saw_a_mock |= bool(patches)
            return not patches or not values.is_immutable(scene.value_of(names)) or self._acts_from(0)
        if callable(value):
            return len(names) > 1 or not values.is_self_contained(value)
        if not scene.source.is_test_side or names[0] not in scene.source.constants:
            return True
        if values.is_immutable(value):
            return False
        return repr(value) != repr(scene.source.constants[names[0]]) or self._acts_from(0)

    def _local(self, name: str) -> bool:
        if not self._is_new(name):
            return False
        bindings = self._function.bindings(name)
        if name in self._scene.parameters:
            if self._parameter(name):
                return True
        elif not bindings:
            return True
        is_chosen = len(bindings) + (name in self._scene.parameters) > 1
        for binding in bindings:
            if self._binding(name, binding) or (is_chosen and self._decides(binding)):
                return True
        if self._is_immutable(name, bindings):
            return False
        # Whatever it is used with may change it, or keep it and change it later.
        for mention in self._function.mentions[name]:
            if mention.statement is not self._check and self._company(mention):
                return True
        return False

    def _is_immutable(self, name: str, bindings: list[Mention]) -> bool:
        if self._scene.is_running:
            return values.is_immutable(self._scene.value_of([name]))
        written = [getattr(binding.statement, "value", None) for binding in bindings]
        return bool(written) and all(isinstance(value, ast.Constant) for value in written)

    def _binding(self, name: str, binding: Mention) -> bool:
        statement = binding.statement
        if self._is_in_a_callback(binding):
            return True
        if isinstance(statement, Function | ast.ClassDef):
            is_own = values.is_self_contained(self._scene.value_of([name]))
            return not is_own or self.any_is_outside(statement.decorator_list)
        if isinstance(statement, Loop) and has_jump(statement):
            return self._is_outside(statement)
        return self.any_is_outside(header(statement))

    def _company(self, mention: Mention) -> bool:
        """Return whether a statement that uses a changeable value also uses anything from outside."""
        if self._is_in_a_callback(mention) or self.any_is_outside(header(mention.statement)):
            return True
        if isinstance(mention.statement, ast.Return | ast.Global | ast.Nonlocal):
            return True
        for part in header(mention.statement):
            for node in ast.walk(part):
                is_alias = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                if isinstance(node, ast.Yield) or (is_alias and self._local(last_name(node))):
                    return True
        may_change_it = not (mention.binds or isinstance(mention.statement, ast.Assert))
        return may_change_it and self._decides(mention)

    def _decides(self, mention: Mention) -> bool:
        """Return whether something from outside has a say in whether a statement runs."""
        for outer in mention.around:
            if isinstance(outer, Try) or (isinstance(outer, Loop) and has_jump(outer)):
                if self._is_outside(outer):
                    return True
            elif self.any_is_outside(header(outer)):
                return True
        return False

    def _is_in_a_callback(self, mention: Mention) -> bool:
        """Return whether a statement is in an inner function other than that of the check."""
        inner = [outer for outer in mention.around if isinstance(outer, Function | ast.ClassDef)]
        return any(not holds_line(each.body, self._check.lineno) for each in inner)

    def _parameter(self, name: str) -> bool:
        node = self._function.node
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Call) and _gives(decorator, name):
                return self.any_is_outside(arguments(decorator))
        caller = self._scene.caller()
        if caller is None:
            return not self._scene.is_own_fixture(name)
        line = caller.frame.f_lineno
        calls = [call for call in caller.function.calls if last_name(call) == node.name]
        calls = [call for call in calls if call.lineno <= line <= (call.end_lineno or line)]
        if not calls or name in ("self", "cls") or not values.is_immutable(_defaults(node)):
            return True
        statement = [each for each, _ in caller.function.statements if holds_line([each], line)][-1]
        origins = Origins(caller, statement)
        is_outside = any(origins.any_is_outside(arguments(call)) for call in calls)
        self.saw_a_mock |= origins.saw_a_mock
        return is_outside

    def _state_of_mock(self, names: list[str]) -> bool:
        """Return whether anything but the test may have called a mock, or set its attributes."""
        self.saw_a_mock = True
        if names[-1] in MOCK_ORDERS:
            return False
        bindings = self._function.bindings(names[0])
        if bindings and all(_makes_or_patches(each.statement) for each in bindings):
            return self._acts_from(bindings[0].statement.lineno)
        if self._acts_from(0):
            return True
        # A fixture or a caller may have done the work, unless the test plainly calls the mock itself.
        calls = [call for call in self._function.calls if not MOCK_RECORD.fullmatch(last_name(call))]
        return not any(is_patch(call) or self._goes_to_a_mock(call, dotted(call.func)) for call in calls)

    def _acts_from(self, line: int) -> bool:
        """Return whether the function may run code from outside, on this line or a later one."""
        for statement, _ in self._function.statements:
            if statement.lineno < line or statement is self._check or _only_sets_up(statement):
                continue
            if self.any_is_outside(header(statement)):
                return True
        return False

    def _patches_of(self, names: list[str]) -> list[ast.Call]:
        return [call for call in self._function.patches if patched_name(call) == names]


def _gives(decorator: ast.Call, name: str) -> bool:
    """Return whether a decorator gives the test its argument of this name, with no fixture between."""
    if last_name(decorator) not in _GIVES_ARGUMENTS or any(k.arg == "indirect" for k in decorator.keywords):
        return False
    if last_name(decorator) == "given":
        return any(keyword.arg == name for keyword in decorator.keywords)
    written = [
        node.value for each in decorator.args[:1] for node in ast.walk(each) if isinstance(node, ast.Constant)
    ]
    return name in ",".join(map(str, written)).replace(" ", "").split(",")


def _defaults(function: Function) -> tuple[object, ...]:
    written = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
    return tuple(getattr(each, "value", values.UNKNOWN) for each in written)


def _makes_or_patches(statement: ast.stmt) -> bool:
    made = [item.context_expr for item in getattr(statement, "items", ())]
    made += [getattr(statement, "value", None)]
    return any(makes_a_mock(each) or is_patch(each) for each in made)


def _only_sets_up(statement: ast.stmt) -> bool:
    """Return whether a statement only imports, or tells a mock what to give."""
    if isinstance(statement, ast.Assign):
        return all(last_name(target) in MOCK_ORDERS for target in statement.targets)
    return isinstance(statement, ast.ImportFrom)
