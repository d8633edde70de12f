# make bench: each figure beside its baseline. BENCH names the parts to run: see tests/bench/main.py.
.PHONY: bench
bench: all obj/tests/tools/drive obj/tests/tools/parse_only
	RANKTOP_BUILD='$(CURDIR)' RANKTOP_TEST_PATIENCE=600 \
		PYTHONPATH='$(srcdir)/tests:$(srcdir)/tests/e2e' python3 -B -m bench.main $(BENCH)
