"""Files of other requirement tools, and views of a catalog, that the tests of their readers share."""

import json
import shutil

from harness import REPOSITORY, by_key

SAMPLES = REPOSITORY / "fixtures/other-tools"

DRY_SOIL_TEXT = "The greenhouse shall water a bed whose soil is dry.\n\nDry means below 20 % moisture."

VALVE_TEXT = "The controller shall open the valve within 5 s, even at 0 °C."

DOORSTOP_ITEM = "active: true\nlevel: 1\nnormative: true\ntext: Water.\n"

SDOC_HEADER = "[DOCUMENT]\nTITLE: T\n\n"

REQIF = (SAMPLES / "reqif/greenhouse.reqif").read_text(encoding="utf-8")


def read_sample(project, tool):
    """Return the catalog of the sample files of a tool, which must read without a finding."""
    shutil.copytree(SAMPLES / tool, project.root / "specs")
    catalog = project.catalog()
    assert catalog.findings == []
    return catalog


def statuses_and_parents(catalog):
    return {r.id: (r.status, r.parents) for r in catalog.requirements}


def parents(catalog):
    return {r.id: r.parents for r in catalog.requirements}


def details(catalog, key):
    requirement = by_key(catalog)[key]
    return requirement.title, requirement.text, str(requirement.source)


def needs_file(needs, **version):
    """Return a `needs.json` whose current version has these needs, after an older version."""
    versions = {"1": {"needs": {"OLD_1": {}, "R_1": {}}}, "2": {"needs": needs, **version}}
    return json.dumps({"current_version": "2", "versions": versions}, indent=1)
