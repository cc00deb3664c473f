PYTHON ?= python3
SECONDS ?= 60
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo check lint test bench fuzz screenshots docs constraints

demo: $(READY)
	$(BIN)/featledger demo

check: lint test

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: $(READY)
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 2 --dist worksteal

bench: $(READY)
	$(BIN)/python -m bench

fuzz: $(READY)
	$(BIN)/python -m fuzz.editor $(SECONDS)
	$(BIN)/python -m fuzz.readers $(SECONDS)

screenshots: $(READY)
	$(BIN)/python scripts/screenshots.py

docs: $(READY)
	$(BIN)/python scripts/write_docs.py

constraints: $(READY)
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
