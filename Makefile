# Each target makes what it needs, on a machine with only Python 3.11+, pip and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Tests start hundreds of processes, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs reference benchmark fuzz

demo: $(VENV)/has-webquery
	@$(BIN)/webquery demo
	@echo "The command is $(BIN)/webquery; '. $(BIN)/activate' puts it on your PATH."

# Many tests wait for a server or a browser, so four at a time pay even on two cores.
test: $(VENV)/has-tools
	@bash .ci/system-packages
	$(BIN)/python -m pytest -n 4 --dist loadfile $(ARGS)

lint: $(VENV)/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) -j3 types-linux types-darwin types-win32
	$(BIN)/lint-imports

types-%: $(VENV)/has-tools
	$(BIN)/mypy --platform $* --cache-dir .mypy_cache/$*

docs: $(VENV)/has-tools
	$(BIN)/python -m zensical build --strict --clean
	@echo "To read and search it: $(BIN)/python -m http.server -b 127.0.0.1 -d build/manual"

# Writes the commands' --help into docs/reference/command-line.md.
reference: $(VENV)/has-webquery
	$(BIN)/python tests/docs/help_page.py

# Installs the peers into .venv-peers. ARGS=--write puts the figures into docs/reference/performance.md.
benchmark: $(VENV)/has-tools
	@bash .ci/system-packages npm wget2
	$(BIN)/python benchmarks/run.py $(ARGS)

# About half an hour. ARGS="uql csv" picks targets.
fuzz: $(VENV)/has-webquery
	@$(INSTALL) atheris
	$(BIN)/python fuzz/run.py $(ARGS)
	$(BIN)/python fuzz/growth.py $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "webquery needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-webquery: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing webquery into $(VENV) ..."
	@$(INSTALL) -e .
	@touch $@

$(VENV)/has-tools: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing webquery and what its tests need into $(VENV) ..."
	@$(INSTALL) --no-compile -e '.[dev,browser,cluster,pdf,postgres,mcp]'
	@touch $@ $(VENV)/has-webquery
