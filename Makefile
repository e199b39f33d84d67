PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# pytest-bdd, and what it needs that we do not.
BDD := pytest-bdd mako parse parse-type six
# Plugins that we test beside. They are installed apart, since some would change how our own suite runs.
COMPANY := flaky py pytest-asyncio $(BDD) pytest-check pytest-cov pytest-forked pytest-mock pytest-randomly pytest-split pytest-timeout pytest-verifies==1.1.1 syrupy
# The MCP SDK and pre-commit, with all that they need. They are apart too: the SDK brings anyio's pytest plugin.
AGENT_TOOLS := 'mcp>=2.4,<3' pre-commit
TOUCHING_PYTEST := tests/run tests/observer tests/markers tests/kit tests/test_plugin.py tests/product/test_company.py

.PHONY: matrix test lint test-oldest-pytest reports evidence benchmark

## The matrix of the sample project.
matrix: $(VENV)/installed
	cd fixtures/lending-library && $(abspath $(BIN))/pytest -q --req-matrix

## The tests. Pass options with ARGS, as in `make test ARGS=--req-require=checked`.
## They start thousands of processes, so bytecode is written even where the environment says not to.
test: $(VENV)/installed
	$(BIN)/python -m compileall -q pytest_codegenie
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal $(ARGS)

## The tests that touch pytest, on the oldest pytest that we support. Subtests are a plugin there.
test-oldest-pytest:
	$(MAKE) test VENV=.venv-pytest8 PINS='"pytest==8.4.*" pytest-subtests' ARGS='$(TOUCHING_PYTEST)'

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=$(VENV)/agents $(BIN)/mypy --strict
	$(BIN)/lint-imports

## This project's own matrix, in reports/.
reports:
	$(MAKE) test ARGS='--req-require=checked --req-report=md'

## Mutation evidence for the indexer and the verdicts, and the grid of our own probes, in reports/.
evidence: $(VENV)/installed
	COLUMNS=120 $(BIN)/codegenie mutate -v --select 'AC-INDEX-[1-7]' --select REQ-VERDICT-10 \
	  --source pytest_codegenie/skills/index.py --source pytest_codegenie/trace/verdicts.py > reports/mutation.txt
	COLUMNS=120 $(BIN)/codegenie probes > reports/probes.txt

benchmark: $(VENV)/installed
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/installed: pyproject.toml Makefile
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]' $(PINS)
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target $(VENV)/company $(COMPANY)
	rm -rf $(VENV)/agents
	$(BIN)/python -m pip install --quiet --target $(VENV)/agents $(AGENT_TOOLS)
	touch $@
