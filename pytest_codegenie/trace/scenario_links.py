"""Which of the catalog's scenarios a test runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pytest_codegenie.specs.model import Case, Catalog
from pytest_codegenie.trace.results import Binding

#: No scenario can start there. It is where a case stands for all of a file that could not be parsed.
_FIRST_LINE = 1


class ScenarioIndex:
    """The cases that are scenarios, by the real path of their file and then by line."""

    def __init__(self, catalog: Catalog) -> None:
        self._by_file: dict[str, dict[int, Case]] = defaultdict(dict)
        for case in catalog.cases:
            if case.kind != "planned":
                path = catalog.real_paths.get(case.source.path, case.source.path)
                self._by_file[path][case.source.line] = case

    def cases_of(self, binding: Binding) -> Iterator[Case]:
        """Yield the cases that a test with this binding runs, or may run."""
        if binding.lines:
            by_line = self._by_file.get(binding.path, {})
            yield from (by_line[line] for line in (_FIRST_LINE, *binding.lines) if line in by_line)
            return
        for path, by_line in self._by_file.items():
            if binding.path in (".", path) or path.startswith(f"{binding.path}/"):
                for line, case in by_line.items():
                    if binding.name in ("", case.title) or line == _FIRST_LINE:
                        yield case
