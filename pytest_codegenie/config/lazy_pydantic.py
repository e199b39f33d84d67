"""Annotations that tell pydantic how to validate a type, and do not import it.

pydantic takes about 0.1 s to import, which a project without settings must not pay. It calls
`__get_pydantic_core_schema__` only when it builds a validator, and is loaded by then.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler
    from pydantic_core import CoreSchema

#: The type of the error that `Accepts` raises.
NOT_ACCEPTED = "not_accepted"


class Accepts:
    """Validate the value as `written_type`. If that fails, the error says that it must be `expected`."""

    def __init__(self, written_type: Any, expected: str) -> None:
        self._written_type = written_type
        self._expected = expected

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        from pydantic_core import core_schema

        schema = handler.generate_schema(self._written_type)
        return core_schema.custom_error_schema(schema, NOT_ACCEPTED, custom_error_message=self._expected)


class Before:
    """Change the value before it is validated, as `pydantic.BeforeValidator` does."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(self._function, handler(source))


class After:
    """Check or change a validated value, as `pydantic.AfterValidator` does.

    To refuse the value, the function raises a `ValueError` whose text follows the words "must be".
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(self._function, handler(source))


class Constraints:
    """Constrain a plain type with the arguments of `pydantic.Field`, such as `strict` or `pattern`."""

    def __init__(self, **constraints: Any) -> None:
        self._constraints = constraints

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        from pydantic import Field

        return handler.generate_schema(Annotated[source, Field(**self._constraints)])
