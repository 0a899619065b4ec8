PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LEXDB := $(BIN)/lexdb --db demo/demo.duckdb

.PHONY: demo test lint

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: $(VENV)/installed
	rm -rf demo && mkdir demo
	@echo "The tweets in examples/ are model-written and model-labelled."
	$(LEXDB) ingest examples/tweets.csv --corpus airlines
	$(LEXDB) build airlines --corpus airlines
	$(LEXDB) explain "The crew was lovely, but my bag is still not here 😡" --lexicon airlines
	$(LEXDB) score examples/tweets.csv --lexicon airlines -o demo/scored.csv
	$(LEXDB) export airlines -o demo/airlines.csv
	@echo "Scores are in demo/scored.csv, and the lexicon is in demo/airlines.csv."

# Hundreds of tests start a process, and each would compile the same modules again.
test: $(VENV)/installed
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/python -m pytest -q

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
