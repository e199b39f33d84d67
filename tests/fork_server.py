"""A server that has imported pytest and our package, and runs each job in a fork of itself."""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module

import forking

# Parts that pytest must import itself, or that work only inside the processes that our commands start.
# The MCP server needs an SDK that is not installed here.
NOT_PRELOADED = ("kit", "child", "__main__", "server")
LIBRARIES = ["chardet", "libcst.matchers", "libcst.metadata", "pdb", "tabulate", "tomlkit", "tomllib"]


def serve(listener):
    """Take jobs until standard input closes."""
    forking.fork_the_runs_of_commands(listener.getsockname())
    preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            supervise(connection)
        connection.close()


def preload():
    from _pytest.config import default_plugins

    for name in [*LIBRARIES, *(f"_pytest.{plugin}" for plugin in default_plugins)]:
        import_module(name)
    import_all_below(import_module("pytest_codegenie"))
    # These two load much of themselves only when they are first used.
    import_module("pydantic").TypeAdapter(list[int]).validate_python([])
    import_module("chardet").detect(b"text")
    gc.collect()
    gc.freeze()


def import_all_below(package):
    for found in pkgutil.iter_modules(package.__path__):
        if found.name not in NOT_PRELOADED:
            module = import_module(f"{package.__name__}.{found.name}")
            if found.ispkg:
                import_all_below(module)


def supervise(connection):
    """Run one job in a child, and tell the client the child's ID and then its exit status."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    with connection.makefile() as lines:
        job = json.loads(lines.readline())
    child = os.fork()
    if child == 0:
        os.setsid()
        connection.sendall(forking.NUMBER.pack(os.getpid()))
        connection.close()
        run_job(job, streams)
    _, status = os.waitpid(child, 0)
    with suppress(OSError):
        connection.sendall(forking.NUMBER.pack(os.waitstatus_to_exitcode(status)))
    os._exit(0)


def run_job(job, streams):
    """Become the process that the job describes, and end as Python would."""
    status = 1
    try:
        take_on_surroundings(job, streams)
        runpy.run_module(job["module"], run_name="__main__", alter_sys=True)
        status = 0
    except SystemExit as stop:
        status = int(stop.code or 0)
    except BaseException:
        traceback.print_exc()
    try:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def take_on_surroundings(job, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    tempfile.tempdir = None
    sys.argv[1:] = job["arguments"]
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    # The first entry is this script's folder.
    sys.path[:1] = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    sys.modules.pop("sitecustomize", None)
    with suppress(ModuleNotFoundError):
        import_module("sitecustomize")
    if not job["safe_path"]:
        sys.path.insert(0, os.getcwd())


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
