"""The keys and values of a requirement's other columns and fields."""

from __future__ import annotations

from pytest_codegenie.specs.rules.styled_text import plain

# What a table shows in a cell that has nothing to say.
_NOTHING = "-–— "


def attribute_key(name: str) -> str:
    """Return the key for a header or label: `safety_class` for `**Safety Class:**`."""
    return "_".join(plain(name).lower().strip(":：*` ").split())


def add_attribute(attributes: dict[str, str], name: str, value: str) -> None:
    """Store a value under the key for its name. A second, different value goes on a line of its own."""
    key = attribute_key(name)
    value = value.strip()
    if not key or not value.strip(_NOTHING):
        return
    if key not in attributes:
        attributes[key] = value
    elif f"\n{value}\n" not in f"\n{attributes[key]}\n":
        attributes[key] += f"\n{value}"


def as_text(value: object) -> str:
    """Return a value from YAML, JSON or TOML as text. The items of a list or mapping get a line each."""
    if value is None:
        return ""
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        return "\n".join(f"{key}: {as_text(item)}" for key, item in value.items())
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip()
