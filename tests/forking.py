"""Run `python -m pytest` or `python -m pytest_codegenie` in a fork of a process that has imported both.

A new Python spends most of a small run on its imports. The forks come from a server and not from the
process that runs our tests, so they inherit none of its state.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path

# Parts that pytest must import itself, or that only work inside the processes that our commands start.
NOT_PRELOADED = ("kit", "observer", "__main__")
LIBRARIES = ["chardet", "pdb", "tabulate", "tomlkit", "tomllib", "wcwidth"]


def run_forked(module, arguments, cwd, env, timeout):
    """Return the exit status, the standard output and the standard error of `python -m module`."""
    server = start_server(os.getpid())
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        job = {
            "module": module,
            "arguments": [os.fspath(argument) for argument in arguments],
            "cwd": str(cwd),
            "env": env,
            "outputs": [str(file) for file in outputs],
            "timeout": timeout,
        }
        print(json.dumps(job), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        return status, *(file.read_text(encoding="utf-8") for file in outputs)


@cache
def start_server(owner_pid):
    """Start one server for each process that asks. It ends when its input closes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", __file__], cwd="/", **pipes)
    atexit.register(server.communicate)
    return server


def preload():
    from _pytest.config import default_plugins

    for name in [*LIBRARIES, *(f"_pytest.{plugin}" for plugin in default_plugins)]:
        import_module(name)
    import_all_below(import_module("pytest_codegenie"))
    # pydantic imports much of itself only when it is first used.
    import_module("pydantic").TypeAdapter(list[int]).validate_python([])
    gc.collect()
    gc.freeze()


def import_all_below(package):
    for found in pkgutil.iter_modules(package.__path__):
        if found.name not in NOT_PRELOADED:
            module = import_module(f"{package.__name__}.{found.name}")
            if found.ispkg:
                import_all_below(module)


def serve():
    preload()
    for line in sys.stdin:
        job = json.loads(line)
        child = os.fork()
        if child == 0:
            run_job(job)
        print(wait_for(child, job["timeout"]), flush=True)


def wait_for(child, timeout):
    earlier = signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.alarm(timeout)
    _, status = os.waitpid(child, 0)
    signal.alarm(0)
    signal.signal(signal.SIGALRM, earlier)
    return os.waitstatus_to_exitcode(status)


def run_job(job):
    """Become the process that the job describes. It never returns."""
    status = 1
    try:
        take_on_surroundings(job)
        runpy.run_module(job["module"], run_name="__main__", alter_sys=True)
        status = 0
    except SystemExit as stop:
        status = int(stop.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def take_on_surroundings(job):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, file in enumerate(job["outputs"], start=1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    tempfile.tempdir = None
    sys.path.insert(0, os.getcwd())
    sys.argv[1:] = job["arguments"]


if __name__ == "__main__":
    serve()
