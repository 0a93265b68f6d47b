# `make serve` and `make test` set up everything that they need. Python 3.11 to 3.13, Node 20+.
ifeq ($(OS),Windows_NT)
PYTHON ?= py
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
PORT ?= 8000
BIN := .venv/$(SCRIPTS)
WEB := cookbook/web
# The tests run a process per core, so a pool of BLAS threads in each would only fight for them.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

.PHONY: serve build lint test test-full bench browser pins

serve: .venv/installed
	$(BIN)/cookbook serve --port $(PORT)

build: .venv/installed
	$(BIN)/cookbook build --site-dir site

lint: .venv/installed
	$(BIN)/python -c "from cookbook.site.assets.node import install_packages; install_packages()"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	cd $(WEB) && npx biome ci --error-on-warnings . && npx tsc

test: lint browser
	$(PYTEST)

test-full: lint browser .venv-bench/installed
	sh scripts/install-firefox.sh
	$(PYTEST) --full
	.venv-bench/bin/pytest -q tests/benchmarks/check_pymdp.py

# `make bench BENCH=page` runs one. The peers are large, so they get an environment of their own.
BENCH ?= $(patsubst tests/benchmarks/bench_%.py,%,$(wildcard tests/benchmarks/bench_*.py))
bench: .venv-bench/installed browser
	set -e; for name in $(BENCH); do .venv-bench/$(SCRIPTS)/python -m tests.benchmarks.bench_$$name; done

browser: .venv/installed
	sh scripts/install-chromium.sh $(BIN)/python

.venv/installed: requirements.txt
.venv-bench/installed: requirements-bench.txt
.venv/installed .venv-bench/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/$(SCRIPTS)/python -m pip install --quiet -r $(filter requirements%,$^)
	$(@D)/$(SCRIPTS)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# After changing the dependencies in pyproject.toml. Needs uv.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(COMPILE) pyproject.toml --group dev --extra cluster -o requirements.txt
	$(COMPILE) pyproject.toml --group dev --group bench -c requirements.txt -o requirements-bench.txt
