# Compiles the library, the command and the C unit tests into $(BUILD).

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
            -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
PROJECT_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -Iinclude $(WARNINGS)
LIBRARY_CFLAGS := -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -ftls-model=initial-exec
LIBDWARF_CFLAGS ?= -isystem /usr/include/libdwarf
LIBDWARF_LIBS ?= -ldwarf
JANSSON_LIBS ?= -ljansson

sources_in = $(sort $(shell find $(1) -name '*.c' -o -name '*.S' 2>/dev/null))
LIBRARY_OBJECTS := $(patsubst %,$(BUILD)/obj/library/%.o,$(call sources_in,shim common))
COMMAND_OBJECTS := $(patsubst %,$(BUILD)/obj/command/%.o,$(call sources_in,cli report symbolize common))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

.PHONY: all unit-tests clean
all: $(BUILD)/libcudacheck.so $(BUILD)/cudacheck
unit-tests: $(UNIT_TESTS)

$(BUILD)/obj/library/%.o: %
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/command/%.o: %
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(LIBDWARF_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libcudacheck.so: $(LIBRARY_OBJECTS) shim/exports.map
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,libcudacheck.so,--version-script=shim/exports.map \
	    -Wl,-z,now,-z,nodelete,-z,noexecstack,--no-undefined $(LIBRARY_OBJECTS) -ldl -lpthread -o $@

$(BUILD)/cudacheck: $(COMMAND_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBDWARF_LIBS) $(JANSSON_LIBS) -lstdc++ -o $@

$(BUILD)/unit/library.a: $(filter-out $(BUILD)/obj/library/shim/intercept/%,$(LIBRARY_OBJECTS))
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/library/tests/unit/%.c.o $(BUILD)/unit/library.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldl -lpthread -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
