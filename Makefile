PYTHON ?= python3
VENV ?= .venv
# A command that the tests run under, such as one that gives them a private network.
ISOLATE ?=

BIN := $(VENV)/bin

.PHONY: run test lint benchmark

run: $(VENV)/.installed
	$(BIN)/soccer run $(ARGS)

test: lint
	$(ISOLATE) $(BIN)/pytest -n 3 --dist loadgroup

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
