# Every target sets up what it needs. `make help` lists them.
PYTHON ?= python3
VENV ?= .venv
# Relative, since make splits a path at its spaces, and this folder's may have some.
BIN := $(VENV)/bin
LAB ?= *
export PATH := $(abspath $(BIN)):$(PATH)
# What runs again in other environments: every lesson, lab, command, reader and tree model.
END_TO_END := tests/notebooks/test_notebooks.py tests/cli tests/data tests/labs/test_marks.py \
  tests/grading/test_feedback.py tests/features/test_trees.py tests/features/test_boosting.py
TEST_TOOLS := 'dask[distributed]' hypothesis openpyxl pytest pytest-xdist

.PHONY: help lab test test-slow test-install test-hub test-conda test-lowest test-newest lint release demo site bench scorecard

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-13s %s\n", $$1, $$2}'

lab: $(VENV)/.core ## Open the course in JupyterLab; your work is kept in work/
	$(BIN)/course lab $(ARGS)

demo: $(VENV)/.core ## Release, hand in, grade and report on a simulated class, in a scratch folder
	$(BIN)/course demo

release: $(VENV)/.core ## Generate release/ from source/ (LAB=name for one lab)
	$(BIN)/nbgrader generate_assignment '$(LAB)' --no-db --force

test: $(VENV)/.test ## The main test suite
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-slow: $(VENV)/.test ## Statistical studies, and every simulated submission of every lab
	$(BIN)/pytest -n 2 --dist worksteal -m slow $(ARGS)

test-install: $(VENV)/.test ## Install from a wheel and from git, and use it outside the checkout
	$(BIN)/pytest -n 2 --dist loadfile -m install tests/install $(ARGS)

test-hub: $(VENV)/.test $(VENV)/.site $(VENV)/.browser ## A real hub in Chromium; needs root and makes OS users
	$(BIN)/pytest -n 2 --dist loadfile -m hub tests/hub $(ARGS)

test-conda: ## Create environment.yml with micromamba, and run the end-to-end tests in it
	micromamba create -y -q -p "$(CURDIR)/build/conda" -f environment.yml
	micromamba run -p "$(CURDIR)/build/conda" python -m pytest -n 2 --dist worksteal $(END_TO_END) $(ARGS)

test-lowest: $(VENV)/.test ## The end-to-end tests, with the lowest versions that pyproject.toml allows
	$(BIN)/uv venv -q --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install -q --python build/lowest --resolution lowest-direct --only-binary :all: -e .
	$(BIN)/uv pip install -q --python build/lowest $(TEST_TOOLS)
	build/lowest/bin/pytest -n 2 --dist worksteal $(END_TO_END) $(ARGS)

test-newest: ## `make lab`'s set-up and the end-to-end tests, on the newest Python; needs micromamba
	micromamba create -y -q -p "$(CURDIR)/build/python" -c conda-forge python=3.15
	$(MAKE) VENV=build/newest PYTHON=build/python/bin/python build/newest/.core
	build/newest/bin/python -m pip install -q $(TEST_TOOLS)
	build/newest/bin/pytest -n 2 --dist worksteal $(END_TO_END) $(ARGS)

lint: $(VENV)/.lint $(VENV)/.test ## ruff, mypy and the import layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: $(VENV)/.site ## Build the static course site
	$(BIN)/python -m scripts.build_site

bench: $(VENV)/.peers ## Time each feature beside its peers and rewrite docs/performance.md
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks --write $(TOPICS)

scorecard: $(VENV)/.peers $(VENV)/.test ## Measure the default answers beside other methods, into docs/scorecard.md
	$(BIN)/python -m benchmarks.scorecard $(TOPICS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

# The tested versions where they have wheels, and otherwise the newest that do.
$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/python
	cp constraints.txt $(VENV)/pins.txt
	$(BIN)/python -m pip install --only-binary :all: -c $(VENV)/pins.txt -e . || { \
	  echo "Trying again without the pinned versions."; : > $(VENV)/pins.txt; \
	  $(BIN)/python -m pip install --only-binary :all: -e .; }
	@touch $@

# One stamp for each extra in pyproject.toml.
$(VENV)/.%: $(VENV)/.core
	$(BIN)/python -m pip install -q --prefer-binary -c $(VENV)/pins.txt -e '.[$*]'
	@touch $@
