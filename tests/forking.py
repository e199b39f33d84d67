"""Run `python -m ...` in a fork of a server that has already imported pytest and our package.

A new Python spends most of a small run on its imports. The forks come from a server and not from the
process that runs our tests, so they inherit none of its state.
"""

import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

NUMBER = struct.Struct("i")
# The variables that Python reads as it starts, and that a fork can take on later.
CHANGEABLE_IN_A_FORK = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PYTHONUTF8")

server_address = None


@contextmanager
def fork_server():
    """Keep a server running for this process."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        command = [sys.executable, Path(__file__).with_name("fork_server.py"), str(listener.fileno())]
        with subprocess.Popen(command, cwd="/", stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
            fork_the_runs_of_commands(listener.getsockname())
            # If the server dies, a job must then fail and not wait.
            listener.close()
            yield


def fork_the_runs_of_commands(address):
    """Have the server also take the pytest and mutmut runs that our commands start from this process."""
    global server_address
    server_address = address

    from pytest_codegenie._util import scratch

    scratch.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": fork_or_spawn})


def fork_or_spawn(command, **options):
    """Stand in for `subprocess.Popen`."""
    env = options.get("env") or {}
    runs_a_module = command[0] == sys.executable and "-m" in command[1:3]
    # pytest warns of an installed plugin that was imported before it, and ours is.
    if runs_a_module and env.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD") and starts_python_as_usual(env):
        streams = [options[name] for name in ("stdin", "stdout", "stderr")]
        return ForkedProcess(command, options["cwd"], env, streams)
    return subprocess.Popen(command, **options)


def starts_python_as_usual(env):
    names = {name for name in {*env, *os.environ} if name.startswith(("PYTHON", "LC_", "LANG"))}
    return all(env.get(name) == os.environ.get(name) for name in names.difference(CHANGEABLE_IN_A_FORK))


class ForkedProcess:
    """A running `python [-P] -m MODULE ...` in a session of its own, with `pid` and `wait` as in `Popen`."""

    def __init__(self, command, cwd, env, streams):
        self.command = [os.fspath(word) for word in command]
        self.returncode = None
        module, *arguments = self.command[self.command.index("-m") + 1 :]
        job = {"module": module, "arguments": arguments, "cwd": str(cwd), "env": env}
        job["safe_path"] = self.command[1] == "-P"
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.connect(server_address)
        socket.send_fds(self.connection, [b"."], [stream.fileno() for stream in streams])
        self.connection.sendall(f"{json.dumps(job)}\n".encode())
        self.pid = self.receive()

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self.connection], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.command, timeout)
            self.returncode = self.receive()
            self.connection.close()
        return self.returncode

    def receive(self):
        return NUMBER.unpack(self.connection.recv(NUMBER.size, socket.MSG_WAITALL))[0]


def run_forked(command, cwd, env, timeout, input_file=os.devnull):
    """Return the command's exit status, its standard output and its standard error."""
    with (
        open(input_file) as stdin,
        tempfile.TemporaryFile("w+", encoding="utf-8") as stdout,
        tempfile.TemporaryFile("w+", encoding="utf-8") as stderr,
    ):
        process = ForkedProcess(command, cwd, env, [stdin, stdout, stderr])
        try:
            status = process.wait(timeout)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        stdout.seek(0)
        stderr.seek(0)
        return status, stdout.read(), stderr.read()
