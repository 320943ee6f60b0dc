PYTHON ?= python3
# For the peers that have no build for our Python. Debian 12's is 3.11.
PEERS_PYTHON ?= /usr/bin/python3
BIN := .venv/bin

ifneq ($(shell $(PYTHON) -c 'import sys; print(sys.version_info >= (3, 15))' 2>/dev/null),True)
$(error ising-verify needs Python 3.15 or later, which $(PYTHON) is not; try make PYTHON=python3.15)
endif

# An environment that an older Python made is replaced.
new_environment = $1/bin/python -c 'import sys; assert sys.version_info >= (3, 15)' 2>/dev/null \
	|| $(PYTHON) -m venv --clear $1

.PHONY: verify test faults lint figures bench timings

verify: .venv/.installed
	$(BIN)/ising-verify check --markdown paper_checks.md

test: .venv/.installed
	$(BIN)/pytest --numprocesses auto --dist worksteal

faults: .venv/.installed
	$(BIN)/python -m tests.faults $(ARGS)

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

.venv-peers/.installed: benchmarks/peers-foreign.txt
	$(PEERS_PYTHON) -m venv --clear .venv-peers
	.venv-peers/bin/pip install --quiet --only-binary :all: --requirement $<
	touch $@

.venv-bench/.installed: pyproject.toml benchmarks/peers.txt | .venv-peers/.installed
	$(call new_environment,.venv-bench)
	.venv-bench/bin/pip install --quiet --editable . --requirement benchmarks/peers.txt
	touch $@
