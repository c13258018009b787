# Builds and runs the fuzzers in this folder. They are compiled by a second run of make, with
# $(BUILD)/fuzz as its BUILD, so that the usual rules compile the project's code for them.

FUZZ_SECONDS ?= 60
FUZZ_PYTHON = $(or $(PYTHON),$(TEST_PYTHON))
FUZZ_CC = $(firstword $(wildcard $(DEPS)/fuzzer/bin/clang) clang)
# The seeds hold the magic numbers already, and tracing comparisons costs speed.
FUZZ_CFLAGS ?= -O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all \
    -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-coverage=trace-cmp,stack-depth \
    -fsanitize-coverage-ignorelist=tests/fuzz/unguided.txt

.PHONY: fuzz build-fuzzers fuzzers
fuzz:
	@$(SETUP) build nvcc fuzzer
	@$(MAKE) -s $(IN_PARALLEL) build-fuzzers
	@$(FUZZ_PYTHON) tests/fuzz/run_fuzzers.py --seconds=$(FUZZ_SECONDS) $(BUILD)/fuzz $(FUZZERS)

build-fuzzers:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS=$(call quote,$(FUZZ_CFLAGS)) LTO_FLAGS= fuzzers

fuzz_objects = $(patsubst %,$(BUILD)/obj/command/%.o,$(1))
FUZZ_PROGRAMS := $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))
# The library's JSON writer has names that Jansson has too.
FUZZ_LIBRARY_SOURCES := $(filter-out shim/base/json%,$(wildcard shim/base/*.c)) \
    shim/intercept/symtab.c shim/intercept/x86_64.c shim/state/dump_layout.c \
    shim/checks/image.c shim/state/images.c shim/state/layouts.c \
    shim/state/python/line_table.c

# What tools/stand_ins.c takes the place of.
FUZZ_WRAPPED := mmap munmap heap_allocate heap_grow heap_release elf_file_open \
    source_line ptx_allocate ptx_parse ptx_release cache_key cache_read cache_write \
    peek peek_string host_can_read

fuzzers: $(FUZZ_PROGRAMS) $(BUILD)/seeds/app

$(BUILD)/seeds/app: tests/fuzz/seeds.py tests/cli/dump_tools.py
	$(FUZZ_PYTHON) $< $(@D)

$(BUILD)/fuzzed.a: $(filter-out %/cli/main.c.o,$(COMMAND_OBJECTS)) $(BUILD)/obj/objects \
                   $(call fuzz_objects,$(FUZZ_LIBRARY_SOURCES))
	rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(FUZZ_PROGRAMS): $(BUILD)/%: $(call fuzz_objects,tests/fuzz/%.c $(wildcard tests/fuzz/tools/*.c)) \
                              $(BUILD)/fuzzed.a $(BUNDLED)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $(COMMAND_RPATH) $(FUZZ_WRAPPED:%=-Wl,--wrap=%) \
	    $(filter %.o %.a,$^) $(COMMAND_LIBS) -o $@
