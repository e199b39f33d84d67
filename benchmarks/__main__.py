"""Run the benchmarks, and print each ratio beside its target."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    checks,
    code_map,
    cold,
    hook,
    link,
    matrix,
    mutation,
    office,
    page,
    scale,
    show,
    skills,
    specs,
)

#: Each takes an empty folder and the number of runs, and returns its ratios.
BENCHMARKS = {
    "matrix": matrix.whole_suite,
    "peers": matrix.peers,
    "checked": checks.run,
    "code": code_map.beside_cov,
    "code-growth": code_map.growth,
    "unused": matrix.unused,
    "one-file": matrix.one_file,
    "cold": cold.run,
    "no-bytecode": matrix.no_bytecode,
    "specs": specs.run,
    "office": office.run,
    "page": page.run,
    "scale": scale.run,
    "show": show.run,
    "link": link.run,
    "hook": hook.run,
    "skills": skills.run,
    "mutation": mutation.run,
}


def main() -> int:
    """Run the benchmarks that the command line names, and return the exit status."""
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Exits 1 if a target is missed."
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default: all"
    )
    parser.add_argument(
        "--runs",
        type=int,
        default=9,
        help="of each side; short benchmarks do more, long ones fewer; default: 9",
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark is called {name}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    exit_status = 0
    for name in options.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            for ratio in BENCHMARKS[name](Path(folder), options.runs):
                print(ratio, flush=True)
                if not ratio.meets_target:
                    exit_status = 1
    return exit_status


if __name__ == "__main__":
    raise SystemExit(main())
