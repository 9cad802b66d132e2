PYTHON ?= python3
VENV ?= .venv
LOWEST_VENV ?= .venv-lowest
# A command that the tests run under, such as one that gives them a private network.
ISOLATE ?=

BIN := $(VENV)/bin
PARALLEL := -n 3 --dist loadgroup --no-loadscope-reorder

.PHONY: run test test-all test-lowest lint benchmark

run: $(VENV)/.installed
	$(BIN)/soccer run $(ARGS)

test: lint
	$(ISOLATE) $(BIN)/pytest $(PARALLEL) -m "not slow"

test-all: lint
	$(ISOLATE) $(BIN)/pytest $(PARALLEL)

# All the tests, on the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(LOWEST_VENV)/.installed-lowest
	$(ISOLATE) $(LOWEST_VENV)/bin/pytest $(or $(ARGS),$(PARALLEL))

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
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable ".[dev]"
	touch $@ $(VENV)/.installed

$(LOWEST_VENV)/.installed-lowest: pyproject.toml | $(VENV)/.installed-dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(LOWEST_VENV)
	$(BIN)/uv pip install --quiet --python $(LOWEST_VENV) --resolution lowest-direct --upgrade \
		--compile-bytecode --editable ".[dev]"
	touch $@
