PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint .ci/constraints.txt

.PHONY: demo test test-slow lint bench install

demo: install  ## Simulate a small study, analyse it and print the table
	$(BIN)/snakemake --cores all --quiet rules reason
	@$(BIN)/neuroreuse table results/demo

test: .venv/dev
	$(BIN)/pytest --numprocesses 2 -m 'not slow'

test-slow: .venv/dev
	$(BIN)/pytest --numprocesses 2 -m slow

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow

bench: .venv/dev  ## Time neuroreuse beside scikit-learn and nilearn
	cd tests && "$(CURDIR)/$(BIN)/python" -m benchmarks $(ONLY)

install: .venv/installed

.venv/installed: pyproject.toml .ci/constraints.txt
	$(PYTHON) -c 'import sys; sys.exit("neuroreuse needs Python 3.14 or later: make PYTHON=..." if sys.version_info < (3, 14) else 0)'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	$(BIN)/python -m compileall -q workflow/neuroreuse
	touch $@

.venv/dev: .venv/installed
	$(PIP) uv
	$(BIN)/uv pip install --python .venv --quiet --compile-bytecode --constraint .ci/constraints.txt --editable '.[dev,preplay]'
	touch $@
