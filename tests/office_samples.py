"""Word and Excel files, made as the tests need them."""

import io
import zipfile

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def word_xml(xml):
    """Return an element of WordprocessingML, whose first tag gets the namespace."""
    return parse_xml(xml.replace(">", f" {nsdecls('w')}>", 1))


def word_file(*parts, numbering=()):
    """Return a Word file. A part is XML, a table as a list of rows, a "# heading" or a paragraph."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, list):
            add_table(document, part)
        elif part.startswith("<"):
            document.element.body.sectPr.addprevious(word_xml(part))
        elif part.startswith("#"):
            marks, _, title = part.partition(" ")
            document.add_heading(title, len(marks))
        elif part.startswith("- "):
            document.add_paragraph(part[2:], "List Bullet")
        else:
            document.add_paragraph(part)
    for xml in numbering:
        document.part.numbering_part.element.append(word_xml(xml))
    return saved(document)


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def workbook(**sheets):
    """Return a workbook with these rows on each sheet, to change further and then save."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def zip_of(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()
