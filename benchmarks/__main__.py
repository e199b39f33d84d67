from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from benchmarks import matrix, mutation, scale, skills, specs

BENCHMARKS = {
    "matrix": matrix.whole_suite,
    "peers": matrix.peers,
    "unused": matrix.unused,
    "one-file": matrix.one_file,
    "specs": specs.run,
    "scale": scale.run,
    "skills": skills.run,
    "mutation": mutation.run,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Exits 1 if a target is missed.")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default: all")
parser.add_argument("--pairs", type=int, default=9)
options = parser.parse_args()
if unknown := set(options.names) - BENCHMARKS.keys():
    parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

all_met = True
for name in options.names or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        for ratio in BENCHMARKS[name](Path(folder), options.pairs):
            print(ratio, flush=True)
            all_met &= ratio.met
raise SystemExit(0 if all_met else 1)
