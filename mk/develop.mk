# The targets that fetch what they need first. Each builds in a second run of make, which sees what
# the set-up has brought.

JOBS ?= $(shell nproc)
IN_PARALLEL = $(if $(filter -j% --jobserver%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: setup setup-build demo test test-gpu run-tests lint format api api-check device-code bench
setup:
	@$(SETUP) build nvcc test mpi runtimes portable wheel api lint fuzzer

setup-build:
	@$(SETUP) build

demo:
	@$(SETUP) build nvcc
	@$(MAKE) -s $(IN_PARALLEL) all
	@$(MAKE) -s $(IN_PARALLEL) run-demo

test-gpu: export TEST_ON_GPU := 1
test test-gpu:
ifeq ($(PACKAGE),)
	@$(SETUP) build nvcc test mpi runtimes portable $(if $(filter test,$@),fuzzer)
	@$(MAKE) -s $(IN_PARALLEL) all unit-tests sim wheel
else
	@[ $@ = test-gpu ] || { echo "PACKAGE goes with make test-gpu" >&2; false; }
	@[ -x $(call quote,$(PACKAGE))/bin/cudacheck ] || \
	    { echo PACKAGE must name an unpacked package: there is no $(call quote,$(PACKAGE))/bin/cudacheck >&2; false; }
endif
	@$(MAKE) run-tests

# Tests link programs of their own against libdwarf: the build's, and one with the other API.
# That one may need the machine's glibc, which is newer than a fetched compiler's.
runnable_libs = $(call private_libs,$(1)) -Wl,--allow-shlib-undefined \
    -Wl,--disable-new-dtags,-rpath,$(DEPS_WORD)/$(1)/lib -ldwarf
USES_OLD_LIBDWARF = $(and $(filter system,$(LIBRARIES_USED)),$(filter old,$(shell $(PROBE) libdwarf-api)))
OTHER_LIBDWARF = $(notdir $(patsubst %/lib/libdwarf.so,%, \
    $(wildcard $(DEPS)/$(if $(USES_OLD_LIBDWARF),libraries,old-libdwarf)/lib/libdwarf.so)))

TEST_BUILD_DIR = $(call absolute,$(or $(PACKAGE),$(BUILD)))
TEST_RUNTIMES_DIR = $(DEPS_PATH)/cuda
TEST_DEPS_DIR = $(DEPS_PATH)
OTHER_LIBDWARF_CFLAGS = $(foreach folder,$(OTHER_LIBDWARF),$(call private_cflags,$(folder)))
OTHER_LIBDWARF_LIBS = $(foreach folder,$(OTHER_LIBDWARF),$(call runnable_libs,$(folder)))
TEST_PYTHON = $(if $(wildcard $(VENV)/pytest),$(VENV)/python,python3)
TESTS ?= $(if $(PACKAGE),tests/e2e,tests)

run-tests:
	@$(call assignments,TEST_BUILD_DIR TEST_RUNTIMES_DIR TEST_DEPS_DIR LIBDWARF_CFLAGS \
	    OTHER_LIBDWARF_CFLAGS OTHER_LIBDWARF_LIBS) \
	LIBDWARF_LIBS=$(call quote,$(if $(BUNDLED),$(call runnable_libs,libraries),$(LIBDWARF_LIBS))) \
	    $(TEST_PYTHON) -m pytest -q -n $(JOBS) $(TESTS) $(PYTEST_ARGS)

# A fetched compiler keeps the C library's headers in a root of its own.
SYSROOT = $(shell $(TOOL_ENVIRONMENT) sh -c '$$CC -print-sysroot' 2>/dev/null)
LINT_CFLAGS = $(PROJECT_CFLAGS) $(COMMAND_CFLAGS) -isystem $(DEPS)/cuda/12.9/include \
    -idirafter $(DEPS)/mpi/include \
    $(if $(SYSROOT),--sysroot=$(call quote,$(SYSROOT)))
LINT = $(call assignments,BUILD DEPS JOBS) C_FLAGS=$(call quote,$(LINT_CFLAGS)) \
    $(VENV)/python scripts/lint.py

.PHONY: run-lint
lint:
	@$(SETUP) build runtimes test mpi wheel lint
	@$(MAKE) run-lint

run-lint:
	@$(LINT) $(CHECKS) --only $(FILES)

format:
	@$(SETUP) lint
	@$(LINT) --fix --only $(FILES)

api api-check:
	@$(SETUP) api runtimes
	$(VENV)/python scripts/generate_api.py $(if $(filter api-check,$@),--check) $(DEPS)/cuda/*/include

device-code:
	@$(SETUP) nvcc
	scripts/compile_device_code.sh

# The user's Python comes first here, since it may have PyTorch.
bench:
	@$(SETUP) build nvcc
	@$(MAKE) -s $(IN_PARALLEL) all sim
	$(call assignments,TEST_BUILD_DIR) $(or $(PYTHON),python3) bench/run.py $(BENCH_ARGS)
