"""Our part of pytest's terminal output."""

from __future__ import annotations

import sys

import pytest

from pytest_codegenie.reports.colours import ansi
from pytest_codegenie.reports.terminal import Terminal


class RunOutput:
    """Holds lines until pytest is ready to print them."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        #: The lines under our heading in the summary.
        self.section: list[str] = []
        #: What failed. It comes after pytest's last line, which may still say "passed".
        self.failures: list[str] = []

    def terminal(self) -> Terminal:
        """Return the width, verbosity and colours of pytest's output."""
        verbose = self._config.getoption("verbose", 0) > 0
        if not self._config.pluginmanager.has_plugin("terminalreporter"):
            return Terminal(verbose=verbose)
        writer = self._config.get_terminal_writer()
        if writer.hasmarkup:
            return Terminal(writer.fullwidth, verbose, ansi)
        return Terminal(writer.fullwidth, verbose)

    def print_section(self) -> None:
        """Print the section, unless that was done already."""
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if self.section and reporter:
            reporter.write_sep("=", "requirements")
        self._print(self.section)
        self.section = []

    def print_failures(self) -> None:
        """Print what failed, in red."""
        for failure in self.failures:
            self._print(self.terminal().say(failure, "red"))

    def _print(self, lines: list[str]) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        for line in lines:
            if reporter:
                reporter.write_line(line)
            else:
                print(line, file=sys.stderr)
