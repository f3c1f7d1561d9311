PYTHON ?= python3
BIN := .venv/bin
EVERY ?= 1
# These start many processes, and take a third of the time.
SLOW := tests/batch tests/hosts/test_console.py tests/hosts/test_mcp.py tests/operators/screen

# Many tests start Python anew, so bytecode is cached whatever the environment says.
export PYTHONDONTWRITEBYTECODE :=

.DELETE_ON_ERROR:
.PHONY: setup demo test test-slow lint test-floors test-engines setup-field test-field test-live

setup: .venv/installed
	@$(BIN)/python scripts/ensure_browser.py

# The asyncio plugin cannot be loaded beside the blocking one, so it is kept apart for its own test.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --upgrade --target .venv/asyncio-plugin \
		'pytest-playwright-asyncio>=0.10' pytest-asyncio
	@touch $@

demo: setup
	$(BIN)/browser-agent demo

test: setup
	$(BIN)/pytest $(addprefix --ignore ,$(SLOW)) -n 4 --dist worksteal

test-slow: setup
	$(BIN)/pytest $(SLOW) -n 4 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# A browser that Playwright downloaded serves only that version of it.
test-floors: setup .floors/installed
	@.floors/bin/python scripts/ensure_browser.py
	.floors/bin/browser-agent demo --output .floors/runs
	.floors/bin/pytest tests/test_bridge.py tests/core/test_loop.py tests/models/api \
		tests/operators/browser/launch/test_attached.py tests/operators/browser/widgets tests/core/test_secrets.py \
		-n 4 --dist worksteal

.floors/installed: pyproject.toml
	$(PYTHON) -m venv .floors
	$(BIN)/python scripts/floors.py > .floors/constraints.txt
	.floors/bin/pip install --quiet --disable-pip-version-check --constraint .floors/constraints.txt \
		--editable ".[pytest]" pytest-timeout pytest-xdist
	@touch $@

# The last Playwright that can drive a Firefox other than its own build.
.firefox/installed: pyproject.toml
	$(PYTHON) -m venv .firefox
	.firefox/bin/pip install --quiet --disable-pip-version-check --editable ".[pytest]" 'playwright==1.64.*' \
		pytest-timeout pytest-xdist
	@touch $@

# A test takes several times as long on Firefox, so it gets those that lean most on the browser.
OPERATOR := tests/operators/browser
ON_FIREFOX ?= $(addprefix $(OPERATOR)/,engines widgets tabs/test_tabs.py input/test_pointing.py)
test-engines: setup .firefox/installed
	$(PYTHON) scripts/ensure_desktop.py
	.firefox/bin/pytest --browser firefox $(ON_FIREFOX) -n 3 --dist worksteal
	$(BIN)/pytest --portable $(addprefix $(OPERATOR)/,engines widgets tabs/test_tabs.py input/test_pointing.py) \
		-n 4 --dist worksteal

test-field: setup setup-field
	$(BIN)/pytest tests/field --every $(EVERY) -n 3 --dist worksteal

# Other people's widget libraries and applications. Needs npm, micromamba and apt.
setup-field: .field/python/installed .field/gitea/installed .field/npm/built
	$(PYTHON) scripts/ensure_desktop.py

.field/python/installed: tests/field/applications/requirements.txt
	$(PYTHON) -m venv .field/python
	.field/python/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

.field/gitea/installed:
	micromamba create --quiet --yes --prefix $(CURDIR)/.field/gitea --channel conda-forge gitea=1.25.5
	@touch $@

.field/npm/package.json: tests/field/widgets/package.json
	mkdir -p .field/npm && cp $< $@
	cd .field/npm && npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps --loglevel error

.field/npm/built: .field/npm/package.json tests/field/widgets/harness.js $(wildcard tests/field/widgets/pages/*)
	NODE_PATH=.field/npm/node_modules .field/npm/node_modules/.bin/esbuild tests/field/widgets/pages/* \
		--bundle --minify --log-level=error --outdir=$@ --define:process.env.NODE_ENV='"production"'
	@touch $@

# Not part of CI: downloads PyTorch and SmolVLM (about 2 GB), and takes several minutes on a CPU.
test-live: setup .live/installed
	$(BIN)/pytest tests/live --timeout 1800 -s

.live/installed:
	$(PYTHON) -m venv .live
	.live/bin/pip install --quiet torch==2.13.0
	.live/bin/pip install --quiet 'transformers[serving]' pillow requests
	HF_HUB_DISABLE_TELEMETRY=1 .live/bin/python -c "from huggingface_hub import snapshot_download; \
		snapshot_download('HuggingFaceTB/SmolVLM-256M-Instruct', local_dir='.live/smolvlm', ignore_patterns=['onnx/*'])"
	@touch $@
