"""Reading a workbook of 20,000 rows and a Word file of 500 pages, against a tenth of each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import docx
import openpyxl

from benchmarks.measuring import Cost, Ratio, cost_of_call, cpu_ratio, in_turns, require
from pytest_codegenie import extensions
from pytest_codegenie.config import Project
from pytest_codegenie.specs.loading import load_catalog

ROWS = 20_000
PAGES = 500
_MAX_RUNS = 5
_TEXT = "The system shall export each record of kind {} within a second, and shall say which it left out."
_PROSE = "Members asked for this after the last audit, when an export lost records of archived loans. " * 4
_PER_PAGE = 8


def run(folder: Path, runs: int) -> list[Ratio]:
    """Read each file with no cache, in this process: the cost of starting one would flatter the ratio."""
    cases: list[tuple[str, str, Callable[[Path, int], int], int]] = [
        (f"A workbook of {ROWS:,} rows", "xlsx", _write_workbook, ROWS),
        (f"A Word file of {PAGES} pages", "docx", _write_word_file, PAGES),
    ]
    ratios = []
    for name, suffix, write, size in cases:
        jobs = []
        for part in (size // 10, size):
            file = folder / f"{part}.{suffix}"
            jobs.append(partial(_cost_of_reading, file, write(file, part)))
        tenth, whole = in_turns(jobs, min(runs, _MAX_RUNS))
        ratios.append(cpu_ratio(f"{name}, against a tenth", tenth, whole, 12))
    return ratios


def _cost_of_reading(file: Path, count: int) -> Cost:
    def read() -> None:
        catalog = load_catalog(Project(file.parent), extensions.spec_readers(), [file.name], file.parent)
        require(len(catalog.requirements) == count, f"every requirement of {file.name}")

    return cost_of_call(read)


def _write_workbook(file: Path, rows: int) -> int:
    """Write the file, and return how many requirements it has."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.append(["ID", "Area", "Requirement", "Priority", "Status"])
    for number in range(1, rows + 1):
        sheet.append([f"REQ-{number}", f"Area {number // 10}", _TEXT.format(number), "High", "Approved"])
    for first in range(2, rows - 8, 10):
        sheet.merge_cells(f"B{first}:B{first + 9}")
    book.save(file)
    return rows


def _write_word_file(file: Path, pages: int) -> int:
    """Write pages with a heading, prose, a list and a table, and return how many requirements they have."""
    document = docx.Document()
    for page in range(pages):
        numbers = range(page * _PER_PAGE, (page + 1) * _PER_PAGE)
        document.add_heading(f"Part {page}", 2)
        document.add_paragraph(_PROSE)
        for number in numbers[::2]:
            paragraph = document.add_paragraph(style="List Number")
            paragraph.add_run(f"REQ-{number} ").bold = True
            paragraph.add_run(_TEXT.format(number))
        table = document.add_table(0, 2)
        for row in [("ID", "Requirement"), *((f"REQ-{n}", _TEXT.format(n)) for n in numbers[1::2])]:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        document.add_paragraph(_PROSE)
    document.save(str(file))
    return pages * _PER_PAGE
