# make check: the unit tests, then the end-to-end tests. PYTEST_FLAGS picks among the latter.
# check-simulated, check-real and check-quiet are its three parts: see docs/internals.md.
UNIT_SOURCES := $(call find,tests/unit/test_*.c)
TOOL_SOURCES := $(call find,tests/tools/*.c)
ifeq ($(BINARY_CHECK),no)
UNIT_SOURCES := $(filter-out tests/unit/test_binary%,$(UNIT_SOURCES))
TOOL_SOURCES := $(filter-out tests/tools/binary%,$(TOOL_SOURCES))
endif
UNIT_TESTS := $(UNIT_SOURCES:%.c=obj/%)
TEST_TOOLS := $(TOOL_SOURCES:%.c=obj/%)
TEST_INCLUDES = $(CMOCKA_CFLAGS) -DSOURCE_DIR='"$(abspath $(srcdir))"'
TREE_STAMP := $(call stamp,tree,$(abspath $(srcdir)))

obj/tests/%.o: private INCLUDES += $(TEST_INCLUDES)
$(UNIT_TESTS:=.o) $(TEST_TOOLS:=.o): $(TREE_STAMP)

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o obj/libranktop.a
	$(SHOW) LD $@
	$(QUIET)$(LINK) -o $@ $^ $(LIBS) $(CMOCKA_LIBS)

# ranktop with one more figure and one more finding, for tests/e2e/test_extending.py.
EXTENDED = obj/extended/figures/figures.o obj/extended/checks/table.o obj/tests/extended/oddness.o

obj/extended/%.o: $(srcdir)/src/%.c $(srcdir)/tests/extended/rows.sed obj/src/%.o
	@mkdir -p $(@D)
	$(QUIET)sed -f $(word 2,$^) $< | $(COMPILE) -xc -c -o $@ -

obj/extended/ranktop: obj/src/cli/main.o $(EXTENDED) obj/libranktop.a
obj/extended/drive: obj/tests/tools/drive.o $(EXTENDED) obj/libranktop.a
obj/extended/ranktop obj/extended/drive:
	$(QUIET)$(LINK) -o $@ $^ $(LIBS)

.PHONY: check check-simulated check-simulated-nodes check-real check-quiet check-unit check-tools \
	check-programs $(UNIT_TESTS:=.run)
check-tools: all $(TEST_TOOLS)
check-programs: check-tools obj/extended/ranktop obj/extended/drive $(UNIT_TESTS)
check-unit: $(UNIT_TESTS:=.run)

# A log is shown whole only if its test fails, so that parallel runs stay readable.
$(UNIT_TESTS:=.run): %.run: % all
	@$< >$<.log 2>&1 || { cat $<.log; echo "FAILED $(<F)"; exit 1; }
	@echo "$(<F):" $$(grep -E '^\[ +(PASSED|SKIPPED) +\] [0-9]' $<.log | sed 's/, listed.*//')

# pytest exits 5 if it selects nothing, which is fine only where the user made the selection.
pytest = RANKTOP_BUILD='$(CURDIR)' PYTHONDONTWRITEBYTECODE=1 $(PYTEST) $1 $(PYTEST_FLAGS) \
	$(srcdir)/tests/e2e $(if $(PYTEST_FLAGS),|| [ $$? = 5 ])

SIMULATED = hostile or not (real or quiet)

check: check-programs check-unit
	$(call pytest,$(PYTEST_PARALLEL) -m 'not quiet')
	$(call pytest,-m quiet)

check-simulated: check-unit check-simulated-nodes

check-simulated-nodes: check-programs
	$(call pytest,$(PYTEST_PARALLEL) -m '$(SIMULATED)')

check-real: check-tools
	$(call pytest,$(PYTEST_PARALLEL) -m 'not ($(SIMULATED)) and not quiet')

check-quiet: check-tools
	$(call pytest,-m quiet)

# The tests of Python's frames with each version, which micromamba gets from conda-forge.
PYTHON_VERSIONS = 3.6 3.7 3.8 3.9 3.10 3.11 3.12 3.13 3.14 3.13t 3.14t
PYTHONS = $(PYTHON_VERSIONS:%=$(CURDIR)/obj/python/%/bin/python)

$(CURDIR)/obj/python/%/bin/python:
	micromamba create -q -y -p obj/python/$* -c conda-forge python=$(*:t=) \
		$(if $(filter %t,$*),python-freethreading)

.PHONY: check-pythons
check-pythons: check-tools $(PYTHONS)
	RANKTOP_TEST_PYTHONS='$(PYTHONS)' $(call pytest,-k test_python)
