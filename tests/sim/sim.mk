# Builds the simulated driver and runtime into $(BUILD)/sim. See README.md in this folder.

SIM := $(BUILD)/sim
sim_objects = $(patsubst tests/sim/%.c,$(BUILD)/obj/sim/%.o,$(wildcard tests/sim/*.c tests/sim/$(1)/*.c))
SIM_DRIVER_OBJECTS := $(call sim_objects,driver)
SIM_RUNTIME_OBJECTS := $(call sim_objects,runtime)

# Like the real libraries, these have no debug information. Without optimization, every entry point
# starts with push, mov and sub, as the real runtime's do.
SIM_CFLAGS = $(PROJECT_CFLAGS) -Wno-unused-parameter -Wno-missing-prototypes \
    -O0 -U_FORTIFY_SOURCE -fPIC -fcf-protection=none -isystem \
    $(call quote,$(or $(CUDA_INCLUDE),$(error The simulator needs the CUDA headers: make setup)))
SIM_LINK = $(CC) -shared -s -Wl,-soname,$(@F),-Bsymbolic,--no-undefined,--hash-style=both \
    -Wl,--version-script=$(filter %.map,$^) $(filter %.o,$^) -ldl -lpthread -o $@

.PHONY: sim
sim: $(addprefix $(SIM)/,libcuda.so.1 libcuda.so old/libcuda.so.1 libcudart.so.13 libcudart.so \
    libcudart_static.a libcudadebugger.so.1 starved/libcudacheck.so)

$(BUILD)/obj/sim/%.o: tests/sim/%.c tests/sim/sim.mk
	@mkdir -p $(@D)
	$(CC) $(SIM_CFLAGS) -MMD -MP -c $< -o $@

$(SIM)/libcuda.so.1: $(SIM_DRIVER_OBJECTS) tests/sim/driver/exports.map
	@mkdir -p $(@D)
	$(SIM_LINK) -Wl,-z,nodelete

$(SIM)/old/libcuda.so.1: $(filter-out %/version.o,$(SIM_DRIVER_OBJECTS)) tests/sim/driver/version.c \
    tests/sim/driver/old_exports.map
	@mkdir -p $(@D)
	$(SIM_LINK) -Wl,-z,nodelete $(SIM_CFLAGS) -DOLD_DRIVER $(filter %.c,$^)

$(SIM)/libcudart.so.13: $(SIM_RUNTIME_OBJECTS) tests/sim/runtime/exports.map
	@mkdir -p $(@D)
	$(SIM_LINK)

$(SIM)/libcudadebugger.so.1: $(BUILD)/obj/sim/debugger/writer.o tests/sim/driver/exports.map
	@mkdir -p $(@D)
	$(SIM_LINK)

# The library itself, with an allocator that tests can make fail.
$(SIM)/starved/libcudacheck.so: $(LIBRARY_OBJECTS) $(BUILD)/obj/sim/starved/heap.o shim/exports.map \
    $(BUILD)/obj/objects
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) $(if $(LTO_FLAGS),-fno-lto) \
	    -Wl,--version-script=shim/exports.map,-z,now,-z,nodelete,-z,noexecstack \
	    -Wl,--wrap=heap_allocate,--wrap=heap_grow,--wrap=reserve_allocate \
	    $(filter %.o,$^) -ldl -lpthread -o $@
	ln -sf ../../cudacheck $(@D)

$(SIM)/libcuda.so: $(SIM)/libcuda.so.1
	ln -sf $(<F) $@

$(SIM)/libcudart.so: $(SIM)/libcudart.so.13
	ln -sf $(<F) $@

# The real archive is one object whose inner names are all libcudart_static_*.
SIM_MERGED := $(BUILD)/obj/sim/cudart_static.o
$(SIM)/libcudart_static.a: $(SIM_RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $(SIM_MERGED)
	nm --defined-only $(SIM_MERGED) | awk '$$3 !~ /^(__)?cuda/ && !seen[$$3]++ \
	    { print $$3, "libcudart_static_" NR }' >$(SIM_MERGED).names
	objcopy --redefine-syms=$(SIM_MERGED).names $(SIM_MERGED)
	rm -f $@ && $(AR) rcs $@ $(SIM_MERGED)
