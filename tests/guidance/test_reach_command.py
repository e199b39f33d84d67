"""The receipt, and the command as a function and as a program."""

import json
import re
from dataclasses import asdict

import jsonschema
import pytest
from pydantic import TypeAdapter

from pytest_codegenie.commands.reach import reach
from pytest_codegenie.guidance.receipt import Receipt
from pytest_codegenie.schemas import load_schema

from harness import REPOSITORY
from reach_bench import TOY
from schema_check import assert_schema_matches


@pytest.mark.req("REQ-REACH-08")
def test_receipt(bench):
    bench.profile = TOY
    bench.tree.write("sub/CLAUDE.local.md", "Mine.")
    run = bench.run("--format=receipt", "--scenarios=cwd,shadow")
    for receipt in (run.envelope, json.loads((REPOSITORY / "fixtures/formats/reach-1.json").read_text())):
        jsonschema.validate(receipt, load_schema("reach_receipt"))
    files = {"AGENTS.md": "loaded", "sub/AGENTS.md": "not_loaded", "sub/CLAUDE.local.md": "loaded"}
    assert run.envelope["scenarios"] == [{"name": "cwd=sub", "files": files, "failed": False}]
    assert run.envelope["harness"] == {"name": "toy", "version": "1.0"}
    assert not re.search(rf"CG-|rules|{bench.tree.root.parent}", run.stdout)


@pytest.mark.req("REQ-REACH-08")
def test_a_receipt_of_the_first_release_means_the_same():
    stored = json.loads((REPOSITORY / "fixtures/formats/reach-1.json").read_text())
    assert asdict(TypeAdapter(Receipt).validate_python(stored)) == stored


@pytest.mark.req("REQ-REACH-08")
def test_the_receipt_schema_matches_its_record():
    assert_schema_matches("reach_receipt", Receipt)


@pytest.mark.req("REQ-REACH-01", "REQ-REACH-06")
def test_the_function_works_from_another_folder_and_prints_nothing(bench, monkeypatch, capsys):
    bench.harness("print(Path('AGENTS.md').read_text()); sys.exit(Path.cwd().name == 'sub')")
    monkeypatch.chdir(bench.work.root)
    result = reach(bench.tree.root, bench.profile, kinds=["root", "cwd"], receipt=True)
    assert result.files == ["AGENTS.md", "sub/AGENTS.md"]
    assert result.scenarios[0].files == {"AGENTS.md": "loaded", "sub/AGENTS.md": "not_loaded"}
    assert [scenario.failed for scenario in result.receipt.scenarios] == [False, True]
    assert [error.code for error in result.errors] == ["HARNESS_FAILED"]
    assert capsys.readouterr() == ("", "")


@pytest.mark.req("REQ-REACH-01")
def test_a_new_python_with_relative_paths(bench):
    bench.harness("print(Path('AGENTS.md').read_text())")
    arguments = ["--harness=profile.yaml", "--work-dir=../above/work", "--scenarios", "root", "../tree"]
    run = bench.tools.codegenie("reach", *arguments, fresh=True)
    assert run.status == 0
    assert "AGENTS.md loaded sub/AGENTS.md not_loaded" in run.words
