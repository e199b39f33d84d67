"""The arguments of a `probe` marker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.config.probe_terms import CATEGORIES, CONSEQUENCES
from pytest_codegenie.findings import Source

_KEYWORDS = ("entry_point", "category", "caller", "consequence", "guard", "dismissed")


@dataclass(frozen=True, order=True)
class Probe:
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
    """The probe, or what is wrong with its marker. A slip must not turn into a dismissal."""
    values = {
        key: value
        for key, value in (*zip(_KEYWORDS, args[:2], strict=False), *kwargs.items())
        if value is not None
    }
    if len(args) > 2 or not {"entry_point", "category"} <= values.keys():
        return 'probe takes an entry point and a category, as in probe("POST /loans", "malformed-input").'
    texts = {}
    for key, value in values.items():
        if key not in _KEYWORDS:
            return f"probe has no keyword {key}. {_one_of(key, _KEYWORDS[2:])}"
        if not isinstance(value, str) or not value.strip():
            return f"probe's {key} must be a string that is not empty."
        texts[key] = str.__str__(value).strip()
    for key, known in (("category", tuple(CATEGORIES)), ("consequence", CONSEQUENCES)):
        if key in texts and texts[key] not in known:
            return f"{texts[key]!r} is no {key} of a probe. {_one_of(texts[key], known)}"
    return Probe(nodeid, source, **texts)


def _one_of(written: str, known: Sequence[str]) -> str:
    return f"{did_you_mean(written, known)} Use one of {', '.join(known)}.".strip()
