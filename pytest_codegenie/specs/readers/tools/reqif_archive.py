"""Parse a `.reqifz` archive as if its ReqIF files were one."""

from __future__ import annotations

from dataclasses import replace

from pytest_codegenie._util.files import decode
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.readers.archives import open_archive
from pytest_codegenie.specs.readers.tools.reqif_parser import ReqIfContent, parse_reqif


def parse_reqif_archive(data: bytes) -> tuple[ReqIfContent, dict[int, str]]:
    """Return the content of all the files, and the place of each object's line among them."""
    archive = open_archive(data, "a ReqIF archive")
    names = [
        name for name in archive.namelist() if name.lower().endswith(".reqif") and "__MACOSX/" not in name
    ]
    if not names:
        raise UnreadableError("It holds no .reqif file. Export it again.")
    objects = []
    relations = []
    places: dict[int, str] = {}
    for name in sorted(names):
        try:
            content = parse_reqif(decode(archive.read(name)))
        except UnreadableError as error:
            raise UnreadableError(f"{name}, line {error.line}: {error}") from error
        for item in content.objects:
            line = len(places) + 1
            places[line] = f"{name}, line {item.line}"
            objects.append(replace(item, line=line))
        relations += content.relations
    return ReqIfContent(content.title if len(names) == 1 else "", objects, relations), places
