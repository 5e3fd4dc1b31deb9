PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/.product
	$(BIN)/cvxsvm derive soft_margin
	$(BIN)/cvxsvm compare
	$(BIN)/cvxsvm figures loss-all hard-margin boundary-gaussian primal-vs-dual --out demo/figures
	rm -rf demo/benchmark
	$(BIN)/cvxsvm bench --quick --formulation soft_margin --formulation dual --out demo/benchmark
	@echo "The pictures are in demo/figures, and the report is demo/benchmark/report.md."

test: $(VENV)/.test
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -rs -n 2

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]"
	@touch $@
