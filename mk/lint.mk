# make lint: formatters, linters and the compiler's warnings. Use -j; C files that passed are not
# checked again until they change.
CLANG_FORMAT = clang-format
CLANG_TIDY = clang-tidy

LINT_C := $(SOURCES) $(UNIT_SOURCES) $(TOOL_SOURCES) \
	$(filter-out tests/unit/% tests/tools/%,$(call find,tests/*/*.c))
LINT_HEADERS := $(call find,$(addsuffix *.h,$(sort $(dir $(LINT_C)))) plugins/ranktop/*.h)
LINT_SHELL = $(shell cd $(srcdir) && grep -rIlE '^.(!/bin/(ba)?sh$$| shellcheck shell=)' \
	.ci scripts src tests --exclude='*.py' --exclude='*.[ch]')
LINT_FLAGS = $(LANGUAGE) $(INCLUDES) $(PLUGIN_FLAGS) $(CPPFLAGS)
# The analyser follows fewer paths through a function than its default of 225000, to save minutes.
TIDY_FLAGS = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I mpich))

.PHONY: lint lint-format lint-comments lint-tags lint-includes lint-shell lint-flake8 lint-mypy \
	lint-compiler lint-tidy
lint: lint-format lint-comments lint-tags lint-includes lint-shell lint-flake8 lint-mypy \
	lint-compiler lint-tidy
lint-compiler: $(SOURCES:%.c=obj/lint/%.s)
lint-tidy: $(LINT_C:%.c=obj/lint/%.tidy)

lint-format:
	@cd $(srcdir) && $(CLANG_FORMAT) --dry-run --Werror $(LINT_C) $(LINT_HEADERS)

# A comment names its subject.
lint-comments:
	@cd $(srcdir) && ! grep -niE '/\* (it|its|those|that|they|their|these)\b' $(LINT_C) $(LINT_HEADERS)

lint-tags:
	@cd $(srcdir) && ! grep -rhoE '^ *struct [a-z_]+ \{' src ui plugins | tr -d ' {' | sort | uniq -d | grep .

lint-includes:
	@cd $(srcdir) && scripts/check-includes

lint-shell:
	@cd $(srcdir) && shellcheck --external-sources $(LINT_SHELL)

lint-flake8:
	@cd $(srcdir) && flake8 packaging scripts tests

lint-mypy:
	@cd $(srcdir) && mypy --strict --cache-dir='$(CURDIR)/obj/lint/mypy' scripts

# Some warnings need the optimiser. Stopping at assembly needs no embedded files.
obj/lint/%.s: $(srcdir)/%.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	@$(CC) $(LINT_FLAGS) -O2 -Werror -MMD -MP -S -o $@ $<

obj/lint/tests/%.tidy: LINT_FLAGS += $(TEST_INCLUDES)
obj/lint/tests/mpi/%.tidy: LINT_FLAGS += $(MPI_INCLUDES)

obj/lint/%.tidy: $(srcdir)/%.c $(srcdir)/.clang-tidy $(FLAGS_STAMP)
	@mkdir -p $(@D)
	@$(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) $(TIDY_FLAGS)
	@$(CC) $(LINT_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@touch $@
