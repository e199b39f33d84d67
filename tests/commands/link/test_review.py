import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from harness import DEFAULT_ENVIRONMENT

pytestmark = pytest.mark.req("REQ-SUGGEST-04")

PROMPT = b"[q]uit: "
TESTS = """
    def test_old_coupon_has_expired():
        assert age > 365, "\x1b[2J"

    def test_receipt_shows_tax_of_refund():
        assert refund_price

    def test_drawer_locks():
        assert locked
    """


class Screen:
    """The user's end of a pseudo-terminal."""

    def __init__(self, descriptor):
        self._descriptor = descriptor

    def read(self):
        """Return what is shown up to the next question, or to the end."""
        shown = b""
        # Linux reports the end of the other side as an error.
        with suppress(OSError):
            while not shown.endswith(PROMPT):
                assert select.select([self._descriptor], [], [], 60)[0], shown
                more = os.read(self._descriptor, 4096)
                if not more:
                    break
                shown += more
        return shown.decode()

    def type(self, keys):
        os.write(self._descriptor, keys.encode())
        return self.read()


@contextmanager
def reviewing(project, *args, status=0):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pytest_codegenie", "link", "--review", *args]
    env = os.environ | DEFAULT_ENVIRONMENT
    process = subprocess.Popen(command, cwd=project.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    try:
        yield Screen(ours)
        assert process.wait(60) == status
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_accept_skip_and_reject(till):
    file = till.tests(TESTS)
    with reviewing(till) as screen:
        first = screen.read()
        rows = [[cell.strip() for cell in line.split(" | ")] for line in first.splitlines()]
        assert ["A coupon shall expire after a year.", 'assert age > 365, "\\x1b[2J"'] in rows
        assert max(map(len, first.splitlines())) <= 100
        assert screen.type("what?\n").count("[a]ccept") == 1
        assert "Test 2 of 3, suggestion 1" in screen.type("a\n")
        assert '@pytest.mark.req("REQ-3")\ndef test_old' in file.read_text()
        assert "Test 2 of 3, suggestion 2" in screen.type("r\n")
        assert "Test 3 of 3" in screen.type("n\n")
        assert "suggestion 2" in screen.type("\n")
        end = screen.type("q\n")
    assert "Rejected 1 link" in end
    assert "Added 1 link to 1 test" in end

    with reviewing(till) as screen:
        again = screen.read()
        assert ("test_receipt_shows_tax" in again, "REQ-1" in again, "REQ-2" in again) == (True, True, False)
        screen.type("a\n")
        screen.type("accept\n")
    verified = [
        key for key, verdict in till.trace("-k", "nothing").verdicts.items() if verdict == "incomplete"
    ]
    assert verified == ["REQ-1", "REQ-3", "REQ-4"]


def test_an_edit_meanwhile_is_kept_and_the_end_of_input_stops(till):
    file = till.tests(TESTS + "\n    def test_drawer_opens(): ...\n")
    with reviewing(till, "--for=REQ-4", status=3) as screen:
        assert "test_drawer_locks" in screen.read()
        edited = file.read_text() + "# more\n"
        file.write_text(edited)
        assert "it has changed since it was read" in screen.type("a\n")
        end = screen.type("\x04")
    assert "No marker was added." in end
    assert "Cannot mark the tests" in end
    assert file.read_text() == edited
