import re

import pytest

from harness import REPOSITORY


@pytest.mark.req("REQ-MODEL-07")
def test_the_architecture_page_names_all_that_is_at_the_top():
    package = REPOSITORY / "pytest_codegenie"
    present = {file.name for file in package.glob("*.py")}
    present |= {f"{file.parent.name}/" for file in package.glob("*/__init__.py")}
    page = (REPOSITORY / "docs/architecture.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"(?m)^\| (`.*?`) \|", page)
    assert set(re.findall(r"`(.*?)`", " ".join(first_cells))) == present
