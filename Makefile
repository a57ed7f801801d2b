PYTHON ?= python3
BIN := .venv/bin
OLDEST := build/oldest
PORT ?= 8000
BENCH_PYTHON ?= $(BIN)/python
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
MATHS_TESTS := tests/sets tests/test_counts.py tests/test_gap.py tests/test_calibration.py \
	tests/test_leave_one_out.py tests/test_confidence.py tests/test_top.py tests/test_fast.py \
	tests/test_neighbourhoods.py tests/test_theorems.py

.PHONY: reproduce book live live-files quick test oldest latex browser lab bench assignments grade marks refresh language-models pins

reproduce book test:  ## see make.py, which also works without make
	$(PYTHON) make.py $@

lab:
	$(PYTHON) make.py lab $(LAB_OPTIONS)

live: live-files  ## the book with a working explorer, served on localhost until Ctrl-C
	@echo "Open http://localhost:$(PORT)/notebooks/explore/explorer.html"
	@$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory build/live

live-files: .venv/has-book  ## that book's files, in build/live; needs npm
	$(BIN)/python -m docs.book.live

quick: .venv/has-test  ## lint, every doctest, and the tests of the mathematics
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(ONE_THREAD) $(BIN)/pytest -n 2 -q --hypothesis-profile quick epigap $(MATHS_TESTS)

oldest: $(OLDEST)/installed  ## the paper, a run and the file reader, on the lowest versions allowed
	$(OLDEST)/bin/epigap reproduce --out $(OLDEST)/paper
	$(OLDEST)/bin/epigap run examples -p proportions 0.6,0.3,0.1 --out $(OLDEST)/run
	$(OLDEST)/bin/pytest -q tests/data

latex: .venv/has-test  ## compile the LaTeX tables; fails without pdflatex
	$(BIN)/pytest -q -m latex tests/notebook/test_latex.py

browser: .venv/has-browser  ## open the book and the reports in Chromium; needs npm too
	$(BIN)/pytest tests/browser -q

bench: .venv/has-test  ## speed and memory; BENCH_PYTHON may be an interpreter that has probly
	$(ONE_THREAD) $(BENCH_PYTHON) -m tests.benchmarks.run

assignments: .venv/has-classroom  ## student and instructor copies, with the numbers of SEED
	$(BIN)/epigap assignments $(if $(SEED),--seed "$$SEED") $(if $(TIMEOUT),--timeout "$$TIMEOUT")

# The shell reads the values from the environment, so spaces and quotes in them are safe.
grade: .venv/has-classroom  ## grade SUBMISSIONS=PATH; ASSIGNMENT and NAMES say what and whose
	$(if $(SUBMISSIONS),,$(error name the zip or folder: make grade SUBMISSIONS=PATH))
	$(BIN)/epigap grade "$$SUBMISSIONS" $(if $(ASSIGNMENT),--assignment "$$ASSIGNMENT") \
		$(if $(TIMEOUT),--timeout "$$TIMEOUT") $(if $(NAMES),--names "$$NAMES") \
		$(if $(filter 1,$(UNCONFINED)),--unconfined)

marks: .venv/has-classroom  ## fill ASSIGNMENT's marks into the platform's EXPORT=PATH
	$(if $(and $(EXPORT),$(ASSIGNMENT)),,$(error name both: make marks EXPORT=PATH ASSIGNMENT=NAME))
	$(BIN)/epigap marks "$$EXPORT" --assignment "$$ASSIGNMENT" \
		$(if $(COLUMN),--column "$$COLUMN") $(if $(HEADINGS),--headings "$$HEADINGS")

refresh: .venv/has-test  ## rerun the committed notebooks (or ONLY=these) and rewrite figures/
	$(BIN)/python -m epigap.cli.refresh $(ONLY)

language-models:  ## remake that study's data; installs PyTorch in build/, and downloads two models
	$(PYTHON) -m venv build/language-models
	build/language-models/bin/python -m pip install --quiet -r scripts/language_models/requirements.txt
	build/language-models/bin/python scripts/language_models/remake.py

pins:  ## choose new versions; needs uv
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--fork-strategy fewest --no-header --no-annotate --quiet -o constraints.txt

# Each target installs only the extras that it needs.
.venv/has-%: pyproject.toml constraints.txt
	@$(PYTHON) make.py install $*

# Every "name>=version" of pyproject.toml, installed at exactly that version. Most have no wheels
# for a Python later than 3.11.
$(OLDEST)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11) and \
		"the lowest versions need Python 3.11: try make oldest PYTHON=python3.11")'
	$(PYTHON) -m venv --clear $(OLDEST)
	grep -oE '"[a-z0-9-]+>=[0-9.]+"' $< | tr -d '"' | sed 's/>=/==/' > $(OLDEST)/constraints.txt
	$(OLDEST)/bin/python -m pip install --quiet --disable-pip-version-check \
		-c $(OLDEST)/constraints.txt -e '.[test]'
	@touch $@
