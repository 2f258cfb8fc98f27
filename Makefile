PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --constraint requirements.lock --editable
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

.PHONY: run demo test lint lock

run: .venv/.run
	@exec $(BIN)/spamweb serve $(if $(PORT),--port $(PORT))

demo: .venv/.run
	@exec $(BIN)/spamweb demo $(if $(PORT),--port $(PORT))

test: .venv/.dev
	$(PYTEST)
	TEST_ON=postgresql $(PYTEST) --ignore tests/classifier --ignore tests/browser

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pins what is installed now. The +cpu of a CPU build is left out, so that any build of that release fits.
lock: .venv/.dev
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

.venv/.run: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.run

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("spamweb needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
