# Files in the source tree that are made by the project's own tools.
PYTHON = python3
.PHONY: demo screenshots

demo:
	cd $(srcdir)/tests && $(PYTHON) -B -m sim.demo ../src/cli/demo.gz
	cd $(srcdir)/tests && $(PYTHON) -B -m sim.cluster recordings/cluster.rt

screenshots: all
	$(srcdir)/scripts/screenshots.py ./ranktop $(srcdir)/screenshots
