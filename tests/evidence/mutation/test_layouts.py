"""Tests import the mutated copy, however the project is laid out or installed."""

import os
import shutil

import click
import iniconfig
import pytest

from evidence_projects import mutate, write_shop
from harness import Sandbox

DOUBLE = "def double(number):\n    return number * 2\n"


def assert_sensitive(project, ids=("R-3",), repository=None, **options):
    """Check that these requirements notice every mutant, and that the user's files stay as they are."""
    repository = repository or project
    before = repository.snapshot()
    run = mutate(project, *(f"--select={each}" for each in ids), **options)
    assert run.results == dict.fromkeys(ids, "sensitive")
    assert {row["strength"] for row in run.rows.values()} == {1}
    after = {name: content for name, content in repository.snapshot().items() if "evidence" not in name}
    assert after == before


def write_package(project, folder, name, requirement):
    """Write a package with one function, and a test of it."""
    project.write(f"{folder}/{name}/__init__.py", "")
    project.write(f"{folder}/{name}/numbers.py", DOUBLE)
    source = f"""
        from {name}.numbers import double
        @pytest.mark.req("{requirement}")
        def test_it(): assert double(4) == 8
    """
    project.tests(source, f"tests/test_{name}.py")


@pytest.mark.req("REQ-MUTATE-05")
def test_src_with_an_editable_and_a_plain_install(project, tmp_path):
    project.write("pytest.ini", "[pytest]\npythonpath = src\n")
    project.spec("EDITABLE-1", "PLAIN-1")
    write_package(project, "src", "editable", "EDITABLE-1")
    write_package(project, "src", "plain", "PLAIN-1")
    site_packages = tmp_path / "site-packages"
    shutil.copytree(project.root / "src/plain", site_packages / "plain")
    project.env["PYTHONPATH"] = f"{site_packages}{os.pathsep}{project.root / 'src'}"
    assert_sensitive(project, ["EDITABLE-1", "PLAIN-1"])


@pytest.mark.req("REQ-MUTATE-05")
def test_another_import_root(project):
    write_shop(project, "lib/python/")
    project.write("pytest.ini", "[pytest]\npythonpath = lib/python/\n")
    assert_sensitive(project)


@pytest.mark.req("REQ-MUTATE-05")
def test_a_project_inside_the_tree_that_has_pytests_settings(project):
    project.write("pytest.ini", "[pytest]\npythonpath = inner/src\n")
    inner = Sandbox(project.root / "inner")
    inner.write("codegenie.toml", "")
    write_shop(inner, "src/")
    assert_sensitive(inner, repository=project)


@pytest.mark.req("REQ-MUTATE-05")
def test_every_installed_plugin_and_the_projects_own_options(project):
    write_shop(project)
    (project.root / "pytest.ini").unlink()
    project.edit("shop/prices.py", "Prices.", ">>> double(1)\n2\n")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = ""
    options = "--doctest-modules -n2 -x --req-strict --strict-markers -W error"
    settings = f'[tool.pytest.ini_options]\naddopts = "{options}"\n'
    project.write("pyproject.toml", f'{settings}[tool.mutmut]\nsource_paths = ["elsewhere"]\n')
    assert_sensitive(project)


@pytest.mark.req("REQ-MUTATE-05")
def test_a_project_that_pytest_itself_imports(project):
    shutil.copytree(iniconfig.__path__[0], project.root / "iniconfig")
    project.write("iniconfig/extra.py", DOUBLE)
    with (project.root / "iniconfig/__init__.py").open("a") as file:
        file.write("from .extra import double\n")
    project.spec("R-3")
    project.tests('import iniconfig\n@pytest.mark.req("R-3")\ndef test_it(): assert iniconfig.double(4) == 8')
    # A forked run would have the installed iniconfig already.
    assert_sensitive(project, fresh=True)


@pytest.mark.req("REQ-MUTATE-12")
def test_tests_that_miss_the_mutated_copy_are_an_error(project):
    # mutmut itself imports this package, and so before it has rewritten it.
    shutil.copytree(click.__path__[0], project.root / "click")
    project.write("click/extra.py", DOUBLE)
    with (project.root / "click/__init__.py").open("a") as file:
        file.write("from .extra import double\n")
    project.spec("R-3")
    project.tests('import click\n@pytest.mark.req("R-3")\ndef test_it(): assert click.double(4) == 8')
    run = project.codegenie("mutate", fresh=True)
    assert (run.status, "tests do not run the mutated copy of click/extra.py" in run.words) == (3, True)


@pytest.mark.req("REQ-MUTATE-16")
@pytest.mark.parametrize("is_a_package", [True, False])
def test_src_as_the_name_of_a_package(project, is_a_package):
    project.spec("R-3")
    project.write("src/numbers_.py", f"import pathlib\nHERE = pathlib.Path(__file__).parent\n{DOUBLE}")
    project.write("src/deep/__init__.py", f"import functools\n@functools.cache\n{DOUBLE}")
    if is_a_package:
        project.write("src/__init__.py", "")
    project.tests("""
        import subprocess, sys
        from src import deep, numbers_
        @pytest.mark.req("R-3")
        def test_it(): assert (numbers_.double(4), deep.double(5)) == (8, 10)
        @pytest.mark.req("R-3")
        def test_place(): assert (numbers_.HERE.parent / "specs").is_dir()
        @pytest.mark.req("R-3")
        def test_child(): subprocess.check_call([sys.executable, "-c", "import src.deep; src.deep.double(1)"])
    """)
    assert_sensitive(project)
    run = mutate(project)
    assert run.data["set_aside"] == []
    assert {name.rpartition(".")[0] for name in run.rows["R-3"]["mutants"]} == {"src.numbers_", "src.deep"}


@pytest.mark.req("REQ-MUTATE-12", "REQ-MUTATE-16")
def test_a_file_that_is_imported_under_two_names(project):
    project.write("pytest.ini", "[pytest]\npythonpath = . src\n")
    project.spec("LONG-1", "SHORT-1")
    project.write("src/oven.py", DOUBLE + DOUBLE.replace("double", "twice"))
    project.tests("""
        import oven, src.oven
        @pytest.mark.req("LONG-1")
        def test_long(): assert src.oven.double(4) == 8
        @pytest.mark.req("SHORT-1")
        def test_short(): assert oven.twice(4) == 8
    """)
    assert_sensitive(project, ["LONG-1", "SHORT-1"])
