# Every target sets up .venv first, from nothing but Python 3.11 or later.

IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for p in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p $(IS_NEW_ENOUGH) && echo $$p && break; done)
BIN := .venv/bin
NOUGHTS := $(BIN)/noughts
STAMP := $(shell date +%Y-%m-%d-%H%M%S)
OUT ?= results/local/$(STAMP)

.PHONY: bench test test-slow test-all gate reference benchmarks study

bench: .venv/noughts  # the main job
	$(NOUGHTS) run --out "$(OUT)"

test: .venv/tox  # ruff, mypy, import-linter and the quick tier of tests
	$(BIN)/tox run-parallel --parallel-live

test-slow: .venv/tox  # the other tier: browsers, LaTeX, clusters, signals and the manual's examples
	$(BIN)/tox run -e test -- -m slow
	$(BIN)/tox run -e agents

test-all: test test-slow

gate: bench  # fail if the main job is worse than the reference
	$(NOUGHTS) compare results/reference.csv.gz "$(OUT)" --min-coverage 1 --max-worse 0 \
		--max-cost-increase 0.01 --format markdown > "$(OUT)/comparison.md"; \
		status=$$?; cat "$(OUT)/comparison.md"; exit $$status

reference: bench  # make the main job the new reference
	$(NOUGHTS) export "$(OUT)" --output results/reference.csv.gz
	$(NOUGHTS) report "$(OUT)" --format markdown --output results/tables.md
	cp "$(OUT)/plots/accuracy-by-depth.svg" "$(OUT)/plots/accuracy-latency.svg" results/

benchmarks: .venv/tox  # the speed and memory targets
	$(BIN)/tox run -e benchmarks

study: .venv/noughts  # remake results/study; PARTS picks some, and the same OUT resumes
	$(BIN)/python -m pip install --quiet --editable ".[opennars,openspiel]"
	$(BIN)/python results/study.py "$(OUT)" $(PARTS)

.venv/pyvenv.cfg:
	@test -n "$(PYTHON)" || { echo "noughts needs Python 3.11 or later on PATH." >&2; exit 2; }
	$(PYTHON) -m venv .venv || { rm -f $@; exit 2; }

.venv/noughts: .venv/pyvenv.cfg pyproject.toml
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/tox: .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet "tox>=4.21,<5"
	@touch $@
