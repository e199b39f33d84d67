"""Give decorators back to the files that mutmut has rewritten. Their paths are the arguments.

mutmut leaves a decorated function alone, so it gets the source with each decorator as a comment. It writes a
switch under the function's name, and a copy of the function for each mutant. Only the switch is decorated.

mutmut starts this script in place of a type checker, which is after it rewrites and before any import.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

#: Stands before each line of a hidden decorator.
HIDDEN = "#codegenie-decorator#"
#: With a number, it follows a name that several functions have. mutmut would mix up their mutants.
NUMBERED = "__nth"

# Hidden lines, and all from there to the end of the function's name. mutmut's own decorator may lie between.
_DECORATED = re.compile(
    rf"(?P<decorators>(?:^{HIDDEN}.*\n)+)(?P<keywords>(?s:.*?)\bdef[\s\\]+)(?P<name>[^\s\\(\[]+)",
    re.MULTILINE,
)


def with_decorators(source: str) -> str:
    """Return rewritten source with its decorators and real names. Every line keeps its number."""
    return _DECORATED.sub(_restored, source)


def _restored(match: re.Match[str]) -> str:
    if "__mutmut_" in match["name"]:
        return match[0]
    name = re.sub(rf"{NUMBERED}\d+$", "", match["name"])
    return match["decorators"].replace(HIDDEN, "") + match["keywords"] + name


def main() -> None:
    """Restore each file that needs it, and answer as a type checker that has found nothing."""
    for name in sys.argv[1:]:
        source = Path(name).read_text("utf-8")
        restored = with_decorators(source)
        if restored != source:
            Path(name).write_text(restored, "utf-8")
    sys.stdout.write('{"generalDiagnostics": []}')


if __name__ == "__main__":
    main()
