"""Read the arguments of a `probe` marker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.config.probe_terms import CATEGORIES, CONSEQUENCES
from pytest_codegenie.findings import Source

_REQUIRED = ("entry_point", "category")
_OPTIONAL = ("caller", "consequence", "guard", "dismissed")


@dataclass(frozen=True, order=True)
class Probe:
    """A test that tries one category of trouble on one entry point."""

    nodeid: str
    source: Source
    entry_point: str
    category: str
    caller: str = ""
    consequence: str = ""
    guard: str = ""
    dismissed: str = ""


def read_probe(
    nodeid: str, source: Source, args: Sequence[object], kwargs: Mapping[str, object]
) -> Probe | str:
    """Return the probe, or a message that says what is wrong with its marker.

    The check is strict, since a slip must not turn into a dismissal.
    """
    arguments = [*zip(_REQUIRED, args, strict=False), *kwargs.items()]
    values = {key: value for key, value in arguments if value is not None}
    if len(args) > len(_REQUIRED) or any(key not in values for key in _REQUIRED):
        return 'probe takes an entry point and a category, as in probe("POST /loans", "malformed-input").'
    texts = {}
    for key, value in values.items():
        if key not in _REQUIRED + _OPTIONAL:
            return f"probe has no keyword {key}. {_choices_hint(key, _OPTIONAL)}"
        if not isinstance(value, str) or not value.strip():
            return f"probe's {key} must be a string that is not empty."
        # str.__str__ gives the value of a string enum, where str() gives its name.
        texts[key] = str.__str__(value).strip()
    for key, choices in (("category", tuple(CATEGORIES)), ("consequence", CONSEQUENCES)):
        if key in texts and texts[key] not in choices:
            return f"{texts[key]!r} is not a {key} of a probe. {_choices_hint(texts[key], choices)}"
    return Probe(nodeid, source, **texts)


def _choices_hint(written: str, choices: Sequence[str]) -> str:
    return f"{did_you_mean(written, choices)} Use one of {', '.join(choices)}.".strip()
