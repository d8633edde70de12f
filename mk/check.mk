# make check: the unit tests, then the end-to-end tests. PYTEST_FLAGS picks among the latter.
UNIT_SOURCES := $(call find,tests/unit/test_*.c)
ifeq ($(BINARY_CHECK),no)
UNIT_SOURCES := $(filter-out tests/unit/test_binary%,$(UNIT_SOURCES))
endif
UNIT_TESTS := $(UNIT_SOURCES:%.c=obj/%)
TEST_TOOLS := $(patsubst %.c,obj/%,$(call find,tests/tools/*.c))
TEST_INCLUDES = $(CMOCKA_CFLAGS) -DSOURCE_DIR='"$(abs_srcdir)"'

obj/tests/%.o: INCLUDES += $(TEST_INCLUDES)

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o obj/libranktop.a
	@$(LINK) -o $@ $^ $(LIBS) $(CMOCKA_LIBS)

.PHONY: check check-unit check-programs
check-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

check-unit: $(UNIT_TESTS)
	@failed=0; for test in $^; do $$test || failed=1; done; exit $$failed

check: check-programs check-unit
	RANKTOP_BUILD='$(CURDIR)' PYTHONDONTWRITEBYTECODE=1 $(PYTEST) $(PYTEST_FLAGS) $(srcdir)/tests/e2e
