"""The grid of probes as a table, with one row per entry point."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_codegenie.config.probe_terms import CATEGORIES
from pytest_codegenie.trace.probe_grid import UNCLASSIFIED, Cell


@dataclass(frozen=True)
class ProbeTable:
    """Entry points against categories of probe."""

    categories: list[str]
    #: For each entry point, a cell per category. It is None where the category does not apply.
    rows: dict[str, list[Cell | None]]


def as_table(cells: list[Cell]) -> ProbeTable:
    """Arrange the cells in rows and columns. A category that no cell has gets no column."""
    used = {cell.category for cell in cells}
    categories = [category for category in (*CATEGORIES, UNCLASSIFIED) if category in used]
    by_place = {(cell.entry_point, cell.category): cell for cell in cells}
    rows = {}
    for entry_point in dict.fromkeys(cell.entry_point for cell in cells):
        rows[entry_point] = [by_place.get((entry_point, category)) for category in categories]
    return ProbeTable(categories, rows)


def coverage(cells: list[Cell]) -> str:
    """Return a sentence, without its full stop, that says how many of the cells have a probe."""
    applying = [cell for cell in cells if cell.applies and cell.category != UNCLASSIFIED]
    probed = [cell for cell in applying if cell.probes]
    words = f"{len(probed)} of {len(applying)} cells that apply have a probe"
    without_shape = sum(cell.category == UNCLASSIFIED for cell in cells)
    if without_shape:
        words += f"; entry points without a shape: {without_shape}"
    return words
