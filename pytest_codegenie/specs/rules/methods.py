"""How a requirement is to be verified, as its columns and fields say it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pytest_codegenie.config.value_types import METHODS, Method

_METHOD_KEY = re.compile(
    r"(?:primary[_-]?)?(?:verif(?:y|ied|ication|\.)?|validation|v_?&_?v|vnv|qualification|test(?=[_-]?method))"
    r"(?:[_-]?(?:by|via|methods?|method\(s\)|type|approach|technique|means|strategy))?(?:_\(.*\))?"
    r"|(?:methods?|means)(?:_of_(?:verification|compliance))?(?:_\(.*\))?|[tiad](?:[/_]?[tiad]){3}"
)
_WORDS: dict[Method, re.Pattern[str]] = {
    "test": re.compile(r"(?i)(?<![a-z])(?:(?:py|unit)?test(?:s|ed|ing)?|automat(?:ed|ic))(?![a-z])|\bTC-?\d"),
    "inspection": re.compile(r"(?i)\b(?:insp(?:ect(?:ion|ed)?)?s?|review(?:ed|s)?|audit|examination)\b"),
    "analysis": re.compile(r"(?i)\banaly(?:sis|ses|[sz]ed?)\b"),
    "demonstration": re.compile(r"(?i)\bdemo(?:nstrat(?:ion|ed?))?s?\b"),
    "manual": re.compile(r"(?i)(?<!user )(?<!the )\bmanual(?:ly)?\b"),
}
_MANUAL_TEST = re.compile(
    r"(?i)\b(manual(?:ly)?)[ -]test(?:s|ed|ing)?\b|\btest(?:s|ed)? \(?(manual(?:ly)?)\b"
)
_LETTERS = re.compile(r"(?i:[TIAD](?:\s*(?:[,;/+&]|and|\s)\s*[TIAD])*)|[TIAD]{2,4}")
_NEXT_METHOD = re.compile(r"\s*(?:[,;/+&]|\band\b)\s*")
_A_TEST: list[Method] = ["test"]
_BY_LETTER: dict[str, Method] = {"T": "test", "I": "inspection", "A": "analysis", "D": "demonstration"}
_TICK = re.compile(r"(?i)x|yes|y|true|[✓✔☑☒●•✅]\ufe0f?")
_HOW_A_CASE_RUNS = re.compile(
    r"(?:test_|execution_)?(?:type|kind|mode)|execution|automat(?:ed|ion)(?:_status)?\??"
)


def methods_in(attributes: Mapping[str, str]) -> list[Method]:
    """Return the methods that the attributes name. There is none if they say nothing that we know."""
    found: set[Method] = set()
    for key, value in attributes.items():
        if _METHOD_KEY.fullmatch(key):
            for line in value.split("\n"):
                found.update(methods_named(line))
        elif _TICK.fullmatch(value):
            # A table may have a column for each method.
            found.update(method for method in METHODS if key in (method, f"by_{method}"))
            if key.upper() in _BY_LETTER:
                found.add(_BY_LETTER[key.upper()])
    return [method for method in METHODS if method in found]


def methods_named(text: str) -> list[Method]:
    """Return the methods that a cell gives in words, or as the letters T, I, A and D."""
    parts = [part for part in _NEXT_METHOD.split(text.strip(" .*`()[]")) if part]
    if len(parts) < 2 or any(len(part.split()) > 2 for part in parts) or text.upper().startswith("N/A"):
        return _methods_in_words(text.strip(" .*`()[]"))
    named = [_methods_in_words(part) for part in parts]
    if not any(named):
        return []
    # In a list, a word that we do not know, such as "HIL", must not be lost: it asks for a test.
    return [method for methods in named for method in methods or _A_TEST]


def _methods_in_words(text: str) -> list[Method]:
    if _LETTERS.fullmatch(text):
        return [_BY_LETTER[letter] for letter in text.upper().replace("AND", "") if letter in _BY_LETTER]
    text = _MANUAL_TEST.sub("manual", text)
    return [method for method, words in _WORDS.items() if words.search(text)]


def is_method_key(key: str) -> bool:
    """Return whether an attribute of this key says how a requirement is verified."""
    return _METHOD_KEY.fullmatch(key) is not None or key in METHODS or key.upper() in _BY_LETTER


def is_manual_case(title: str, attributes: Mapping[str, str]) -> bool:
    """Return whether a planned case says that a person carries it out."""
    if re.search(r"(?i)[(\[]manual[)\]]", title):
        return True
    methods = methods_in(attributes)
    if methods:
        return "test" not in methods
    for key, value in attributes.items():
        if _HOW_A_CASE_RUNS.fullmatch(key) and methods_named(value) == ["manual"]:
            return True
    return False
