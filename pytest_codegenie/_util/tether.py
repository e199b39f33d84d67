"""A script that cleans up after a `Scratch`: it stops the commands that still run, and removes the folder.

It waits for its standard input to close, which happens even if its parent dies by `kill -9`. Each line of
input names a process group: first when it starts, and again when it has ended.
"""

from __future__ import annotations

import os
import shutil
import signal
import sys
import time
from contextlib import suppress


def stop_group(leader: int) -> None:
    """Kill the process and, except on Windows, the rest of its group. It may have ended already."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def remove(folder: str) -> None:
    """Remove the folder with all that is in it, or as much as can be removed."""
    # A process that has just been stopped may still be writing, and tests leave read-only folders.
    for attempt in range(5):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            return
        _make_subfolders_writable(folder)
        time.sleep(0.1 * attempt)


def _make_subfolders_writable(folder: str) -> None:
    for parent, subfolders, _ in os.walk(folder):
        for name in subfolders:
            path = os.path.join(parent, name)
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, 0o700)


def main(folder: str) -> None:
    """Follow which process groups run until the input closes, and then clean up."""
    running: set[int] = set()
    for line in sys.stdin:
        group = int(line)
        if group in running:
            running.remove(group)
        else:
            running.add(group)
    for group in running:
        stop_group(group)
    remove(folder)


if __name__ == "__main__":
    main(sys.argv[1])
