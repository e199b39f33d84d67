"""Run as `python -m mutmut` would, with pytest imported beforehand.

mutmut forks for each of its checks, and each fork would import pytest anew.
"""

from __future__ import annotations

import gc
import os
import runpy
import sys


def main() -> None:
    """Import pytest and mutmut, and hand the command line to mutmut."""
    # These imports make many objects that last, and no garbage.
    gc.disable()
    from .plan import imported_project_modules

    if imported_project_modules():
        # pytest itself uses the project, which must not be imported before mutmut has rewritten it.
        os.execv(sys.executable, [sys.executable, "-P", "-m", "mutmut", *sys.argv[1:]])
    import mutmut

    gc.freeze()
    gc.enable()
    runpy.run_module(mutmut.__name__, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
