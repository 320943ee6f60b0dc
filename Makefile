PYTHON ?= python3
BIN := .venv/bin

ifneq ($(shell $(PYTHON) -c 'import sys; print(sys.version_info >= (3, 15))' 2>/dev/null),True)
$(error ising-verify needs Python 3.15 or later, which $(PYTHON) is not; try make PYTHON=python3.15)
endif

# An environment that an older Python made is replaced.
new_environment = $1/bin/python -c 'import sys; assert sys.version_info >= (3, 15)' 2>/dev/null \
	|| $(PYTHON) -m venv --clear $1

.PHONY: verify test lint figures bench timings

verify: .venv/.installed
	$(BIN)/ising-verify check --markdown paper_checks.md

test: .venv/.installed
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/.linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

figures: .venv/.installed
	$(BIN)/ising-figures --out out/figures

bench: .venv-bench/.installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

timings: .venv/.installed
	$(BIN)/python -m benchmarks.commands $(ARGS)

.venv/.installed: pyproject.toml
	$(call new_environment,.venv)
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@

.venv/.linters: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[lint]'
	touch $@

.venv-bench/.installed: pyproject.toml benchmarks/peers.txt
	$(call new_environment,.venv-bench)
	.venv-bench/bin/pip install --quiet --editable . --requirement benchmarks/peers.txt
	touch $@
