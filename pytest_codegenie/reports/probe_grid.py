"""The grid of probes as a table, with one row per entry point."""

from __future__ import annotations

from pytest_codegenie.config.probe_terms import CATEGORIES
from pytest_codegenie.trace.probe_grid import UNCLASSIFIED, Cell


def as_table(cells: list[Cell]) -> tuple[list[str], dict[str, list[Cell | None]]]:
    """The categories, and each entry point's cells. None where the category does not apply."""
    by_place = {(cell.entry_point, cell.category): cell for cell in cells}
    used = {cell.category for cell in cells}
    columns = [category for category in (*CATEGORIES, UNCLASSIFIED) if category in used]
    names = dict.fromkeys(cell.entry_point for cell in cells)
    return columns, {name: [by_place.get((name, column)) for column in columns] for name in names}


def coverage(cells: list[Cell]) -> str:
    applying = [cell for cell in cells if cell.applies and cell.category != UNCLASSIFIED]
    shapeless = sum(cell.category == UNCLASSIFIED for cell in cells)
    words = f"{sum(bool(cell.probes) for cell in applying)} of {len(applying)} cells that apply have a probe"
    return f"{words}; entry points without a shape: {shapeless}" if shapeless else words
