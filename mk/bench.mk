# Pass options through BENCH: make bench BENCH="--rows 1000000 --repeats 3"
.PHONY: bytecode bench bench-wide bench-page bench-detection bench-landings record-detection release-check

# An installed package comes with its bytecode, as the peers do.
bytecode: setup
	@$(BIN)/python -m compileall -q profiler

bench: bytecode dbt-setup .venv-soda/.installed .venv-pointblank/.installed
	$(BIN)/python -m benchmarks.reference $(BENCH)

bench-wide: bytecode .venv-soda/.installed
	$(BIN)/python -m benchmarks.wide $(BENCH)

bench-page: setup
	$(BIN)/python -m benchmarks.page $(BENCH)

bench-detection: $(VENV)/.bench
	@$(BIN)/python -m benchmarks.detection $(BENCH)

bench-landings: setup
	@$(BIN)/python -m benchmarks.landings $(BENCH)

# Makes today's alarms and misses the limits of tests/detection/test_scorecard.py.
record-detection: setup
	$(BIN)/python -m benchmarks.detection.quick

$(VENV)/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	@touch $@ $(VENV)/.run

release-check: setup
	$(BIN)/python -m benchmarks.release_check $(BENCH)

PACKAGES_soda = 'soda-duckdb==4.28.*'
# pointblank imports importlib-resources without declaring it; DuckDB hands Polars its tables through pyarrow.
PACKAGES_pointblank = 'pointblank[pl]==1.1.*' importlib-resources duckdb pyarrow

.venv-soda/.installed .venv-pointblank/.installed: .venv-%/.installed:
	$(PYTHON) -m venv --clear .venv-$*
	.venv-$*/bin/python -m pip install --quiet $(PACKAGES_$*)
	@touch $@
