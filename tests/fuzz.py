"""`python tests/fuzz.py READER [CORPUS] [-max_total_time=120]`, with atheris. See READERS for the names."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

# Some readers are imported on first use, so the hook stays on.
with atheris.instrument_imports(include=["pytest_codegenie"]), tempfile.TemporaryDirectory() as folder:
    from readers import read

    atheris.Setup([sys.argv[0], *sys.argv[2:]], partial(read, Path(folder), sys.argv[1]))
    atheris.Fuzz()
