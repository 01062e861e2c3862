PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Debian's Python has pip but no ensurepip, so the environment borrows the outer pip.
PIP := $(PYTHON) -m pip --python $(BIN)/python install --quiet
CATALOG := blueprints/translations
SCREEN_READER := @guidepup/virtual-screen-reader@0.33.0

.PHONY: run demo test test-slow lint simulate soak bench translations openapi lock windows test-windows

run: $(VENV)/runtime
	$(BIN)/buygate serve $(ARGS)

demo: $(VENV)/runtime
	$(BIN)/buygate demo $(ARGS)

# One more than there are cores, since a test of a browser or a server spends much time waiting.
WORKERS ?= $(shell expr $$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)
test: $(VENV)/dev
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal -m "not slow" $(ARGS)

test-slow: $(VENV)/dev
	$(BIN)/pytest --numprocesses auto -m slow $(ARGS)

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	for script in static/*.js; do node --check $$script || exit 1; done

# Some 50,000 sales. A failure prints its seed, to be given as SEEDS, and the story of that sale.
SEEDS ?= 1-130
simulate: $(VENV)/dev
	$(BIN)/pytest --numprocesses auto -m "not slow" tests/simulation \
		--seeds $(SEEDS) --orders-a-day 60 $(ARGS)

soak: $(VENV)/dev
	$(BIN)/pytest tests/maintenance/test_crash.py --crash-rounds 200 \
		--timeout 0 --override-ini faulthandler_timeout=0

# An environment of its own: peewee loads PostgreSQL's driver if it can, which costs memory.
bench:
	$(MAKE) VENV=.venv-bench .venv-bench/peers
	.venv-bench/bin/python -m tests.benchmarks $(ARGS)

windows: $(VENV)/dev
	$(BIN)/python .ci/windows/build.py

test-windows: windows
	.ci/with-wine $(BIN)/pytest tests/windows/under_wine.py --override-ini faulthandler_timeout=0 $(ARGS)

translations: $(VENV)/dev
	$(BIN)/pybabel -q extract --mapping $(CATALOG)/extraction.cfg --no-location --sort-output \
		--output $(VENV)/messages.pot .
	$(BIN)/pybabel -q update --input-file $(VENV)/messages.pot --output-dir $(CATALOG) \
		--no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date --no-wrap
	$(BIN)/pybabel -q compile --directory $(CATALOG)

openapi: $(VENV)/dev
	$(BIN)/python -m docs.openapi > docs/openapi.json

lock:
	uv pip compile --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock
	uv pip compile --universal --python-version 3.11 --no-header --no-annotate --extra dev \
		--constraint requirements.lock pyproject.toml --output-file requirements-dev.lock

# It gets a pip too, so that all this still works from a shell in which it is activated.
$(VENV)/runtime: pyproject.toml requirements.lock
	$(PYTHON) -m venv --without-pip $(VENV)
	$(PIP) pip --requirement requirements.lock
	$(PIP) --no-deps --editable .
	touch $@

$(VENV)/dev: $(VENV)/runtime requirements-dev.lock
	$(PIP) --requirement requirements-dev.lock
	if command -v npm >/dev/null; then \
		npm install --silent --no-package-lock --prefix $(VENV) $(SCREEN_READER); fi
	touch $@

$(VENV)/peers: $(VENV)/runtime tests/benchmarks/requirements.txt
	$(PIP) --requirement tests/benchmarks/requirements.txt
	$(PIP) --upgrade --target $(VENV)/postgres --constraint requirements-dev.lock 'psycopg[binary]'
	touch $@
