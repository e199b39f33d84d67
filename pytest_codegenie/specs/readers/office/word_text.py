"""Take the text of one Word paragraph, as it reads once its tracked changes are accepted."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_codegenie.specs.readers.office.word_xml import Element, Styles, W, child, value_of
from pytest_codegenie.specs.readers.styled_runs import Run

# A drawing is kept twice, the second time for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_FORMULA_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_NOT_SHOWN = {W + "del", W + "moveFrom", W + "pPr", W + "rPr", W + "sdtPr", _FALLBACK}
_CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")


@dataclass
class ParagraphContent:
    """What a paragraph shows."""

    runs: list[Run] = field(default_factory=list)
    #: The text boxes that are anchored in it. Each holds paragraphs and tables of its own.
    boxes: list[Element] = field(default_factory=list)


def content_of(paragraph: Element, style_id: str, styles: Styles) -> ParagraphContent:
    """Return the runs and text boxes of a paragraph."""
    content = ParagraphContent()
    inherited = [child(style, "rPr") for style in styles.chain(style_id)]

    def add(element: Element, style: Run) -> None:
        for part in element:
            tag = part.tag
            if tag in (W + "t", _FORMULA_TEXT):
                content.runs.append(style._replace(text=(part.text or "").replace("\n", " ")))
            elif tag in _CHARACTERS:
                content.runs.append(style._replace(text=_CHARACTERS[tag]))
            elif tag == W + "txbxContent":
                content.boxes.append(part)
            elif tag == W + "r":
                add_run(part)
            elif tag not in _NOT_SHOWN:
                add(part, style)

    def add_run(run: Element) -> None:
        own = child(run, "rPr")
        sources = [own, *(child(style, "rPr") for style in styles.chain(value_of(own, "rStyle")))]
        is_struck = _is_on([*sources, *inherited], "strike") or _is_on([*sources, *inherited], "dstrike")
        # The bold of a whole heading or style sets nothing off.
        style = Run("", _is_on(sources, "b") or _is_on(sources, "i"), is_struck)
        # 10^3 is not 103.
        if (
            value_of(own, "vertAlign") == "superscript"
            and (run.findtext(W + "t") or "").lstrip("-").isdigit()
        ):
            content.runs.append(style._replace(text="^"))
        add(run, style)

    add(paragraph, Run(""))
    return content


def is_mark_deleted(properties: Element | None) -> bool:
    """Return whether the end of the paragraph is deleted or moved, so that it runs on into the next."""
    return child(properties, "rPr", "del") is not None or child(properties, "rPr", "moveFrom") is not None


def _is_on(sources: list[Element | None], name: str) -> bool:
    """Return what the first of the run properties that has this switch says."""
    for source in sources:
        switch = child(source, name)
        if switch is not None:
            return value_of(switch) not in _OFF
    return False
