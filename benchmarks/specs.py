"""Reading 500 specs of 17 MB in all again, against the first time."""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

from benchmarks.environments import codegenie
from benchmarks.pairs import Cost, Ratio, cost_of, cpu_ratio, paired
from benchmarks.projects import require

_FILES, _REQUIREMENTS, _MOST_PAIRS = 500, 43, 3
_SECTION = """
## Part {number}

This part says *why* the rule exists, and links to [the design](design.md#part-{number}). Members asked for it
after the last audit, when `export_{number}` lost records. It is **not** meant to cover archived loans, which
another team owns, nor records from before the migration. Those keep the old rules until they expire.

- **REQ-AREA{area}-{number:02}** The system shall export each record of kind {number} within a second, and
  shall say which ones it left out and why.

| Case | Input | Expected |
|---|---|---|
| empty | no record at all | an empty file with its header |
| large | a million records | one file, written whole or not at all |

1. Open the export page, and choose the kind of record.
2. Press the button, and wait for the download to begin.

```python
export(kind={number}, into="records.csv")
```
"""


def run(folder: Path, pairs: int) -> list[Ratio]:
    (folder / "specs").mkdir()
    for area in range(_FILES):
        sections = "".join(_SECTION.format(area=area, number=number) for number in range(_REQUIREMENTS))
        (folder / f"specs/area{area}.md").write_text(f"# Area {area}\n{sections}")
    require(sum(file.stat().st_size for file in folder.glob("specs/*")) > 17e6, "17 MB of specs")

    def first() -> Cost:
        shutil.rmtree(folder / ".pytest_cache", ignore_errors=True)
        return again()

    def again() -> Cost:
        return cost_of(codegenie("specs", "--json"), folder)

    results = paired(first, again, min(pairs, _MOST_PAIRS))
    data = json.loads(subprocess.check_output(codegenie("specs", "--json"), cwd=folder))["data"]
    require(len(data["requirements"]) == _FILES * _REQUIREMENTS, "every requirement")
    return [cpu_ratio("500 unchanged specs, against the first read", results, 0.1)]
