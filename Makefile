# Every target installs what it needs into .venv, with uv. It needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
TREE := build/tree

.PHONY: run test lint format bench superset clean

run: .venv/installed
	$(BIN)/snowpond serve --init examples/orders --ui-port 8433

test: .venv/installed
	$(BIN)/pytest -n auto --dist loadfile

# mypy and import-linter need the folders where they are installed: under the one name snowpond.
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE) && mkdir -p $(TREE) && cp -pR app $(TREE)/snowpond && cp -pR engine proxy scheduler $(TREE)/snowpond
	cd $(TREE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache snowpond
	cd $(TREE) && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml

format: .venv/installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

superset: .venv/installed .venv-superset/installed
	$(BIN)/pytest tests/superset/check_superset.py

clean:
	rm -rf .venv* build dist *.egg-info

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'uv>=0.8,<1'

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dbt]' --group dev
	touch $@

.venv-superset/installed: examples/superset/requirements.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-superset
	$(BIN)/uv pip install --quiet --python .venv-superset/bin/python --requirement $<
	touch $@
