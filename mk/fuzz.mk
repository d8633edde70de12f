# make fuzz: libFuzzer on each parser, for FUZZ_SECONDS; make fuzz-NAME on one. An input that fails
# is left in obj/fuzz/. Add it to tests/fuzz/corpus/NAME/, which `make check` replays.
FUZZ_CC = clang
FUZZ_SECONDS = 60
# clang takes NULL + 0, the end of an empty array, for an overflow.
FUZZ_FLAGS = -g -O1 -fsanitize=address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all -pthread
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(call find,tests/fuzz/fuzz_*.c))
ifeq ($(BINARY_CHECK),no)
FUZZ_NAMES := $(filter-out binary,$(FUZZ_NAMES))
endif
FUZZ_REPLAYS := $(FUZZ_NAMES:%=obj/tests/fuzz/fuzz_%)
FUZZERS := $(FUZZ_NAMES:%=obj/fuzz/fuzz_%)

.PHONY: fuzz $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=check-corpus-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: obj/fuzz/fuzz_%
	@mkdir -p obj/fuzz/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=16384 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=obj/fuzz/$*- obj/fuzz/corpus/$* $(srcdir)/tests/fuzz/corpus/$*

$(FUZZERS): obj/fuzz/%: obj/fuzz/tests/fuzz/%.o obj/fuzz/libranktop.a
	$(SHOW) LD $@
	$(QUIET)$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

obj/fuzz/saved_fields.o: obj/saved_fields.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(QUIET)$(FUZZ_CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c -o $@ $<

obj/fuzz/libranktop.a: obj/fuzz/saved_fields.o $(SOURCES_STAMP) $(patsubst %.c,obj/fuzz/%.o,$(filter-out \
		src/cli/%,$(LIBRARY_SOURCES)))
	@rm -f $@
	$(QUIET)$(AR) qcs $@ $(filter %.o,$^)

obj/fuzz/%.o: $(srcdir)/%.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(SHOW) CC $@
	$(QUIET)$(FUZZ_CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c -o $@ $<

$(FUZZ_REPLAYS): %: %.o obj/tests/fuzz/replay.o obj/libranktop.a
	$(SHOW) LD $@
	$(QUIET)$(LINK) -o $@ $^ $(LIBS)

check-programs: $(FUZZ_REPLAYS)
check-unit: $(FUZZ_NAMES:%=check-corpus-%)

$(FUZZ_NAMES:%=check-corpus-%): check-corpus-%: obj/tests/fuzz/fuzz_%
	@$< $(srcdir)/tests/fuzz/corpus/$*/*
