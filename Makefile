PYTHON ?= python3
SECONDS ?= 60
BIN := .venv/bin
# Stamps: the program alone is installed; the development tools are too.
INSTALLED := .venv/.installed
READY := .venv/.ready
CLIENTS ?= .clients
RUNNERS ?= .runners
GITHUB_TOOLS ?= .github-tools
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

# The development install leaves each module to be compiled when it is first used. That must happen only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check lint test slow stress lowest clients runners browser browser-tools github github-tools install-check node bench fuzz screenshots phone-screenshot docs constraints

demo: $(INSTALLED)
	@$(BIN)/featledger demo

# Side by side, since mypy alone leaves a core idle.
check: $(READY)
	@$(MAKE) --no-print-directory -j 2 lint test

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: $(READY)
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

slow: $(READY)
	$(BIN)/pytest -q -n 2 --dist worksteal -m slow

# The tests that `test` runs at a smaller size.
stress: $(READY)
	FEATLEDGER_STRESS=1 $(BIN)/pytest -q -n 2 --dist worksteal -m "sized or hypothesis"

# A slice of the tests that uses every library, with the lowest version of each that pyproject.toml allows.
LOWEST_TESTS ?= tests/extract tests/notes tests/shell tests/watch tests/process tests/agents/test_guards_edits.py \
	$(addprefix tests/cli/test_,completion.py mcp.py reading.py report.py schemas.py) \
	tests/gate/test_review.py tests/tui/test_browsing.py tests/web/test_access.py
lowest:
	$(PYTHON) -m venv --clear .lowest
	.lowest/bin/pip install --quiet --disable-pip-version-check uv
	.lowest/bin/uv pip install --quiet --python .lowest --resolution lowest-direct --editable '.[notify]'
	.lowest/bin/pip install --quiet --disable-pip-version-check hypothesis jsonschema pytest pytest-asyncio pytest-xdist
	.lowest/bin/pytest -q $(LOWEST_TESTS)

# CLIENTS=DIR uses an install that you already have. RECORD=1 renews the payloads that `test` replays.
clients: $(READY) $(CLIENTS)/node_modules | node
	FEATLEDGER_CLIENTS=$(CLIENTS) FEATLEDGER_RECORD=$(RECORD) $(BIN)/pytest -q -n 2 tests/clients

.clients/node_modules: tests/clients/package.json | node
	mkdir -p .clients
	cp $< .clients
	npm install --prefix .clients --ignore-scripts --no-audit --no-fund
	touch $@

# RUNNERS=DIR uses the node_modules and .venv in that folder. RECORD=1 renews the reports that `test` replays.
runners: $(READY) $(RUNNERS)/node_modules $(RUNNERS)/.venv | node
	@for tool in go cargo; do command -v $$tool >/dev/null || { echo "make runners needs $$tool on PATH." >&2; exit 1; }; done
	FEATLEDGER_RUNNERS=$(RUNNERS) FEATLEDGER_RECORD=$(RECORD) $(BIN)/pytest -q $(if $(RECORD),,-n 2) tests/testsuites -k real
	FEATLEDGER_RUNNERS=$(RUNNERS) $(BIN)/pytest -q -n 2 tests/gate/test_sweep_javascript.py tests/controls/test_short_cuts.py

# The tests that need Playwright, and Chromium on PATH or in CHROMIUM_PATH.
browser: $(READY) browser-tools
	FEATLEDGER_RUNNERS=$(RUNNERS) $(BIN)/pytest -q -n 2 --dist worksteal -m "" \
		tests/web/test_in_browser.py tests/webapp tests/testsuites/test_playwright_runs.py

browser-tools: $(RUNNERS)/node_modules | node

.runners/node_modules: tests/testsuites/package.json | node
	mkdir -p .runners
	cp $< .runners
	npm install --prefix .runners --no-audit --no-fund
	touch $@

.runners/.venv: tests/testsuites/requirements.txt
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

# The real gh against a mock of GitHub. GITHUB_TOOLS=DIR uses the bin/gh and node_modules in that folder.
github: $(READY) github-tools
	FEATLEDGER_GITHUB=$(GITHUB_TOOLS) $(BIN)/pytest -q -n 2 tests/github_mock tests/jobs/test_pull_request.py tests/trackers/test_sync.py

github-tools: $(GITHUB_TOOLS)/bin/gh $(GITHUB_TOOLS)/node_modules

.github-tools/bin/gh:
	@command -v gh >/dev/null || command -v micromamba >/dev/null || { echo "make github needs gh or micromamba on PATH." >&2; exit 1; }
	mkdir -p $(@D)
	gh=$$(command -v gh) || { gh="$(CURDIR)/.github-tools/conda/bin/gh"; micromamba create -q -y -p "$(CURDIR)/.github-tools/conda" -c conda-forge gh; } && ln -sf "$$gh" $@

.github-tools/node_modules: tests/github_mock/package.json
	mkdir -p .github-tools
	cp $< .github-tools
	npm install --prefix .github-tools --ignore-scripts --no-audit --no-fund
	touch $@

node:
	@node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 22019 ? 1 : 0)' || \
	{ echo "This target needs Node 22.19 or later on PATH. Found: $$(node -v 2>/dev/null || echo none)" >&2; exit 1; }

# Installs the wheel with pipx and HEAD's git URL with uv, outside this checkout, and uses each.
install-check: $(READY)
	FEATLEDGER_INSTALL=1 $(BIN)/pytest -q tests/test_install.py

# ARGS="--help" lists the sections and options. PEERS=DIR keeps the peers' install.
bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

fuzz: $(READY)
	$(BIN)/python -m fuzz.editor $(SECONDS)
	$(BIN)/python -m fuzz.readers $(SECONDS)

screenshots: $(READY)
	$(BIN)/python scripts/screenshots.py

phone-screenshot: $(READY) browser-tools
	$(BIN)/python scripts/page_picture.py $(RUNNERS)

docs: $(READY)
	$(BIN)/python scripts/write_docs.py

constraints: $(READY)
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Creating a virtual environment in .venv."
	@$(PYTHON) -m venv .venv
	@echo "Installing featledger and its libraries there. This happens once, and may take a minute."
	@$(INSTALL) .
	@touch $@

$(READY): pyproject.toml constraints.txt
	@echo "Installing featledger and the development tools in .venv."
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]' --no-compile
	touch $(INSTALLED) $@
