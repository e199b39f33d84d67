"""Reading 500 specs of 17 MB in all again, against the first time."""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

from benchmarks.environments import codegenie
from benchmarks.measuring import Cost, Ratio, cost_of, cpu_ratio, in_turns, require

FILES = 500
_REQUIREMENTS_PER_FILE = 43
_MIN_BYTES_PER_FILE = 34_000
_MAX_RUNS = 3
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


def run(folder: Path, runs: int) -> list[Ratio]:
    """List the requirements with `codegenie specs`, with an empty cache and with a full one."""
    (folder / "specs").mkdir()
    for area in range(FILES):
        sections = "".join(
            _SECTION.format(area=area, number=number) for number in range(_REQUIREMENTS_PER_FILE)
        )
        (folder / f"specs/area{area}.md").write_text(f"# Area {area}\n{sections}")
    size = sum(file.stat().st_size for file in folder.glob("specs/*"))
    require(size > FILES * _MIN_BYTES_PER_FILE, "specs of the stated size")

    def first() -> Cost:
        shutil.rmtree(folder / ".pytest_cache", ignore_errors=True)
        return again()

    def again() -> Cost:
        return cost_of(codegenie("specs", "--json"), folder)

    cold, warm = in_turns([first, again], min(runs, _MAX_RUNS))
    data = json.loads(subprocess.check_output(codegenie("specs", "--json"), cwd=folder))["data"]
    require(len(data["requirements"]) == FILES * _REQUIREMENTS_PER_FILE, "every requirement")
    return [cpu_ratio(f"{FILES} unchanged specs, against the first read", cold, warm, 0.1)]
