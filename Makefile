# `make` only builds. `make help` lists the other targets; docs/install.md describes them.

BUILD ?= build
DEPS ?= .deps

$(foreach name,BUILD DEPS,$(if $(filter 1,$(words $($(name)))),, \
    $(error $(name) must name one folder, with no space in it)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

include mk/config.mk
include mk/build.mk
include mk/package.mk
include mk/develop.mk
include mk/sanitize.mk
-include tests/sim/sim.mk
-include tests/fuzz/fuzz.mk
-include samples/demo.mk

define HELP
These fetch nothing:
  make              build $(BUILD)/libcudacheck.so and $(BUILD)/cudacheck
  make install      copy them into PREFIX ($(PREFIX)), under DESTDIR if that is set
  make uninstall    remove them from there
  make clean        remove $(BUILD)

These first fetch what they lack, with or without root:
  make demo         show the reports for the buggy programs in samples/
  make test         run the tests on the simulator; TESTS= and PYTEST_ARGS= narrow them
  make test-gpu     run them on a GPU; PACKAGE=folder tests an unpacked package, with no fetch
  make sanitize     run some on builds with TSan, and ASan and UBSan; SANITIZERS= and TESTS= narrow them
  make fuzz         fuzz each parser for FUZZ_SECONDS ($(FUZZ_SECONDS)); FUZZERS= narrows them
  make dist         pack a tarball that runs from any folder, back to glibc 2.17
  make wheel        pack the same as a wheel for pip
  make lint         run the formatters' checks, the linters and mypy; CHECKS= and FILES= narrow them
  make format       format the code
  make api          write the table of CUDA functions again; api-check fails if it is stale
  make device-code  compile the code that rewritten kernels call, after a change to it
  make bench        measure the cost of checking, on a GPU or the simulator
  make setup        only fetch, for all of these; setup-build fetches for plain make
endef

.PHONY: help
help:
	@:$(info $(HELP))
