"""A throwaway project, and real runs of pytest and codegenie in it.

Runs are forked by default, and so are the runs that a forked command starts. xdist's workers never are.
Pass `fresh=True` where a test needs a new Python throughout: for what it imports, how it starts or exits.
"""

import json
import os
import subprocess
import sys
import textwrap
import time
import traceback
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import jsonschema

from pytest_codegenie import extensions
from pytest_codegenie.config import find_project
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.specs.loading import load_catalog

from forking import run_forked

REPOSITORY = Path(__file__).parent.parent
NOBODY = 65534
TIMEOUT_SECONDS = 300
DEFAULT_ENVIRONMENT = {
    "COLUMNS": "100",
    "NO_COLOR": "1",
    "CI": "",
    # Tests edit files within one second, which Python's bytecode cache would not notice.
    "PYTHONDONTWRITEBYTECODE": "1",
}


@cache
def trace_validator():
    return jsonschema.Draft202012Validator(load_schema("trace"))


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    trace_text: str | None = None

    @property
    def words(self):
        """The output without its line breaks, which depend on the width."""
        return " ".join((self.stdout + self.stderr).split())

    @property
    def envelope(self):
        return json.loads(self.stdout)

    @cached_property
    def trace(self):
        assert self.trace_text is not None, self.stdout + self.stderr
        trace = json.loads(self.trace_text)
        trace_validator().validate(trace)
        return trace

    @property
    def verdicts(self):
        return {requirement["key"]: requirement["verdict"] for requirement in self.trace["requirements"]}

    def requirement(self, key):
        return next(requirement for requirement in self.trace["requirements"] if requirement["key"] == key)

    def reasons(self, key):
        return "\n".join(self.requirement(key)["reasons"])

    @property
    def findings(self):
        return [(f["code"], f"{f['source']['path']}:{f['source']['line']}") for f in self.trace["findings"]]


class Sandbox:
    def __init__(self, root):
        self.root = root
        self.env = {}
        root.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def spec(self, *ids, name="specs/spec.md"):
        self.write(name, "".join(f"- **{identifier}** The system shall do it.\n" for identifier in ids))

    def tests(self, source, name="tests/test_it.py"):
        """`import pytest` is line 1."""
        return self.write(name, "import pytest\n" + textwrap.dedent(source).removeprefix("\n"))

    def _environment(self, env):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "GITHUB_"))
        }
        return inherited | DEFAULT_ENVIRONMENT | self.env | env

    def run(self, *command, cwd=".", **env):
        done = subprocess.run(
            command,
            cwd=self.root / cwd,
            env=self._environment(env),
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        return Run(done.returncode, done.stdout, done.stderr)

    def run_module(self, module, *args, cwd=".", fresh=False, **env):
        command = [sys.executable, "-m", module, *args]
        configures_python = any(name.startswith(("PYTHON", "LC_", "LANG")) for name in self.env | env)
        if fresh or configures_python:
            return self.run(*command, cwd=cwd, **env)
        return Run(*run_forked(command, self.root / cwd, self._environment(env), TIMEOUT_SECONDS))

    def pytest(self, *args, **options):
        # Loading every installed plugin would take most of each run's time.
        if not options.setdefault("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"):
            return self.run_module("pytest", *args, **options | {"fresh": True})
        plugins = ["-p", "codegenie"]
        if any(arg.startswith("-n") for arg in args):
            plugins += ["-p", "xdist"]
        return self.run_module("pytest", *plugins, *args, **options)

    def trace(self, *args, **options):
        file = self.root.with_name(f"{self.root.name}-trace.json")
        file.unlink(missing_ok=True)
        run = self.pytest("--req-matrix", f"--req-report=json:{file}", *args, **options)
        run.trace_text = file.read_text(encoding="utf-8") if file.exists() else None
        return run

    def codegenie(self, *args, **options):
        return self.run_module("pytest_codegenie", *args, **options)

    def git(self, *args):
        run = self.run("git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *args)
        assert run.status == 0, run.stderr
        return run.stdout.strip()

    def commit(self):
        self.write(".gitignore", "__pycache__\n*.json\n")
        for args in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--allow-empty", "-m", "x"]):
            self.git(*args)
        return self.git("rev-parse", "HEAD")

    def save_trace(self, name, *args, **options):
        """Run pytest, and keep its trace in the project."""
        run = self.trace("--req-no-gate", *args, **options)
        self.write(name, run.trace_text.encode())
        return run

    def merge(self, *args):
        run = self.codegenie("merge", *args, "--output=merged.json")
        file = self.root / "merged.json"
        run.trace_text = file.read_text(encoding="utf-8") if file.exists() else None
        return run

    def catalog(self, *paths):
        return load_catalog(find_project(self.root, self.root), extensions.spec_readers(), paths, self.root)

    def read(self, text, name="spec.md"):
        """The catalog of one file."""
        self.write(name, text)
        return self.catalog(name)

    def snapshot(self):
        """Every byte of the project and its repository, but for the evidence that we store."""
        names = (name for name in self.files() if not name.startswith(".codegenie/evidence/"))
        return {name: (self.root / name).read_bytes() for name in names}

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new).encode())

    def start(self, *args, **env):
        """`codegenie`, left running."""
        command = [sys.executable, "-m", "pytest_codegenie", *args]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.root, env=self._environment(env), **pipes)

    def files(self):
        return {path.relative_to(self.root).as_posix() for path in self.root.rglob("*") if path.is_file()}


def no_assertion(*lines):
    return [("no-assertion", f"tests/test_it.py:{line}") for line in lines]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    try:
        return status.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def by_key(catalog):
    return {requirement.key: requirement for requirement in catalog.requirements}


def codes(catalog):
    return [(finding.code, str(finding.source)) for finding in catalog.findings]


def without_privileges(function):
    """Call `function` in a child that is not root, since root may read and write anything.

    Its result comes back as JSON. Whatever it needs must be imported already: the child may not be
    allowed into the folder that Python is installed in.
    """
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            if os.geteuid() == 0:
                os.setgroups([])
                os.setgid(NOBODY)
                os.setuid(NOBODY)
            os.write(writer, json.dumps({"result": function()}).encode())
        except BaseException:
            os.write(writer, json.dumps({"error": traceback.format_exc()}).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        answer = json.load(pipe)
    os.waitpid(child, 0)
    assert "error" not in answer, answer["error"]
    return answer["result"]
