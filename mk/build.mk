# Compiles the library, the command and the C unit tests into $(BUILD).

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
            -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers \
            $(if $(WERROR),-Werror)
PROJECT_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -Iinclude $(WARNINGS)
LIBRARY_CFLAGS := -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -ftls-model=initial-exec -fno-plt
# A launch passes through many small functions, each time with cold caches.
LTO_FLAGS ?= $(shell $(PROBE) lto-flags)
LTO_FLAGS := $(LTO_FLAGS)
LIBRARY_CFLAGS += $(LTO_FLAGS)
COMMAND_CFLAGS := $(LIBDWARF_CFLAGS) $(JANSSON_CFLAGS)
COMMAND_LIBS := $(LIBDWARF_LIBS) $(JANSSON_LIBS) $(DEMANGLER_LIBS) -ldl -lpthread

sources_in = $(sort $(shell find $(1) -name '*.c' -o -name '*.S' 2>/dev/null))
LIBRARY_OBJECTS := $(patsubst %,$(BUILD)/obj/library/%.o,$(call sources_in,shim common))
COMMAND_OBJECTS := $(patsubst %,$(BUILD)/obj/command/%.o,$(call sources_in,cli doctor instrument report symbolize common))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

.PHONY: all unit-tests clean FORCE
all: $(BUILD)/libcudacheck.so $(BUILD)/cudacheck
unit-tests: $(UNIT_TESTS)

# $(call record,TEXT) rewrites the target only when the text has changed.
record = mkdir -p $(@D) && text=$(call quote,$(strip $(1))) && \
    { [ "$$(cat $@ 2>/dev/null)" = "$$text" ] || printf '%s\n' "$$text" >$@; }

# Another compiler or other flags compile everything again; a removed source file links it again.
$(BUILD)/obj/flags: FORCE
	@$(PROBE) require $(REQUIRED)
	@$(call record,$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_CFLAGS) \
	    $(COMMAND_CFLAGS) $(LDFLAGS) $(COMMAND_LIBS))

$(BUILD)/obj/objects: FORCE
	@$(call record,$(LIBRARY_OBJECTS) $(COMMAND_OBJECTS))

$(BUILD)/obj/library/%.o: % $(BUILD)/obj/flags
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/command/%.o: % $(BUILD)/obj/flags
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(COMMAND_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/command/instrument/device/runtime.S.o: instrument/device/runtime.ptx

$(BUILD)/libcudacheck.so: $(LIBRARY_OBJECTS) shim/exports.map $(BUILD)/obj/objects $(BUNDLED)
	$(CC) -shared $(CFLAGS) $(LIBRARY_CFLAGS) $(LDFLAGS) \
	    -Wl,-soname,libcudacheck.so,--version-script=shim/exports.map \
	    -Wl,-z,now,-z,nodelete,-z,noexecstack,--no-undefined $(LIBRARY_RPATH) \
	    $(LIBRARY_OBJECTS) -ldl -lpthread -o $@

$(BUILD)/cudacheck: $(COMMAND_OBJECTS) $(BUILD)/obj/objects $(BUNDLED)
	$(CC) $(CFLAGS) $(LDFLAGS) $(COMMAND_RPATH) $(COMMAND_OBJECTS) $(COMMAND_LIBS) -o $@

$(BUILD)/bundled/%: $(DEPS)/libraries/.pins
	install -D $(DEPS)/libraries/lib/$* $@

$(DEPS)/libraries/.pins:
	@echo "Cannot build with LIBRARIES=private before: make setup-build LIBRARIES=private" >&2; false

$(BUILD)/unit/library.a: $(filter-out $(BUILD)/obj/library/shim/intercept/%,$(LIBRARY_OBJECTS)) \
                         $(BUILD)/obj/objects
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

$(BUILD)/obj/unit/%.o: tests/unit/%.c $(BUILD)/obj/flags
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@ -isystem \
	    $(call quote,$(or $(CUDA_INCLUDE),$(error The unit tests need the CUDA headers: make setup)))

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/unit/%.o $(BUILD)/unit/library.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(if $(LTO_FLAGS),-fno-lto) $^ -ldl -lpthread -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
