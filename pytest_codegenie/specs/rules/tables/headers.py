"""What the name of a column, or the key of a field, says that it holds."""

from __future__ import annotations

import re
from typing import Literal

from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.vocabulary import OTHER_THINGS, REQUIREMENT_WORD

HeaderRole = Literal[
    "id",
    "title",
    "text",
    "requirement",  # either the ID or the text of a requirement
    "status",
    "parents",
    "tests",
    "evidence",  # prose that may name tests
    "case_text",
    "steps",
    "test_details",  # about tests, but names none
    "other_id",  # the ID of a task, story or ticket
    "note",
    "other_thing",  # a risk, decision or the like
]

# The first match wins, so "Test description" is about tests and "Parent ID" is not an ID column.
_ROLE_SOURCES: dict[HeaderRole, str] = {
    "parents": r"^(?:parents?|derived from|refines|traces? up)\b",
    "status": r"^(?:(?:req(?:uirement)? )?(?:status|state)|estado|statut|stato|状態|状态|статус)$",
    "case_text": r"^(?:test|tc)(?: case)? (?:description|title|summary|objective)$|^scenario$",
    "steps": r"^(?:(?:test )?steps|given|when|then|expected(?: results?| outcome)?)$",
    "test_details": r"\b(?:test|verification) (?:method|type|level|status|result)s?\b|^use cases?$",
    "tests": r"\btests?\b|^(?:tcs?|cases?)\b|\btestf[aä]ll|\bpruebas?\b|\btestes\b|テスト|测试|тест",
    "evidence": r"^(?:verified|covered|tested|validated) by$|^(?:verification|evidence|coverage)\b"
    r"|^(?:automated|manual|release) (?:evidence|verification)$",
    "other_id": r"^(?:task|story|epic|commit|ticket)s? (?:ids?|refs?)$",
    "id": r"(?:^| )(?:u?ids?|identifier|key|ref|no|nr|number)$|^(?:#|req|reqid|fr|ac|covers|verifies)$"
    r"|^(?:id|req|requirement) ?#$|^(?:id del?|identifica(?:dor|ción|ção|tion|nt)|c[oó]digo|kennung)\b"
    r"|^(?:编号|序号|番号|번호|№|n[º°]|n[uú]m(?:ero|mer)?|stt|lp|номер|идентификатор)$"
    r"|^(?:(?:req|requirement|n?fr|br|uc) )?code$|^(?:mã|kode?|код|codice)\b",
    "title": r"^(?:req(?:uirement)? )?(?:title|name|titel|t[ií]tulo|titre)$|^use case (?:name|title)$"
    r"|^(?:nombre|nome) d",
    "text": r"\b(?:description|statement|text|summary|shall|behaviou?r|desc|content)\b"
    r"|^(?:beschreibung|descri[pçz]\w+|説明|内容|描述|описание|설명|p?opis|(?:om|be)schrijving|mô tả"
    r"|açıklama|beskriv(?:ning|else)|deskripsi|kuvaus)",
    "note": r"\b(?:notes?|comments?|remarks?|rationale|priority|phases?|owner|assignee|type|category"
    r"|source|implement\w*|design|components?|modules?|files?|tasks?|sections?|dependenc\w+|depends"
    r"|blocks|date|version|method|results?|validation|location|stor(?:y|ies)|epics?|milestones?"
    r"|sprint|code|how|where|commits?|plans?|status|gaps?|links?|related|approach|addressed)\b",
}
_ROLE_PATTERNS = {role: re.compile(source) for role, source in _ROLE_SOURCES.items()}
_CAMEL_CASE_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PUNCTUATION = re.compile(r"[_\-`.:*]")


def header_name(cell: str) -> str:
    """Return a header as lower-case words: `req id` for `ReqID`, `req_id` and `**Req. ID**`."""
    words = _CAMEL_CASE_GAP.sub(" ", plain(cell)[:100]).lower().replace("(s)", "s")
    return " ".join(_PUNCTUATION.sub(" ", words).split())


def header_role(name: str) -> HeaderRole | None:
    """Return what a column with this `header_name` holds, or None if the name is unknown."""
    for role, pattern in _ROLE_PATTERNS.items():
        if pattern.search(name):
            return role
    if REQUIREMENT_WORD.search(name):
        return "requirement"
    if OTHER_THINGS.fullmatch(name):
        return "other_thing"
    return None


def step_keyword(name: str) -> str:
    """Return what goes before each step under this header: "Given " under `given`, and so on."""
    if name in ("given", "when", "then"):
        return f"{name.title()} "
    return ""
